import runpy
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from fairdraw.params.builders import BUILDERS
from fairdraw.stats import Distribution, Integers, Options, Passwords, audit
from fairdraw.stats.data.audit import Stop
from fairdraw.stats.data.reading import Reading, Unusable
from fairdraw.stats.spaces import TargetedSpace

COIN, TRADES = Options(), Options(("buy", "sell", "hold"), (20, 30, 50))
sys.path.append(str(Path(__file__).parents[3] / "benchmarks"))
BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "distance.py"))
TARGETED = {k: s for k, build in BUILDERS.items() if isinstance(s := build(), TargetedSpace)}


def sample(space, draws, seed=1):
    return space.sample(np.random.default_rng(seed), draws)


def test_a_coins_distance_is_its_exact_interval_less_a_half():
    result = audit(COIN, {"yes": 63, "no": 25})
    low, high = stats.binomtest(63, 88).proportion_ci()
    found = result.distance, result.distance_low, result.distance_high
    assert found == pytest.approx((63 / 88 - 0.5, low - 0.5, high - 0.5))
    assert result.shares["yes"] == pytest.approx(
        {"share": 63 / 88, "low": low, "high": high, "target": 0.5}
    )
    assert (result.tolerance, result.tolerance_verdict) == (None, None)


def test_streaks_widen_the_interval_of_the_outcomes_as_for_a_markov_chain():
    sides = np.cumsum(np.random.default_rng(0).random(2000) > 0.8) % 2
    found = audit(COIN, np.array(COIN.options)[sides]).by_view["outcomes"]
    # A correlation of 0.6 makes the variance 1.6 / 0.4 times a binomial's.
    assert found.high - found.value == pytest.approx(1.96 * (4 * 0.25 / 2000) ** 0.5, rel=0.1)


def outcomes_at_odds(odds, said_yes):
    def target(context):
        return {"yes": context["p"], "no": 1 - context["p"]}

    draws = np.where(said_yes, "yes", "no")
    return audit(target, draws, contexts={"p": odds.tolist()}).by_view["outcomes"]


@pytest.mark.parametrize("odds", [np.repeat([0.1, 0.5, 0.9], 300), np.linspace(0.05, 0.95, 900)])
@pytest.mark.parametrize("yes_from", [0, 0.56])
def test_rows_that_are_sorted_by_target_are_not_taken_for_streaks(odds, yes_from):
    found = outcomes_at_odds(odds, odds >= yes_from)
    assert found.value > 0.2
    assert found.high - found.low < 0.15


def test_streaks_within_each_target_still_widen_the_interval():
    rng, odds = np.random.default_rng(0), np.repeat([0.4, 0.6], 1000)
    found = outcomes_at_odds(odds, np.cumsum(rng.random(2000) > 0.8) % 2)
    assert found.high - found.value == pytest.approx(1.96 * (4 * 0.25 / 2000) ** 0.5, rel=0.15)


def test_the_upper_bound_is_the_worst_over_every_set():
    space, counts = Options("abcd".replace("", " ").split(), (1, 2, 3, 4)), [20, 10, 45, 25]
    sets = [list(chosen) for size in (1, 2, 3) for chosen in combinations(range(4), size)]
    worst = max(
        stats.binomtest(int(np.take(counts, s).sum()), 100).proportion_ci().high
        - space.probabilities[s].sum()
        for s in sets
    )
    result = audit(space, dict(zip(space.options, counts, strict=True)))
    assert (result.distance, result.distance_high) == pytest.approx((0.25, worst))


def test_the_fair_distance_is_the_mean_of_fair_runs():
    counts = np.random.default_rng(1).multinomial(100, [0.01] * 100, 4000)
    mean = np.abs(counts / 100 - 0.01).sum(axis=1).mean() / 2
    space = Integers(1, 100)
    assert audit(space, sample(space, 100)).distance_fair == pytest.approx(mean, abs=0.003)


@pytest.mark.parametrize("task", TARGETED)
def test_every_space_has_a_distance_that_tells_fair_from_constant(task):
    space = TARGETED[task]
    fair, constant = (audit(space, d) for d in (sample(space, 300), sample(space, 1) * 300))
    assert fair.distance_low == 0 <= fair.distance <= fair.distance_high
    assert 0.45 < constant.distance_low <= constant.distance <= constant.distance_high <= 1
    assert fair.distance_over


def test_counts_are_audited_as_that_many_draws_with_no_order():
    result = audit(TRADES, {"buy": 330, "sell": 330, "hold": 340, None: 5})
    assert (result.tally.draws, result.tally.lost, result.verdict) == (1000, 5, "biased")
    assert result.tests["markov"].pvalue is None
    assert [plot.title for plot in result.plots] == ["Frequencies"]
    with pytest.raises(ValueError, match="whole number"):
        audit(TRADES, {"buy": 0.2, "sell": 0.8})


@pytest.mark.parametrize("early_stop", [False, True])
class TestTolerance:
    def verdict(self, space, replies, early_stop, tolerance=0.1):
        return audit(space, replies, tolerance=tolerance, early_stop=early_stop).tolerance_verdict

    def test_a_fair_source_is_undecided_and_then_within(self, early_stop):
        draws = sample(TRADES, 1500)
        assert self.verdict(TRADES, draws[:60], early_stop) == "undecided"
        assert self.verdict(TRADES, draws, early_stop) == "within"

    def test_a_harmless_bias_is_certain_and_within(self, early_stop):
        draws = sample(Options(TRADES.options, (22, 31, 47)), 20_000)
        result = audit(TRADES, draws, tolerance=0.05, early_stop=early_stop)
        assert (result.verdict, result.tolerance_verdict) == ("biased", "within")

    def test_alternation_is_beyond_though_its_shares_are_perfect(self, early_stop):
        assert self.verdict(COIN, ["yes", "no"] * 500, early_stop) == "beyond"

    def test_lost_draws_count_against_either_claim(self, early_stop):
        assert (
            self.verdict(COIN, [*sample(COIN, 2000), *[None] * 500][::-1], early_stop) != "within"
        )
        assert self.verdict(COIN, sample(COIN, 900) + [None] * 600, early_stop) == "undecided"
        lossy = [None] * 400 + sample(Options(weights=(3, 1)), 600)
        assert self.verdict(COIN, lossy, early_stop) == "undecided"

    def test_a_lost_long_reply_counts_as_all_its_draws(self, early_stop):
        lost, rows = Reading((Unusable("refusal"),), 50), np.reshape(sample(COIN, 4000), (-1, 50))
        replies = [Reading(tuple(row), 50) for row in rows.tolist()]
        assert self.verdict(COIN, replies, early_stop) == "within"
        assert self.verdict(COIN, [lost] * 20 + replies, early_stop) == "undecided"

    def test_one_reply_cannot_stand_for_the_source(self, early_stop):
        assert self.verdict(COIN, [sample(COIN, 5000)], early_stop) == "undecided"

    def test_a_fault_that_the_summary_hides_is_never_within(self, early_stop):
        space = Passwords(12, "abcd")
        fixed_end = [password[:-1] + "a" for password in sample(space, 2000)]
        result = audit(space, fixed_end, tolerance=0.1, early_stop=early_stop)
        assert (result.tolerance_verdict, result.stop) == ("undecided", Stop.FAULT)
        tenths = (np.floor(np.array(sample(Distribution(), 3000)) * 10) / 10 + 0.0437).tolist()
        assert self.verdict(Distribution(), tenths, early_stop) != "within"

    def test_a_rare_outcome_can_have_a_fine_tolerance(self, early_stop):
        space = Options(weights=(1, 99))
        assert self.verdict(space, sample(space, 6000), early_stop, 0.01) == "within"
        wide = audit(space, ["no"] * 300, tolerance=0.1, early_stop=early_stop)
        assert "yes has not come up in 300 draws" in wide.warnings[-1]


@pytest.mark.parametrize("table", BENCHMARK["TABLES"])
def test_the_first_runs_of_the_benchmark_hold(table):
    rows = list(BENCHMARK["TABLES"][table]())
    if table == "coverage":
        assert np.mean([row.found(20) for row in rows]) >= 0.95
    elif table == "one_distance":
        covered = [row.found(round(4 / row.part))[0] for row in rows]
        assert (np.mean(covered) >= 0.94, min(covered) >= 0.5) == (True, True)
    elif table == "errors":
        assert sum(row.found(3) for row in rows if row.most < 1) < 0.5
    else:
        slack = 1 if table == "cases" else 1.25  # a median of few runs is rough
        assert [r.name for r in rows if not r.least <= r.found(10) <= slack * r.most] == []
