"""The files that `--out` writes beside the page, and `draws_df`."""

import csv
import json
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cells import leaning, result
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fairdraw import draws_df
from fairdraw.report import latex, markdown
from fairdraw.report.contents import PaperTable, Report
from fairdraw.report.folder import write_folder
from fairdraw.stats import Options
from fairdraw.stats.data.reading import Reading, Unusable

NAMES = "a_b%&$", "<script>alert(1)</script>"
FORMULA = "=1+1"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    space = Options((FORMULA, "[no] | *\\input{x} 否"))
    draws = [space.options[0]] * 30 + [space.options[1], Unusable("refusal", NAMES[1])]
    cells = [result(draws, name, space) for name in NAMES]
    cells[0] = replace(cells[0], readings=[Reading((FORMULA,), context={"who": "@me"})])
    folder = tmp_path_factory.mktemp("out")
    table = PaperTable("#1 ^~", ["[a]", "b"], [[*space.options][::-1]] * 45, "é -- 100%")
    write_folder(Report(cells, exhibits=[table], command="fairdraw run '`x`'"), folder)
    return folder


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_draws_csv_has_a_row_for_each_item_and_no_formula(out):
    first, *_, last = found = rows(out / "draws.csv")
    assert len(found) == 1 + 32
    assert (first["model"], first["draw"], first["context.who"]) == (NAMES[0], "'=1+1", "'@me")
    assert (last["cell"], last["reply"], last["draw"]) == ("1", "32", "")
    assert (last["unusable"], last["text"]) == ("refusal", NAMES[1])


def test_names_stay_text_in_the_summary(out):
    tokens = MARKDOWN.parse((out / "summary.md").read_text(encoding="utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    bold = [after.content for token, after in pairwise(inline) if token.type == "strong_open"]
    assert bold == ["What to do next."]
    assert {token.type for token in inline} == {"text", "strong_open", "strong_close"}
    assert set(NAMES) <= {token.content for token in inline}
    assert "html_block" not in {token.type for token in tokens}


@given(st.text("ab1 \n\\`*_[]()<>&#!|~-+=.:/", min_size=1).filter(str.strip))
@example("1.")
@example("12)")
@example("1. a")
@example("- a")
def test_any_text_comes_back_from_markdown_as_it_was(text):
    blocks = MARKDOWN.parse(f"- {markdown._text(text)}")
    (inline,) = (token for token in blocks if token.type == "inline")
    assert [(t.type, t.content) for t in inline.children] == [("text", " ".join(text.split()))]


def test_names_are_escaped_in_the_latex(out):
    text = (out / "tables.tex").read_text(encoding="utf-8")
    assert r"a\_b\%\&\$ & " in text
    assert r"\textless{}script\textgreater{}" in text
    assert r"{[}no{]} \textbar{} {*}\textbackslash{}input\{x\} (U+5426)" in text


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_latex_text_holds_no_command_or_special_character_of_its_own(text):
    rest = re.sub(
        r"\\text[a-z]+\{\}|\\dots\{\}|\$\\cdot\$|\\[#$%&_{}]|\{.?\}", "", latex._text(text)
    )
    assert not set(rest) & set("\\#$%&_{}^~\n")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize("main", ["tables.tex", "paper.tex"])
def test_the_latex_compiles_alone_and_inside_a_paper(out, tmp_path, main):
    shutil.copy(out / "tables.tex", tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{tables}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", main]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_each_main_figure_is_a_pdf_and_an_svg_under_a_name_of_its_own(out):
    svgs, pdfs = (sorted((out / "figures").glob(f"*.{kind}")) for kind in ("svg", "pdf"))
    assert [svg.stem for svg in svgs] == [pdf.stem for pdf in pdfs]
    assert [svg.stem.split("-")[0] for svg in svgs] == ["distance", "frequencies", "frequencies"]
    assert all(pdf.read_bytes().startswith(b"%PDF") for pdf in pdfs)
    ranking = ElementTree.parse(svgs[0]).getroot()
    assert set(NAMES) <= set(ranking.itertext())
    assert not any(element.tag.endswith("script") for element in ranking.iter())


def test_figures_whose_names_differ_only_in_punctuation_are_both_kept(tmp_path):
    cells = [result(leaning(30), name, prompt=name) for name in ("a/b", "A.b")]
    write_folder(Report(cells), tmp_path)
    assert len(list((tmp_path / "figures").glob("*.pdf"))) == 2


def test_a_run_gives_its_draws_by_epoch_and_says_what_was_sent_and_what_to_do(fairdraw):
    line = (
        "run integers --model reference/favourite --seed 1 -T high=3 -T prompts=random "
        "-T protocol=few_shot -T per_reply=100 -T draws=200 --log-dir logs --out out"
    )
    fairdraw(line)
    (cell,) = json.loads(Path("out/results.json").read_text())["results"]
    table = draws_df("logs")
    assert table["epoch"].tolist() == [1] * 100 + [2] * 100
    assert {str(k): n for k, n in table["draw"].value_counts().items()} == cell["counts"]
    assert [int(row["draw"]) for row in rows(Path("out/draws.csv"))] == table["draw"].tolist()
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert re.search(r"<small>user</small><pre>[^<]*\b100\b", page)  # the protocol added the count
    page_text = re.sub(r"</?span[^>]*>", "", page)  # flags are marked so as not to break
    for text in (page_text, Path("out/summary.md").read_text(encoding="utf-8")):
        assert f"fairdraw {line}" in text
        assert "-T protocol=few_shot -T prompts=random --model reference/favourite --seed 1" in text
        assert re.search(r"Made on 2\d{3}-.* with fairdraw \d.*, from replies drawn on 2", text)
