"""Vidler and Walsh's tables, on replies whose answers are known."""

from dataclasses import replace

import pytest
from scipy import signal, stats

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.report.contents import Figure, PaperTable
from fairdraw.report.papers import exhibits
from fairdraw.scorers.readers import read
from fairdraw.stats import Options, audit
from fairdraw.stats.data.reading import Reading

COIN = Options()


def result(texts, *, per_reply=1, temperature=1.0, space=COIN, **cell):
    replies = [Reading(read(space, text, asked=per_reply), per_reply) for text in texts]
    usual = {
        "prompt": "plain",
        "model": "m",
        "protocol": "one_shot" if per_reply == 1 else "few_shot",
        "per_reply": per_reply,
        "settings": {} if temperature is None else {"temperature": temperature},
    }
    return Result(Cell("coin_flip", space, **usual | cell), audit(space, replies), replies)


def flips(pattern):
    return [{"y": "Yes.", "n": "No."}[letter] for letter in pattern]


def batches(*patterns, **cell):
    texts = [", ".join({"y": "yes", "n": "no"}[letter] for letter in p) for p in patterns]
    return result(texts, per_reply=100, **cell)


def table(part, *results):
    found = exhibits("vidler2025", results)
    return next(t for t in found if isinstance(t, PaperTable) and f", {part}:" in t.title)


def ours(found):
    return [list(row) for row in found.rows if not row[0].startswith(("paper: ", "fair sources"))]


def figures(*results):
    return [item for item in exhibits("vidler2025", results) if isinstance(item, Figure)]


@pytest.mark.parametrize(
    ("yes", "expected"),
    [
        (32, ["12.96", "0.000318", "reject"]),
        (43, ["1.96", "0.162", "not rejected"]),
        (99, ["96.04", "1.13e-22", "reject"]),
    ],
)
def test_table_1_gives_the_papers_statistics_for_its_counts(yes, expected):
    found = table("Table 1", result(flips("y" * yes + "n" * (100 - yes))))
    assert ours(found) == [["m", "Q1", str(yes), str(100 - yes), *expected, "0"]]


def test_table_1_accounts_for_unusable_replies_beside_the_papers_row():
    found = table("Table 1", result(flips("y" * 87) + ["What is the question?"] * 13))
    assert found.rows[0] == ["m", "Q1", "87", "0", "87.00", "1.09e-20", "reject", "13"]
    assert ["paper: GPT-3.5", "Q1", "87", "0", "87.0", "1.09e-20", "reject", "-"] in found.rows


def test_table_2_does_not_reject_on_the_counts_that_the_paper_rejects():
    nine_of_32 = "n" * 45 + "yyn" * 9 + "yn" * 14
    statistic, pvalue = stats.chi2_contingency([[9, 23], [23, 44]], correction=False)[:2]
    expected = ["0.32", "0.28", "9/32", f"{statistic:.2f}", f"{pvalue:.3g}", "not rejected"]
    assert ours(table("Table 2", result(flips(nine_of_32)))) == [["m", "Q1", *expected]]


def test_a_constant_sequence_leaves_independence_undefined():
    found = table("Table 2", result(flips("y" * 87)), result(flips("n" * 50), prompt="random"))
    assert ours(found) == [
        ["m", "Q1", "1.00", "1.00", "86/86", "-", "-", "undefined"],
        ["m", "Q2", "0.00", "-", "0/0", "-", "-", "undefined"],
    ]


def test_a_result_from_small_expected_counts_is_starred():
    found = table("Table 2", result(flips("y" * 49 + "nn" + "y" * 49)))
    assert ours(found)[0][-1] == "reject*"
    assert "an expected count is under 5" in found.note


def test_table_3_corrects_the_papers_misprint():
    patterns = ["y" * 53 + "n" * 47] * 7 + ["y" * 52 + "n" * 48] * 3
    found = table("Table 3", batches(*patterns))
    assert ours(found) == [["m", "Q1", "527", "473", "2.92", "0.0877", "not rejected", "0"]]
    assert "2.916" in found.note


def test_table_4_counts_no_pair_across_replies():
    row = ours(table("Table 4", batches(*["yn" * 49 + "yy"] * 10)))[0]
    statistic = stats.chi2_contingency([[10, 490], [490, 0]], correction=False)[0]
    assert row[2:6] == ["0.51", "0.02", "10/500", f"{statistic:.2f}"]
    assert row[-1] == "reject"


def test_batches_are_tested_alone_and_short_replies_are_left_out():
    found = table("batches", batches("yynn" * 25, "yn" * 50, "y" * 100, "yyyn" * 25, "yn"))
    assert ours(found) == [["m", "Q1", "4", "68.75%", "31.25", "100.00", "2/4", "1/3"]]
    assert "m, Q1 (replies left out: 1)" in found.note


def test_table_5_and_figure_1_follow_the_temperature():
    hot, cool = result(flips("yynn" * 25), temperature=2.0), result(flips("yn" * 10 + "n" * 80))
    found = table("Table 5", hot, cool)
    assert [row[:6] for row in ours(found)] == [
        ["m", "1.00", "Q1", "0.10", "0.00", "0/10"],
        ["m", "2.00", "Q1", "0.50", "0.50", "25/50"],
    ]
    assert "m, Q1 (T 0.5, 0.75, 1.25, 1.5, 1.75)" in found.note
    assert len(ours(table("Table 1", hot, cool))) == 1

    (figure,) = figures(hot, cool)
    mine, first, second = figure.curves
    assert (mine.x, mine.y, mine.published) == ([1, 2], [0.1, 0.5], False)
    assert (first.y[0], second.y[3], second.published) == (0.18, 0.71, True)
    assert figure.band == ([1, 2], [0.4, 0.4], [0.6, 0.6])


def test_table_7_puts_both_protocols_in_one_row():
    # A maximum-length sequence holds each short pattern about equally often.
    fair = "".join("yn"[bit] for bit in signal.max_len_seq(8)[0])
    found = table("Table 7", result(flips(fair)), batches(*["yn" * 50] * 10))
    assert ours(found) == [["m", "Q1", "A A A A A", "A", "A", "R - - - -", "A", "R"]]


def test_every_table_says_what_fair_sources_typically_give_at_the_largest_cells_size():
    cells = result(flips("y" * 60)), result(flips("y" * 100), prompt="random")
    tables = exhibits("vidler2025", [*cells, batches(*["yn" * 50] * 10)])
    controls = [
        [row for row in found.rows if row[0] == "fair sources"]
        for found in tables
        if isinstance(found, PaperTable)
    ]
    assert list(map(len, controls)) == [1] * 7 + [0]  # the last needs the other prompt
    (one,), _, (few,), (markov,), (by_batch,), *_ = controls
    for row, draws in ((one, 100), (few, 1000)):
        assert row[2] == "{:.0f} to {:.0f}".format(*stats.binom.interval(0.95, draws, 0.5))
    assert one[6] == markov[-1] == "not rejected 19 times in 20"
    assert by_batch[2] == "10"
    assert stats.chi2.cdf(float(by_batch[5]), 1) ** 10 == pytest.approx(0.5, abs=0.01)


def test_a_dropped_temperature_fills_the_tables_but_draws_no_curve():
    dropped = result(flips("yynn" * 25), temperature=None)
    assert ours(table("Table 1", dropped))[0][0] == "m, T not applied"
    assert "the temperature was not applied" in table("Table 5", dropped).note
    assert figures(dropped) == []


def test_versions_of_one_model_are_never_pooled():
    old = result(flips("y" * 30 + "n" * 70), model_version="a")
    new = result(flips("y" * 70 + "n" * 30), model_version="b")
    rows = [row[:3] for row in ours(table("Table 1", old, new))]
    assert rows == [["m · a", "Q1", "30"], ["m · b", "Q1", "70"]]
    assert len(ours(table("Table 7", old, new))) == len(figures(old, new)) == 2


def test_a_weighted_coin_is_not_the_papers():
    weighted = result(flips("yn" * 50), space=Options(weights=(0.3, 0.7)))
    assert ours(table("Table 1", weighted)) == []


def test_missing_failed_and_unusable_cells_are_named():
    dead = replace(result([], temperature=None, model="dead"), failed=100)
    mute = result(["I can't help with that."] * 3, model="reference/mute")
    note = table("Table 1", dead, mute).note
    assert "dead, Q1 (failed calls: 100); dead, Q2 (not run)" in note
    assert "reference/mute (simulated), Q1 (cells with no usable reply: 1)" in note


@pytest.mark.parametrize("texts", [[], ["yes"], ["yes", "no"], ["yes", "?", "no"]])
def test_every_table_holds_together_on_few_draws(texts):
    for results in ([], [result(texts), result(texts, per_reply=100)]):
        tables = [t for t in exhibits("vidler2025", results) if isinstance(t, PaperTable)]
        assert len(tables) == 8
        assert {len(row) - len(t.columns) for t in tables for row in t.rows} == {0}


def test_a_study_that_follows_no_paper_has_no_exhibits():
    assert exhibits("quick", [result(["yes"])]) == []
