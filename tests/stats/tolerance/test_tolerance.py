"""`within` and `beyond` are claimed no sooner than exact calculations allow.

For `beyond`, the shares get half of alpha.
"""

import numpy as np
import pytest
from scipy import integrate, stats

from fairdraw.stats import Options, audit
from fairdraw.stats.data.audit import Rules, Stop
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Reading, Unusable
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.tolerance.equivalence import EquivalenceTest

COIN, FOUR = Options(), Options(list("abcd"))


def audited(space, replies, tolerance=0.1, **rules):
    return audit(space, replies, tolerance=tolerance, **rules).tolerance_verdict


def shuffled(counts, seed=1):
    draws = [draw for draw, count in counts.items() for _ in range(count)]
    return [draws[i] for i in np.random.default_rng(seed).permutation(len(draws))]


@pytest.mark.parametrize("lost", [0, 12])
def test_within_takes_an_exact_test_at_alpha_with_the_lost_draws_on_the_worse_side(lost):
    counts = {"yes": 210, "no": 190, None: lost}
    pvalue = stats.binom.cdf(210 + lost, 400 + lost, 0.6)
    assert audited(COIN, counts, alpha=0.99 * pvalue) == "undecided"
    assert audited(COIN, counts, alpha=1.01 * pvalue) == "within"


@pytest.mark.parametrize("lost", [0, 10])
@pytest.mark.parametrize(
    ("space", "counts", "limit", "sets"),
    [
        (COIN, {"yes": 150, "no": 50}, 0.6, 2),
        (FOUR, {"a": 100, "b": 36, "c": 33, "d": 31}, 0.35, 14),
    ],
    ids=["coin", "four options"],
)
def test_beyond_is_corrected_for_every_set_and_gains_nothing_from_lost_draws(
    space, counts, limit, sets, lost
):
    pvalue = sets * stats.binom.sf(max(counts.values()) - 1, 200 + lost, limit)
    assert audited(space, counts | {None: lost}, alpha=1.99 * pvalue) == "undecided"
    assert audited(space, counts | {None: lost}, alpha=2.01 * pvalue) == "beyond"


def test_no_tolerance_is_so_wide_that_nineteen_draws_are_within_it():
    assert audited(COIN, {"yes": 10, "no": 9}, tolerance=0.45) == "undecided"
    assert audited(COIN, {"yes": 10, "no": 10}, tolerance=0.45) == "within"


def test_the_least_distance_is_corrected_for_the_choice_of_set():
    result = audit(FOUR, {"a": 100, "b": 36, "c": 33, "d": 31})
    tail = 0.025 / 3 / 4  # three sizes of set, and four sets of one option
    assert result.distance_low == pytest.approx(stats.beta.ppf(tail, 100, 101) - 0.25)


class TestFewLongReplies:
    YES = np.array([44, 57, 48, 56, 46, 55])

    @pytest.fixture
    def replies(self):
        return [shuffled({"yes": n, "no": 100 - n}, seed) for seed, n in enumerate(self.YES)]

    def bound(self, tail):
        """Korn and Graubard's upper bound on the distance."""
        shares, share = self.YES / 100, self.YES.mean() / 100
        size = share * (1 - share) / stats.sem(shares) ** 2
        size *= (stats.norm.ppf(tail) / stats.t.ppf(tail, len(shares) - 1)) ** 2
        return stats.beta.isf(tail, size * share + 1, size * (1 - share)) - 0.5

    def test_the_interval_is_as_wide_as_the_replies_differ(self, replies):
        assert audit(COIN, replies).distance_high == pytest.approx(self.bound(0.025))

    def test_six_are_too_few_for_a_pass_however_they_agree(self, replies):
        result = audit(COIN, replies, tolerance=1.5 * self.bound(0.01))
        assert result.tolerance_verdict == "undecided"
        assert "can go wrong as a whole" in result.warnings[-1]


class TestAfterAnEarlyStop:
    """A claim needs a likelihood ratio of 1 / alpha: at some point, and at the end is enough."""

    @pytest.mark.parametrize("lost", [0, 20])
    def test_within_takes_enough_evidence_against_each_side_with_the_lost_draws_on_it(self, lost):
        draws = shuffled({"yes": 250, "no": 250, None: lost})
        trials = np.arange(1, len(draws) + 1)

        def ratios(other):
            hits = np.cumsum([draw != other for draw in draws])
            chances = stats.binom.pmf(hits, trials, [[0.5], [0.55], [0.575]])
            return [0.5, 0.25, 0.25] @ chances / stats.binom.pmf(hits, trials, 0.6)

        sides = np.array([ratios("yes"), ratios("no")])
        best, last = sides.max(axis=1).min(), sides[:, -1].min()
        layout = Layout.of([Reading((draw or Unusable("lost"),)) for draw in draws])

        def shares(alpha):
            rules = Rules(alpha, 0.1, early_stop=True)
            return EquivalenceTest(COIN, layout, Stream.of(layout, COIN), rules).decide_outcomes()

        assert (shares(0.99 / best), shares(1.01 / last)) == (None, Stop.WITHIN)

    @pytest.mark.parametrize("lost", [0, 3])
    def test_beyond_is_corrected_for_every_set_and_gains_nothing_from_lost_draws(self, lost):
        draws = [None] * lost + ["a"] * 12  # the ratio is highest at the end
        area, _ = integrate.quad(lambda p: stats.binom.pmf(12, len(draws), p), 0.35, 1)
        pvalue = 14 * stats.binom.pmf(12, len(draws), 0.35) / (area / 0.65)
        assert audited(FOUR, draws, alpha=1.99 * pvalue, early_stop=True) == "undecided"
        assert audited(FOUR, draws, alpha=2.01 * pvalue, early_stop=True) == "beyond"

    def test_later_losses_take_back_an_early_within(self):
        draws = shuffled({"yes": 400, "no": 400})
        assert audited(COIN, draws, early_stop=True) == "within"
        assert audited(COIN, draws + [None] * 95, early_stop=True) == "undecided"
