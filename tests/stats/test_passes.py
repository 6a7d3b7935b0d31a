"""What a pass needs besides a small distance, with the first run of benchmarks/passes.py."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Integers, OpenEnded, Options, audit
from fairdraw.stats.data.audit import Rules, Stop
from fairdraw.stats.data.evidence import Test as Evidence
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.power import Design
from fairdraw.stats.sizing import Goal, size_run
from fairdraw.stats.tolerance.closeness import with_distance
from fairdraw.stats.tolerance.equivalence import EquivalenceTest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "passes.py"))
ROWS = [row for table in BENCHMARK["TABLES"].values() for row in table()]
COIN, REVIEWS = Options(), Options({"skip": 99, "review": 1})


def flips(count, seed=0):
    return COIN.sample(np.random.default_rng(seed), count)


@pytest.mark.parametrize("row", [row for row in ROWS if row.most == 0.02], ids=lambda row: row.name)
def test_no_flawed_source_passes_in_the_benchmarks_first_run(row):
    assert row.found(1) == 0


def test_nearly_every_fair_counterpart_passes_in_the_benchmarks_first_run():
    passes = [row.found(1) for row in ROWS if row.least == 0.93]
    assert sum(passes) >= len(passes) - 2 >= 15


class TestRareOutcomes:
    def reviews(self, count, draws=4000, **rules):
        return audit(REVIEWS, {"skip": draws - count, "review": count}, tolerance=0.1, **rules)

    @pytest.mark.parametrize(
        ("count", "pvalue"),
        [(8, stats.binom.cdf(8, 4000, 0.005)), (108, stats.binom.sf(107, 4000, 0.02))],
        ids=["under half", "over twice"],
    )
    def test_a_share_that_is_shown_to_be_far_off_rules_out_a_pass(self, count, pvalue):
        alpha = 4 * pvalue  # two outcomes, in two directions
        assert self.reviews(count, alpha=0.99 * alpha).tolerance_verdict == "within"
        assert self.reviews(count, alpha=1.01 * alpha).tolerance_verdict == "undecided"

    def test_a_missing_outcome_ends_the_drawing_only_once_chance_cannot_explain_it(self):
        early, late = self.reviews(0, draws=500), self.reviews(0, draws=2000)
        assert (early.tolerance_verdict, early.stop) == ("undecided", None)
        assert (late.tolerance_verdict, late.stop) == ("undecided", Stop.FAULT)
        assert "review never came up in 2,000 draws, where 20 were expected" in late.warnings[-1]

    def test_one_draw_of_weight_zero_fails(self):
        result = audit(Options(list("abc"), [1, 1, 0]), {"a": 900, "b": 900, "c": 1}, tolerance=0.1)
        assert result.tolerance_verdict == "beyond"
        assert any("weight 0, and c came up in 1 of 1,801" in text for text in result.findings)

    @pytest.mark.parametrize(("others", "verdict"), [(1, "within"), (3, "undecided")])
    def test_the_rarest_are_pooled_and_too_rare_a_pool_is_named_as_unchecked(self, others, verdict):
        space = Options({"usual": 2000} | {f"rare {i}": 1 for i in range(others)})
        result = audit(space, {"usual": 1000}, tolerance=0.1)
        assert result.tolerance_verdict == verdict
        assert any("doesn't check that rare 0" in text for text in result.warnings) == (others == 1)

    def test_a_missing_integer_counts_only_in_a_range_of_up_to_100(self):
        counts = dict.fromkeys(range(1, 100), 40)
        for high, verdict in ((100, "undecided"), (101, "within")):
            draws = np.random.default_rng(0).choice(list(counts), 6000).tolist()
            assert audit(Integers(1, high), draws, tolerance=0.2).tolerance_verdict == verdict

    @pytest.mark.parametrize(("least_risk", "verdict"), [(0, "within"), (0.1, "undecided")])
    def test_high_risks_do_not_hide_that_low_ones_never_fire(self, least_risk, verdict):
        rng = np.random.default_rng(0)
        contexts = [{"risk": risk} for risk in rng.choice([0.03, 0.5], 2000).tolist()]
        draws = [BENCHMARK["firing_from"](least_risk, rng, context) for context in contexts]
        result = audit(BENCHMARK["at_its_risk"], draws, contexts=contexts, tolerance=0.1)
        assert result.tolerance_verdict == verdict

    def test_a_run_is_sized_so_that_each_is_expected_ten_times(self):
        assert size_run(Design(REVIEWS), Goal(Rules(tolerance=0.1))).draws == 1000


class TestFreeAnswers:
    OTHERS = dict.fromkeys((f"answer {i}" for i in range(485)), 2)

    def test_the_commonest_answer_must_be_shown_to_be_under_its_limit(self):
        alpha = stats.binom.cdf(30, 1000, 0.05)
        counts = self.OTHERS | {"cat": 30}
        assert "'cat' could have" in audit(OpenEnded(), counts, alpha=0.99 * alpha).shortfall()
        assert audit(OpenEnded(), counts, alpha=1.01 * alpha).shortfall() is None

    def test_personas_that_each_have_a_few_answers_of_their_own_do_not_pass(self):
        rng = np.random.default_rng(0)
        personas = rng.integers(60, size=900).tolist()
        answers = [f"answer {5 * persona + rng.integers(5)}" for persona in personas]
        assert audit(OpenEnded(), answers).shortfall() is None
        result = audit(OpenEnded(), answers, contexts={"persona": personas})
        assert "persona" in result.shortfall()


def test_a_pass_names_what_it_checked_and_counts_have_no_order_to_check():
    personas = {"persona": ["a nurse", "a pilot"] * 500}
    [ordered] = audit(COIN, flips(1000), tolerance=0.1, contexts=personas).findings
    [counted] = audit(COIN, {"yes": 510, "no": 490}, tolerance=0.1).findings
    assert "the draw before; drift over the run; dependence on persona" in ordered
    assert "Checked: the shares of the outcomes; that no outcome is missing." in counted


def test_an_undecided_result_says_what_was_shown():
    high = stats.beta.isf(0.01, 53, 48) - 0.5
    shown = int(100 * high) + 1
    result = audit(COIN, {"yes": 52, "no": 48}, tolerance=0.1)
    assert result.warnings[-1].endswith(f"The draws are shown to be within {shown}%")
    assert audit(COIN, {"yes": 52, "no": 48}, tolerance=shown / 100).tolerance_verdict == "within"


@pytest.mark.parametrize(("pvalue", "stop"), [(1e-4, None), (1e-9, Stop.FAULT)])
def test_a_finding_that_could_be_chance_blocks_a_pass_but_does_not_end_the_run(pvalue, stop):
    draws, rules = flips(2000), Rules(tolerance=0.1)
    layout = Layout.of([Reading((draw,)) for draw in draws])
    test = EquivalenceTest(COIN, layout, Stream.of(layout, COIN), rules)
    result = with_distance(audit(COIN, draws), test, [Evidence("too_even", 0, pvalue)])
    assert (result.stop, "too_even test found a fault" in result.warnings[-1]) == (stop, True)


def test_dropped_replies_count_against_a_pass_exactly_as_lost_ones_do():
    readings = [Reading((draw,)) for draw in flips(1000)]
    lost = audit(COIN, [*readings, *[None] * 60], tolerance=0.1)
    dropped = audit(COIN, [Reading(readings[0].items, dropped=60), *readings[1:]], tolerance=0.1)
    assert audit(COIN, readings, tolerance=0.1).tolerance_verdict == "within"
    assert (dropped.tolerance_verdict, dropped.warnings[-1]) == ("undecided", lost.warnings[-1])
