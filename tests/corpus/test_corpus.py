import gzip
import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from fairdraw.cli.corpus import corpus
from fairdraw.corpus import WordCounts, count, crawl_pages

PAGES = ["Yes, YES and no.", "Nobody knows: eyes, not noes, no_one, año, no1.", "NO-go\nno", ""]
LISTING = "/crawl-data/CC-TEST/wet.paths.gz"


def record(text, kind="conversion"):
    body = text.encode()
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body + b"\r\n\r\n"


def wet(pages, pack=gzip.compress):
    return b"".join(map(pack, [record("robots: yes", "warcinfo"), *map(record, pages)]))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        script = self.server.failures.get(self.path)
        status = script.pop(0) if script else 200 if self.path in self.server.files else 404
        if status == "hang up":
            return
        body = self.server.files[self.path] if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body[: self.server.cuts.get(self.path)])

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A crawl of two files on loopback. Every test has it, so none reaches the default URL."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {
            LISTING: gzip.compress(b"w/0.wet.gz\nw/1.wet.gz\n"),
            "/w/0.wet.gz": wet(PAGES),
            "/w/1.wet.gz": wet(["yes", "no no"]),
        }
        server.requests, server.failures, server.cuts = [], {}, {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("FAIRDRAW_CRAWL_URL", server.url)
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(tmp_path):
    def run(*args, content=None):
        if content is not None:
            (tmp_path / "a.wet").write_bytes(content)
            args = (str(tmp_path / "a.wet"), *args)
        return CliRunner().invoke(corpus, args, catch_exceptions=False)

    return run


def figures(result):
    document = json.loads(result.stdout)
    return result.exit_code, document["pages"], document["counts"], document["pages_with_none"]


@pytest.mark.parametrize(
    "content",
    [wet(PAGES), wet(PAGES, bytes), gzip.compress(wet(PAGES, bytes))],
    ids=["gzip by record", "plain", "gzip whole"],
)
def test_whole_words_are_counted_in_any_case(run, content):
    assert figures(run("--json", content=content)) == (0, 4, {"yes": 2, "no": 3}, 2)


def test_the_summary_gives_shares_and_the_test(run):
    output = run(content=wet(["yes " * 5 + "no " * 15, "maybe"])).stdout
    for figure in "25.0%", "75.0%", "none of the words: 1 (50.0%)", "5.0, p = 0.0253":
        assert figure in output


def test_a_files_first_pages_are_not_passed_off_as_a_sample(run):
    assert "alphabetical slice" in run("--crawl", "CC-TEST", "--pages", "2").stderr
    assert "alphabetical" not in run(content=wet(PAGES)).stderr


def test_options_choose_the_words_characters_and_pages(run):
    options = "--words", "AÑO, c++", "--first-chars", "7", "--pages", "2", "--json"
    result = run(*options, content=wet(["año C++ año", "c+", "año"]))
    assert figures(result) == (0, 2, {"AÑO": 1, "c++": 1}, 1)


@pytest.mark.parametrize(("page", "seen"), [("éé not", 0), ("éé no t", 1), ("ééé no", 0)])
def test_a_word_split_by_the_character_limit_is_not_counted(page, seen):
    assert count([page], ["no"], first_chars=5).counts == {"no": seen}


def test_a_combining_mark_continues_a_word_but_an_emoji_does_not():
    tally = count(["no\u0301 no\u0333 \u2714\ufe0fno", "si\u0301"], ["no", "sí"])
    assert tally.counts == {"no": 1, "sí": 1}


@given(st.lists(st.lists(st.sampled_from(["yes", "No", "NO", "not", "eyes", "nó"]))))
def test_counts_match_the_words_that_made_the_pages(pages):
    words = [word.lower() for page in pages for word in page]
    tally = count([", ".join(page) for page in pages], ["yes", "no"])
    assert tally.counts == {"yes": words.count("yes"), "no": words.count("no")}


def test_chi_square_matches_its_closed_form_or_says_why_it_cannot_run():
    assert WordCounts(1, {"a": 10, "b": 20, "c": 30}, 0).chi_square()[:2] == pytest.approx(
        (10, 0.006738), 1e-4
    )
    assert WordCounts(1, {"a": 9, "b": 0}, 0).chi_square()[1:] == (
        None,
        "needs at least 10 occurrences",
    )
    assert WordCounts(1, {"a": 99}, 0).chi_square().pvalue is None


def test_an_interrupt_keeps_the_count_so_far():
    def pages():
        yield "yes"
        raise KeyboardInterrupt

    assert count(pages(), ["yes"]) == WordCounts(1, {"yes": 1}, 0, "interrupted")


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_a_file_cut_anywhere_in_a_page_reports_the_pages_before_it(run, pack):
    whole, start = wet(["yes", "no no no"], pack), len(wet(["yes"], pack))
    for cut in range(start + 1, len(whole) - 16, 3):
        result = run("--json", content=whole[:cut])
        assert figures(result) == (3, 1, {"yes": 1, "no": 0}, 0), cut
        assert "cut off" in result.stderr


@pytest.mark.parametrize(
    "tail",
    [b"WARC/1.0\r\nA: " + b"a" * 2_000_000, b"WARC/1.0\r\nContent-Length: 99999999999\r\n\r\n"],
    ids=["endless header", "endless page"],
)
def test_an_oversized_record_stops_the_count(run, tail):
    assert figures(run("--json", content=wet(["yes"]) + gzip.compress(tail)))[:2] == (3, 1)


@pytest.mark.parametrize(
    ("args", "content", "message"),
    [
        ((), None, "either"),
        (("--crawl", "CC-TEST"), wet(PAGES), "either"),
        (("absent.wet",), None, "not a file"),
        ((".",), None, "not a file"),
        ((), b"yes,no\n", "not a WET file"),
        ((), b"", "not a WET file"),
        ((), record("<p>yes</p>", "response"), "raw HTTP"),
        ((), wet([]), "no pages"),
        (("--words", "yes,YES"), wet(PAGES), "different words"),
        (("--words", "yes,"), wet(PAGES), "different words"),
        (("--crawl", "../x"), None, "not a crawl's ID"),
        (("--crawl", "CC-ABSENT"), None, "Check the crawl's ID"),
        (("--crawl", "CC-TEST", "--base-url", "nowhere"), None, "not a base URL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_exits_2_with_its_cause(run, args, content, message):
    result = run(*args, content=content)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_crawl_is_read_through_its_files_in_order(run):
    assert figures(run("--crawl", "CC-TEST", "--json")) == (0, 6, {"yes": 3, "no": 5}, 2)


def test_no_file_is_fetched_beyond_the_pages_asked_for(run, server):
    assert figures(run("--crawl", "CC-TEST", "--pages", "4", "--json"))[:2] == (0, 4)
    assert server.requests == [LISTING, "/w/0.wet.gz"]


def test_a_busy_server_is_retried_at_most_once_a_second(server):
    server.failures = {LISTING: [503], "/w/1.wet.gz": [503, 429, "hang up", 503]}
    waits = []
    assert len(list(crawl_pages("CC-TEST", server.url, sleep=waits.append))) == 6
    assert waits == [1, 1, 7, 4, 8]


@pytest.mark.parametrize(("status", "tries"), [(503, 20), (403, 1), (404, 1), (302, 1)])
def test_a_server_that_keeps_refusing_exits_3_with_the_count(
    run, server, monkeypatch, status, tries
):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    server.failures = {"/w/1.wet.gz": [status] * 99}
    result = run("--crawl", "CC-TEST", "--json")
    assert figures(result) == (3, 4, {"yes": 2, "no": 3}, 2)
    assert f"answered {status}" in json.loads(result.stdout)["cut_off"]
    assert server.requests.count("/w/1.wet.gz") == tries


def test_a_cut_off_download_exits_3_with_every_whole_page(run, server):
    pages = [f"no {random.Random(seed).randbytes(2000).hex()}" for seed in range(90)]
    server.files["/w/0.wet.gz"] = wet(pages)
    server.cuts = {"/w/0.wet.gz": len(wet(pages[:70])) + 500}
    result = run("--crawl", "CC-TEST", "--json")
    assert figures(result) == (3, 70, {"yes": 0, "no": 70}, 0)
    assert "cut off" in result.stderr


def test_a_listing_can_name_only_files_on_its_server(run, server):
    server.files[LISTING] = gzip.compress(f"{server.url}/w/0.wet.gz\n".encode())
    assert figures(run("--crawl", "CC-TEST", "--json"))[:2] == (3, 0)
    assert server.requests == [LISTING]
