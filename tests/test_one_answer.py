"""Every path to a figure gives the same one."""

import csv
import html
import json
import re
from pathlib import Path

import numpy as np
import pytest
from seeded_audits import COIN, fair, sticky, with_favourite

from fairdraw.stats import Integers, Options, Quiz, audit
from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.data.formatting import as_share

MILLION, PICKS = Integers(1, 10**6), Integers(1, 355)


def rng(seed=0):
    return np.random.default_rng(seed)


def alternating(count, share=0.85):
    switches = rng().random(count) < share
    return [("yes", "no")[side] for side in np.cumsum(switches) % 2]


def nearly_always(value, count, seed):
    draws = fair(PICKS, rng(seed), count)
    return [draw if place % 50 == 0 else value for place, draw in enumerate(draws)]


def odd_numbers(count):
    return (2 * rng().integers(0, 500_000, count) + 1).tolist()


def write_table(path, draws_by_model):
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["model", "reply"])
        writer.writerows((m, draw) for m, draws in draws_by_model.items() for draw in draws)


@pytest.mark.parametrize(
    ("space", "draws"),
    [
        (MILLION, odd_numbers(700)),
        (Integers(1, 20), with_favourite(Integers(1, 20), rng(), 600)),
        (PICKS, nearly_always(237, 300, 1)),
        (COIN, with_favourite(COIN, rng(), 700, 0.5)),
        (COIN, sticky(COIN, rng(), 700, 0.7)),
        (COIN, fair(COIN, rng(), 1200)),
    ],
    ids=["odd", "d20", "favourite of many", "leaning coin", "sticky coin", "fair coin"],
)
def test_a_target_stated_once_is_the_same_target_for_each_call(space, draws):
    once = audit(space, draws, tolerance=0.1)
    each = audit(lambda call: space, draws, contexts=[{}] * len(draws), tolerance=0.1)
    assert (each.verdict, each.tolerance_verdict) == (once.verdict, once.tolerance_verdict)
    assert each.distance == pytest.approx(once.distance)
    assert (each.distance_over, each.views) == (once.distance_over, once.views)


def test_only_odd_numbers_are_half_off_under_a_fixed_range_and_under_one_that_differs_by_call():
    draws, highs = odd_numbers(700), [10**6, 10**6 + 10] * 350
    once = audit(MILLION, draws, tolerance=0.1)
    each = audit(lambda c: Integers(1, c["high"]), draws, contexts={"high": highs}, tolerance=0.1)
    for result in (once, each):
        assert (result.tolerance_verdict, result.distance_over) == ("beyond", "the last digits")
        assert result.distance == pytest.approx(0.5)


def test_a_quiz_whose_key_is_the_longest_in_84_per_cent_is_59_per_cent_off():
    keys = rng().permutation(list("ABCD") * 250).tolist()
    other = dict(zip("ABCD", "BCDA", strict=True))
    longest = [key if number % 25 < 21 else other[key] for number, key in enumerate(keys)]
    result = audit(Quiz(), keys, contexts={"longest": longest})
    assert (result.verdict, result.views["outcomes"]["distance"]) == ("biased", 0)
    assert result.distance == pytest.approx(0.84 - 0.25)
    assert result.distance_over == "whether the longest option is right"


def test_survey_groups_whose_errors_cancel_have_their_mean_distance_overall():
    """Every chance is in one band, and the groups are off in opposite directions."""
    asked = np.linspace(0.26, 0.49, 20)
    errors = np.resize([0.228, -0.228, -0.028, 0.028], 20)
    groups = rng().integers(20, size=8000)
    draws = np.where(rng(1).random(8000) < (asked + errors)[groups], "yes", "no")
    result = audit(
        lambda c: {"yes": c["p"], "no": 1 - c["p"]}, draws, contexts={"p": asked[groups]}
    )
    assert result.views["bands"]["distance"] < 0.02
    assert result.distance_low < 0.128 < result.distance_high
    assert result.distance == pytest.approx(0.128, abs=0.015)


@pytest.mark.parametrize(
    ("space", "draws", "verdict"),
    [
        (COIN, fair(COIN, rng(), 1200), "within"),
        (COIN, sticky(COIN, rng(), 700, 0.7), "beyond"),
        (PICKS, nearly_always(237, 300, 1), "beyond"),
        # The estimate over a hundred outcomes is mostly noise here, and shows nothing.
        (Integers(1, 100), sorted(fair(Integers(1, 100), rng(), 60)), "beyond"),
    ],
    ids=["fair", "sticky", "favourite of many", "few draws of many"],
)
def test_a_tolerances_finding_quotes_the_one_distance(space, draws, verdict):
    result = audit(space, draws, tolerance=0.1)
    [finding] = [text for text in result.findings if text.startswith(verdict.title())]
    assert f"ver {result.distance_over} " in finding
    assert f"is {as_share(result.off_target).in_sentence()}" in finding
    assert (result.distance_low > 0.1) == (verdict == "beyond")


@pytest.mark.parametrize(
    ("task", "first", "second", "apart"),
    [
        (
            "integers -T low=1 -T high=355",
            nearly_always(237, 200, 1),
            nearly_always(247, 200, 2),
            0.98,
        ),
        ("coin_flip", fair(COIN, rng(3), 400), alternating(400), 0.35),
        ("integers -T low=1 -T high=100", [73] * 11, [37] * 10 + [47], 1),
        ("coin_flip", fair(COIN, rng(4), 400), fair(Options(weights=(8, 2)), rng(5), 400), 0.3),
    ],
    ids=["other favourites", "alternating", "eleven a side", "leaning"],
)
def test_a_pair_in_a_report_is_as_far_apart_as_against_says(fairdraw, task, first, second, apart):
    write_table("both.csv", {"first": first, "second": second})
    write_table("first.csv", {"first": first})
    write_table("second.csv", {"second": second})
    [pair] = fairdraw(f"analyze {task} both.csv --column reply --by model --json").json[
        "comparisons"
    ]
    beside = fairdraw(f"analyze {task} first.csv --column reply --against second.csv --json")
    against = beside.json["results"][0]["against"]
    assert pair["differ"]
    assert against["pvalue"] <= 0.01
    for key in ("distance", "distance_low", "distance_high"):
        assert pair[key] == pytest.approx(against[key])
    assert pair["distance_over"] == against["distance_over"]
    assert pair["distance"] == pytest.approx(apart, abs=0.06)


def test_a_source_has_one_distance_in_every_table_and_sentence(fairdraw, tmp_path):
    sources = {"narrow": nearly_always(237, 300, 1), "mild": with_favourite(PICKS, rng(2), 300)}
    write_table("both.csv", sources)
    command = "analyze integers both.csv -T low=1 -T high=355 --column reply --by model --out out"
    terminal = fairdraw(command, env={"COLUMNS": "200"}).stdout
    results = json.loads((tmp_path / "out" / "results.json").read_text())["results"]
    summary = (tmp_path / "out" / "summary.md").read_text()
    for result in results:
        name = result["group"]["model"]
        for text in (terminal, summary):
            sentences = re.split(r"\n|\. ", text)
            rows = [line for line in sentences if name in line and "apart" not in line]
            shown = re.findall(r"([\d.]+)% \\?\((?:95% interval )?[\d.]+ to ", "\n".join(rows))
            assert shown
            assert all(abs(float(each) - 100 * result["distance"]) <= 0.5 for each in shown)


def analyzed(fairdraw, task, draws_by_model):
    """The JSON's results by model, and the terminal's and the page's lines, without markup."""
    write_table("draws.csv", draws_by_model)
    command = f"analyze {task} draws.csv --column reply --by model --out out --verbose"
    terminal = fairdraw(command).stdout.splitlines()
    results = json.loads(Path("out/results.json").read_text())["results"]
    markup = (
        Path("out/report.html").read_text("utf-8").partition("</h1>")[2].partition("<script")[0]
    )
    pieces = re.split("</(?:tr|p|summary)>", markup)
    page = [" ".join(html.unescape(re.sub("<[^>]+>", " ", piece)).split()) for piece in pieces]
    return {result["group"]["model"]: result for result in results}, terminal, page


def places_in(lines):
    """The leaderboard's places and sources, in the order of its rows."""
    rows = (re.match(r"(\d(?: to \d)?) +([a-z]+) ", line) for line in lines)
    return [row.groups() for row in rows if row]


def test_the_leaderboard_and_the_cards_agree_where_ranges_hide_a_few_favourites(fairdraw):
    """One source's favourites are spread over the ranges, so by ranges alone it would lead."""
    spread = rng(1).choice(range(17, 355, 35), 500).tolist()
    bunched = rng(2).integers(145, 245, 500).tolist()
    task = "integers -T low=1 -T high=355"
    results, terminal, page = analyzed(fairdraw, task, {"spread": spread, "bunched": bunched})
    by_ranges = {name: result["views"]["outcomes"]["distance"] for name, result in results.items()}
    assert by_ranges["spread"] < by_ranges["bunched"]
    # The true distances: all but 10 values never come up, and all but 100.
    assert results["spread"]["distance"] == pytest.approx(345 / 355, abs=0.06)
    assert results["bunched"]["distance"] == pytest.approx(255 / 355, abs=0.06)
    for lines in (terminal, page):
        assert places_in(lines) == [("1", "bunched"), ("2", "spread")]
        for name, result in results.items():
            ends = (result[key] for key in ("distance", "distance_low", "distance_high"))
            figure = rf"{name} (?:integers)? *(\S+% \(.*?\))"
            own = [line for line in lines if "differ" not in line]  # a pair has its own distance
            shown = re.findall(figure, "\n".join(own))
            assert len(shown) >= 2  # in the leaderboard, and in the table or on a card
            assert set(shown) == {str(as_share(Estimate(*ends)))}
    assert page[0].startswith("bunched has the least distance")


@pytest.mark.parametrize("seed", range(8))
def test_the_mildly_biased_one_of_three_models_is_first(fairdraw, seed):
    die, task = Integers(1, 20), "integers -T low=1 -T high=20"
    leans = {"strong": 0.55, "mild": 0.08, "stuck": 0.9}
    sources = {
        name: with_favourite(die, rng([seed, place]), 150, lean)
        for place, (name, lean) in enumerate(leans.items())
    }
    if seed == 0:  # the page takes seconds to write
        results, terminal, page = analyzed(fairdraw, task, sources)
        assert places_in(page) == places_in(terminal)
        assert page[0].startswith("mild has the least distance; stuck comes last")
        assert min(results, key=lambda name: results[name]["distance"]) == "mild"
    else:
        write_table("draws.csv", sources)
        done = fairdraw(f"analyze {task} draws.csv --column reply --by model")
        terminal = done.stdout.splitlines()
    assert places_in(terminal) == [("1", "mild"), ("2", "strong"), ("3", "stuck")]
