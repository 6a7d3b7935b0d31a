"""Karanjai et al.'s tables and figures, on replies whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.report.contents import Figure, PaperTable
from fairdraw.report.papers import exhibits
from fairdraw.scorers.readers import read
from fairdraw.stats import Integers, Passwords, Shuffle, audit
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.tests import rtt

POSITIVE, DECK, PASSWORDS = Integers(1, 255), Shuffle(), Passwords()
CONTROL = "control (simulated)"


def result(task, space, draws, prompt="random", protocol="few_shot"):
    asked = max(len(draws), 2)
    replies = [Reading(read(space, space.write(draws), asked=asked), asked)]
    cell = Cell(task, space, prompt, model="m", protocol=protocol, settings={"temperature": 0})
    return Result(cell, audit(space, replies), replies)


def integers(draws, protocol="few_shot"):
    return result("integers", POSITIVE, list(draws), "karanjai_system", protocol)


def fair(space, count):
    return space.sample(np.random.default_rng(1), count)


def table(part, *results):
    found = exhibits("karanjai2025", results)
    return next(t for t in found if isinstance(t, PaperTable) and f", {part}:" in t.title)


def row(found, source):
    (only,) = (list(row[1:]) for row in found.rows if row[0] == source)
    return only


def figures(*results):
    return [item for item in exhibits("karanjai2025", results) if isinstance(item, Figure)]


def graded(*runs):
    shares = rtt.shares(p for run in runs for p in rtt.battery(run).values())
    return [f"{shares[grade]:.2%}" for grade in ("OK", "SUSPECT", "KO")]


def share(text):
    return float(text.removesuffix("%")) / 100


@pytest.fixture(scope="module")
def ten_runs():
    return integers(fair(POSITIVE, 100_000), "tool")


def test_table_2_cuts_runs_of_10000_and_keeps_their_zeros():
    draws = fair(Integers(0, 255), 25_000)
    found = table("Table 2", integers(draws))
    expected = graded(draws[:10_000], draws[10_000:20_000])
    assert row(found, "m") == ["no tool, system", "2", "10,000", "18", *expected]
    assert row(found, CONTROL)[1:4] == ["10", "10,000", "90"]
    assert row(found, "paper: Gemma 2 27B")[-3:] == ["11.11%", "0%", "88.89%"]


def test_table_2_fails_a_source_that_counts_up():
    # Only the sign test and linear complexity miss it.
    found = table("Table 2", integers(n % 256 for n in range(10_000)))
    assert row(found, "m")[-3:] == ["22.22%", "0.00%", "77.78%"]


def test_a_short_run_is_flagged_and_has_a_control_of_its_size():
    found = table("Table 2", integers(fair(POSITIVE, 100)))
    assert row(found, "m")[1:4] == ["1", "100", "7"]
    assert row(found, CONTROL)[1:4] == ["10", "100", "70"]
    assert "m, no tool, system (only 100 of 10,000 integers)" in found.note
    assert "m, no tool (not run)" in found.note


def test_a_fair_source_reproduces_the_local_rows_of_table_2(ten_runs):
    found = table("Table 2", ten_runs)
    counts = [[round(90 * share(text)) for text in row[-3:]] for row in found.rows[:6]]
    assert row(found, "m")[1:4] == ["10", "10,000", "90"]
    assert counts[2] == [79, 10, 1]
    for ok, *_ in counts[:2]:
        for their_ok, *_ in counts[2:]:
            assert stats.fisher_exact([[ok, 90 - ok], [their_ok, 90 - their_ok]]).pvalue > 0.01


def test_the_frequencies_count_zeros_which_the_band_rules_out():
    drawn = integers([0] * 5 + [161] * 16 + [138] * 15 + [7])
    commonest = row(table("Figures 1 to 3 and 5", drawn), "m")
    assert commonest == ["no tool, system", "37", "5", "161 (16), 138 (15), 0 (5)"]
    (figure,) = figures(drawn)
    (bars,) = figure.curves
    assert {x: y for x, y in zip(bars.x, bars.y, strict=True) if y} == {
        0: 5,
        7: 1,
        138: 15,
        161: 16,
    }
    assert figure.band[2][:2] == [0, 1]


def test_the_tool_gives_figures_of_10000_and_100000(ten_runs):
    small, large = figures(ten_runs)
    assert ("Figure 3" in small.title, sum(small.curves[0].y)) == (True, 10_000)
    assert ("Figure 5" in large.title, sum(large.curves[0].y)) == (True, 100_000)
    band = [edge[255] for edge in large.band[1:]]
    assert band == list(stats.binom.interval(0.95, 100_000, 1 / 255))


def test_table_3_gives_known_entropies_as_far_as_the_shuffles_go():
    cuts = [DECK.items[i % 10 :] + DECK.items[: i % 10] for i in range(1280)]
    cut = result("shuffle", DECK, cuts)
    stuck = result("shuffle", DECK, [DECK.items] * 300, protocol="code")
    found = table("Table 3", cut, stuck)
    # Cards five apart stay so under every cut, so the least entropy is 0 for both.
    assert row(found, "m, own") == ["0.0000*"] * 6 + ["-"] * 3
    assert row(found, "m, code") == ["0.0000*"] * 2 + ["-"] * 7
    assert "m, code (only 300 of 2,048 shuffles)" in found.note


def test_table_4_matches_the_entropy_worked_out_pair_by_pair():
    shuffles = fair(DECK, 256)
    entropies = [
        stats.entropy(np.bincount([abs(s.index(a) - s.index(b)) for s in shuffles]), base=9)
        for i, a in enumerate(DECK.items)
        for b in DECK.items[:i]
    ]
    found = table("Table 4", result("shuffle", DECK, shuffles))
    shown = [text.rstrip("*") for text in row(found, "m, own")[1:]]
    assert shown == [f"{min(entropies):.4f}", "-", "-"]
    assert row(found, "paper: Llama 3.1 8b") == ["0.7869*", "0.7885*", "0.8056*", "0.8088*"]


def test_a_fair_source_reproduces_the_local_row_of_table_3():
    found = table("Table 3", result("shuffle", DECK, fair(DECK, 2048), protocol="code"))
    mine, local, low, high = (
        np.array([float(text.rstrip("*")) for text in row(found, source)])
        for source in ("m, code", "paper: Local", f"{CONTROL}, 2.5%", f"{CONTROL}, 97.5%")
    )
    assert (abs(mine - local) < high - low).all()
    means = np.array(row(found, f"{CONTROL}, mean"), dtype=float)[[0, 1, 2, 4, 8]]
    assert means == pytest.approx([0.868, 0.892, 0.907, 0.915, 0.921], abs=0.003)


def test_table_5_tests_character_codes_which_the_control_fails_too():
    passwords = fair(PASSWORDS, 1000)
    found = table("Table 5", result("passwords", PASSWORDS, passwords))
    assert row(found, "m")[1:] == ["1", "1,000", "9", *graded(list("".join(passwords).encode()))]
    assert 0.35 < share(row(found, CONTROL)[-1]) < 0.65


@pytest.mark.parametrize("count", [0, 1, 2])
def test_every_table_holds_together_on_few_draws(count):
    few = [
        integers([7] * count),
        replace(integers([], "tool"), failed=200),
        result("shuffle", DECK, fair(DECK, count)),
        result("passwords", PASSWORDS, fair(PASSWORDS, count)),
    ]
    for results in ([], few):
        tables = [t for t in exhibits("karanjai2025", results) if isinstance(t, PaperTable)]
        assert len(tables) == 5
        assert {len(row) - len(t.columns) for t in tables for row in t.rows} == {0}
        assert all("Missing: " in t.note for t in tables)
