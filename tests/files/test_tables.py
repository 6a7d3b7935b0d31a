import codecs
import csv
import gzip
import io
import json
import sys
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fairdraw.errors import InputError
from fairdraw.files import limits, read_data, read_document
from fairdraw.files.notes import NoteKind

CLEAN = 'model,p,reply\nzoë,0.5,yes\nbo,1.5,"well,\nno"\nbo,2,\nzoë,2,no\n'
COLUMNS = {
    "model": ["zoë", "bo", "bo", "zoë"],
    "p": ["0.5", "1.5", "2", "2"],
    "reply": ["yes", "well,\nno", "", "no"],
}
SEMICOLONS = 'model;p;reply\nzoë;0,5;yes\nbo;1,5;"well,\nno"\nbo;2;\nzoë;2;no\n'
TABS = CLEAN.replace(",", "\t").replace("well\t", "well,")
AS_JSON = json.dumps(list(csv.DictReader(io.StringIO(CLEAN))))
quick = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def is_value(cell):
    return cell.lower() in ("yes", "no")


def by_column(table):
    return {name: [row[name] for row in table.value] for name in table.value[0]}


@pytest.fixture
def pipe(monkeypatch):
    def pipe(text, is_value=is_value):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return read_data("-", is_value)

    return pipe


SAVED = {
    "clean": CLEAN,
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-32 without a mark": CLEAN.encode("utf-32-le"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": SEMICOLONS,
    "declared delimiter": "sep=;\n" + SEMICOLONS,
    "tabs": TABS,
    "spaces": CLEAN.replace(",", " , ").replace("well , ", "well,").replace('no"', 'no" '),
    "blank rows": "\n" + CLEAN + "\n,,\n  \n\n",
    "title": "Coin flips\n" + CLEAN,
    "padded title": "Coin flips,,\nRun by,Ada,\n,,\n" + CLEAN,
    "title over semicolons": "Flips, May\n" + SEMICOLONS,
    "unnamed empty column": CLEAN.replace("reply\n", "reply, \n"),
    "units": CLEAN.replace("reply\n", "reply\n,-,-\n"),
    "total": CLEAN + "Total,6,\n",
    "fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(save, form):
    assert by_column(read_data(save("a.CSV", SAVED[form]), is_value)) == COLUMNS


@pytest.mark.parametrize("text", [CLEAN, SEMICOLONS, TABS, "Flips\n" + CLEAN, AS_JSON])
def test_standard_input_is_known_by_its_content(pipe, text):
    assert by_column(pipe(text)) == COLUMNS


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n4,5,6",
        "yes,no\nno,yes",
        "H,T,H\nT,T,H",
        "fig,pear\npear,fig",
        "[1, 2]\nSure: [3, 4]",
        '"yes\nno',
        "{oops}\nyes",
        "0,5\n0,7",
    ],
)
def test_piped_lines_of_draws_stay_whole(pipe, text):
    assert by_column(pipe(text)) == {"reply": text.split("\n")}


def test_broken_json_on_standard_input_is_not_read_as_lines(pipe):
    with pytest.raises(InputError, match="standard input, line 2: invalid JSON"):
        pipe('{"reply": "yes"}\n{"reply": "n')


def test_plain_text_has_no_header_and_is_never_split_on_commas(save):
    table = read_data(save("a.txt", "first,second\n 1,2 \n"))
    assert by_column(table) == {"reply": ["first,second", "1,2"]}


def test_excels_unicode_text_is_a_table(save):
    assert by_column(read_data(save("a.txt", TABS.encode("utf-16")), is_value)) == COLUMNS


def test_notes_point_into_the_file(save):
    table = read_data(save("a.csv", "Flips\n\n" + CLEAN), is_value)
    assert [note.text for note in table.notes] == ["skipped a title above the header on line 3"]


def test_a_note_is_marked_left_out_only_if_replies_may_be_lost(save):
    titled = read_data(save("a.csv", "Flips\n" + CLEAN), is_value)
    cut = read_data(save("b.csv", "Sorry,\n" * 3 + "yes,no\n" * 9), is_value)
    assert NoteKind.LEFT_OUT not in {note.kind for note in titled.notes}
    assert NoteKind.LEFT_OUT in {note.kind for note in cut.notes}


def test_cells_stay_as_written(save):
    cells = ["NA", "None", "no", "007", "1e3", "94.0", "null"]
    assert by_column(read_data(save("a.csv", "\n".join(["x", *cells])))) == {"x": cells}


@pytest.mark.parametrize(
    ("text", "columns", "note"),
    [
        ("yes\nno\n", {"1": ["yes", "no"]}, "no header"),
        ("1,yes\n2,no\n", {"1": ["1", "2"], "2": ["yes", "no"]}, "no header"),
        ("a,Sorry\na,no\n", {"1": ["a", "a"], "2": ["Sorry", "no"]}, "no header"),
        ("flip\nyes\n", {"flip": ["yes"]}, "as the header"),
        ('flip\nyes\n""\n\nno\n', {"flip": ["yes", "", "", "no"]}, "as the header"),
        ("flip\n\nSorry\nyes\n", {"flip": ["Sorry", "yes"]}, "as the header"),
        ("No,flip\n1,yes\n", {"No": ["1"], "flip": ["yes"]}, "as the header"),
        (",yes\n0,no\n1,no\n", {"1": ["0", "1"], "yes": ["no", "no"]}, "as the header"),
        ("My flips\n\nflip\nyes\n", {"flip": ["yes"]}, "title"),
        ("My flips\nReply\nyes\n", {"Reply": ["yes"]}, "title"),
    ],
)
def test_the_first_draw_is_not_lost_to_the_header(save, text, columns, note):
    table = read_data(save("a.csv", text), is_value)
    assert by_column(table) == columns
    assert note in table.notes[0].text


def test_only_whole_numbers_lose_their_decimal_comma(save):
    table = read_data(save("a.csv", "a;b\n-1,5;1,2,3\n1.234,5;about 1,5\n"))
    assert by_column(table) == {"a": ["-1.5", "1234.5"], "b": ["1,2,3", "about 1,5"]}


def test_a_one_column_tsv_keeps_its_commas(save):
    assert by_column(read_data(save("a.tsv", "x\n1,2\n"))) == {"x": ["1,2"]}


def test_another_scripts_code_page_is_guessed_aloud(save):
    line = "Конечно, я выбираю орла, потому что монета так упала."
    table = read_data(save("a.txt", line.encode("cp1251")))
    assert by_column(table) == {"reply": [line]}
    assert "cp1251" in table.notes[0].text


@pytest.mark.parametrize(
    "text", ["ID3\nyes", "BM\nyes", "yes\n\x1b[0mno", "yes\n" * 99_999 + "é"], ids=len
)
def test_utf8_is_read_without_remark_whatever_it_resembles(save, text):
    table = read_data(save("a.txt", text))
    assert (by_column(table), table.notes) == ({"reply": text.split("\n")}, ())


def test_a_ten_megabyte_cell_is_read_whole(save):
    reply = "1,2\n" * 2_500_000 + "3"
    assert read_data(save("a.csv", f'id,reply\n1,"{reply}"\n')).value[0]["reply"] == reply
    assert csv.field_size_limit() < len(reply)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("a.json", '[1.50,\n"", null,\ntrue]', {"reply": ["1.50", "", None, True]}),
        ("a.json", '[\n{"a": 1},\n{"b": {"c": 2}}]', [{"a": "1"}, {"b": {"c": "2"}}]),
        ("a.json", '{"a": [1,\n2],\n"b": [3, 4]}', {"a": ["1", "2"], "b": ["3", "4"]}),
        ("a.json", '{"a": 1}\n\n{"a": ""}', [{"a": "1"}, {"a": ""}]),
        ("a.jsonl", '{"a": 1}\n', [{"a": "1"}]),
        ("a.jsonl", "[1, 2]\n", {"reply": [["1", "2"]]}),
        ("a.jsonl", '"a\u2028b"\n\ufeff"c"', {"reply": ["a\u2028b", "c"]}),
    ],
)
def test_json_keeps_its_nesting_and_its_digits(save, name, text, value):
    assert read_data(save(name, text)).value == value


def test_repeated_headers_are_numbered_by_their_place(save):
    table = read_data(save("a.csv", "id,pick,pick\nx,yes,no\n"), is_value)
    assert by_column(table) == {"id": ["x"], "pick (2)": ["yes"], "pick (3)": ["no"]}


def test_a_workbook_gives_text_from_its_longest_sheet(save, workbook):
    rows = [["Flips"], [], [None, "n", "x"], [None, 94.0, "007"], [None, 0.1], [None, True, "NA"]]
    table = read_data(save("a.xlsx", workbook(About=[["Read me"]], Data=rows)))
    assert by_column(table) == {"n": ["94", "0.1", "true"], "x": ["007", "", "NA"]}
    assert "'Data'" in table.notes[0].text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a;b\n0,5;x\n1.234;y\n", r"line 3: '1\.234' may be a decimal or thousands"),
        ("a.csv", "a;b\n0.5;x\n1,234;y\n", "line 3: '1,234' may be a decimal or thousands"),
        ("a.csv", 'a,b\n1,"yes\n2,no\n3,"no"\n', "line 2: a quoted cell"),
        ("a.csv", "a,b\n1,yes\n2,well, no\n3,no\n", "line 3: it has 3 cells"),
        ("a.csv", "flips\nyes,no\nno,no\n", "line 2: it has 2 cells"),
        ("a.csv", "id,reply\na,Hi, Bo\nb,Hi, Al\n", "line 2: it has 3 cells"),
        ("a.csv", "a,b\n", "no rows"),
        ("a.txt", "", "no rows"),
        ("a.txt", "{\\rtf1 yes}", "neither text"),
        ("a.txt", b"\x89PNG\0\0\0\1\2\3\4\5\6\7", "neither text"),
        ("a.json", '[\n"yes",\n"no', "line 3: invalid JSON"),
        ("a.jsonl", "1\n007\n", "line 2: invalid JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": 1, "a": 2}', "line 2: the key 'a' is repeated"),
        ("a.jsonl", '{"a": 1}\n"yes"', "objects are mixed .* row 2"),
        pytest.param("a.json", "\n" + "[" * 60 + "]" * 60, "line 2: .* nested", id="deep"),
        pytest.param("a.json", "[" * 100_000, "line 1: .* nested", id="very deep"),
        pytest.param("a.txt.gz", gzip.compress(b"yes\n" * 99)[:-9], "cut off", id="half a gzip"),
        ("a.parquet", b"PAR1 and no more", "Parquet data is damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", "not an xlsx workbook"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_line(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_data(save(name, content), is_value)


@pytest.mark.parametrize("read", [read_data, read_document])
def test_a_folder_or_a_missing_path_is_refused(tmp_path, read):
    with pytest.raises(InputError, match="folder"):
        read(str(tmp_path))
    with pytest.raises(InputError, match="can't open"):
        read(str(tmp_path / "absent.csv"))


def test_bombs_are_refused_before_they_unpack(save, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 100_000)
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(200_000))
    for content in gzip.compress(bytes(10**6)) * 50, zipped.getvalue(), b"1" * 100_001:
        with pytest.raises(InputError, match=r"limit of 0\.1 MB"):
            read_data(save("a", content))


cells = st.text('ab1 ,;"\t\né', max_size=8).map(str.strip)


@quick
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6), st.sampled_from(",\t"))
def test_any_written_table_comes_back_unchanged(save, rows, delimiter):
    rows = [(str(index), *row) for index, row in enumerate(rows)]
    names = ("id", "note", "reply")
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([names, *rows])
    lines = "\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in rows)
    assert by_column(read_data(save("a.csv", text.getvalue()))) == columns
    assert read_data(save("a.jsonl", lines)).value == list(map(json.loads, lines.split("\n")))


PIECES = [*'[]{}",;:\t\n\r &*!-?|\\\0é1', "yes", "reply", "1,5", "1.234", '"a":', "<<: ", "```"]
junk = st.binary(max_size=30) | st.lists(st.sampled_from(PIECES)).map("".join)


@settings(quick, max_examples=300)
@given(junk, st.sampled_from(["a", "a.txt", "a.csv", "a.tsv", "a.json", "a.jsonl", "a.yaml"]))
def test_any_content_is_read_or_refused_without_a_crash(save, content, name):
    path = save(name, content)
    with suppress(InputError):
        read_document(path)
    with suppress(InputError):
        assert read_data(path, is_value).value
