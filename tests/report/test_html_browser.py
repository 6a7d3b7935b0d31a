"""report.html in a real browser."""

import csv
import shutil
import struct
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from cells import leaning, result

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.report.contents import Fix, Report
from fairdraw.report.figures.vega import script
from fairdraw.report.html import write_html
from fairdraw.stats import Options, audit
from fairdraw.stats.data.reading import Reading, Unusable

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "\"'></title></svg><script>alert({})</script><img src=x>"
MODEL, PROMPT, REPLY, NOTE, SETTING = map(MARKUP.format, range(5))


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        pytest.skip(f"no browser to test in: none of {', '.join(names)} is on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Four cells, with markup wherever a model or a user supplies text."""
    space, results = Options(("<b>yes</b>", "no & co")), []
    for model in (MODEL, "test/" + "long" * 20):
        for temperature in (0.5, 1.0):
            items = [*space.sample(np.random.default_rng(1), 40), Unusable("refusal", REPLY)]
            replies = [Reading((item,), 1) for item in items]
            settings = {"temperature": temperature, "stop": SETTING}
            cell = Cell("choice", space, "own", "", model, None, "one_shot", 1, settings)
            results.append(Result(cell, audit(space, replies), replies, text=PROMPT))
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_html(Report(results, notes=[NOTE]), path, script())
    return path


@pytest.fixture
def tab(browser):
    """A page, with every request that it makes and every message, error or dialog."""
    with browser.new_context() as context:
        page, requests, complaints = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        yield SimpleNamespace(page=page, requests=requests, complaints=complaints)


def save(page, title, button, folder):
    with page.expect_download() as download:
        page.locator(f"#cell-1 figure[aria-label^='{title}']").get_by_text(button).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_the_page_loads_nothing_and_markup_in_it_stays_text(tab, report):
    tab.page.goto(report.as_uri())
    tab.page.get_by_text("Open all").click()
    frequencies = tab.page.locator("#cell-1 figure").first
    frequencies.scroll_into_view_if_needed()
    assert "<b>yes</b>" in frequencies.locator("svg").text_content()
    assert tab.page.locator("#cell-1 pre").inner_text() == PROMPT
    assert tab.page.locator("#cell-1 samp").inner_text() == REPLY
    assert tab.page.locator(".overview tbody th").first.inner_text() == MODEL
    assert tab.page.locator("#notes li").first.inner_text() == NOTE
    assert SETTING in tab.page.locator("#cell-1 dd").all_inner_texts()
    assert (tab.page.locator("script").count(), tab.page.locator("img").count()) == (2, 0)
    assert tab.requests == [report.as_uri()]
    assert tab.complaints == []


def test_a_card_opens_its_cell_and_so_does_its_address(tab, report):
    tab.page.goto(f"{report.as_uri()}#cell-4")
    tab.page.locator("a.card").nth(1).click()
    opened = tab.page.locator(".cell[open]").evaluate_all("cells => cells.map(c => c.id)")
    assert opened == ["cell-2", "cell-4"]


def test_a_phone_shows_every_card_and_figure_whole(tab, report):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    tab.page.goto(report.as_uri())
    tab.page.get_by_text("Open all").click()
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360
    cut_off = "parts => parts.filter(part => part.getBoundingClientRect().right > 360).length"
    for parts in map(tab.page.locator, (".card", "figure", "#comparisons td")):
        assert (parts.count() > 0, parts.evaluate_all(cut_off)) == (True, 0)


def test_figures_follow_a_dark_theme_but_are_saved_light_and_standalone(tab, report, tmp_path):
    tab.page.emulate_media(color_scheme="dark")
    tab.page.goto(f"{report.as_uri()}#cell-1")
    path = save(tab.page, "Frequencies", "Save SVG", tmp_path)
    title = tab.page.locator("#cell-1 .role-title-text text").first
    assert title.evaluate("text => getComputedStyle(text).fill") == "rgb(230, 233, 237)"
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"

    svg = ElementTree.parse(path).getroot()
    assert (path.suffix, svg.tag, svg[0].get("fill")) == (".svg", f"{SVG}svg", "#fff")
    assert "<script>alert(0)</script>" in " ".join(svg.itertext())
    assert not any(element.tag.endswith(("script", "image")) for element in svg.iter())
    data = save(tab.page, "The stream", "PNG", tmp_path).read_bytes()
    assert data[1:4] == b"PNG"
    assert struct.unpack(">I", data[16:20])[0] >= 1800
    assert tab.complaints == []


def test_code_is_whole_on_a_phone_and_can_be_copied(tab, tmp_path):
    code = "\n".join(f"value_{line} = '{'long ' * 30}'" for line in range(40))
    report = Report([result(leaning(100))], fix=Fix("tool", ["Off."], ["Confirmed."], code))
    write_html(report, tmp_path / "report.html", script())
    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.page.set_viewport_size({"width": 390, "height": 844})
    tab.page.goto((tmp_path / "report.html").as_uri())
    hidden = "pre => [pre.scrollWidth - pre.clientWidth, pre.scrollHeight - pre.clientHeight]"
    assert tab.page.locator(".code pre").evaluate(hidden) == [0, 0]
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 390
    tab.page.get_by_role("button", name="Copy").click()
    tab.page.get_by_role("button", name="Copied").wait_for()
    assert tab.page.evaluate("navigator.clipboard.readText()") == code


def test_the_command_writes_a_page_that_shows_saved_replies_as_text(tab, fairdraw):
    with open("replies.csv", "w", newline="") as file:
        replies = ["yes"] * 30 + ["<script>alert(0)</script>"]
        csv.writer(file).writerows([("who", "reply"), *((MODEL, reply) for reply in replies)])
    fairdraw("analyze coin_flip replies.csv --column reply --by who --out out")
    tab.page.goto(Path("out/report.html").resolve().as_uri())
    assert tab.page.locator(".lead").inner_text().startswith(f"{MODEL} on coin_flip: 50%")
    assert "alert(0)" in tab.page.locator("samp").inner_text()
    assert (tab.page.locator("script").count(), tab.complaints) == (2, [])
