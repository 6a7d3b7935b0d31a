"""The exact tails and mass functions, against scipy and against counting every case."""

from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats.numerics import tails
from fairdraw.stats.numerics.arrays import distinct_counts, earlier_equals, value_ids
from fairdraw.stats.spaces.shuffle import fixed_points_pmf, successions_pmf
from fairdraw.stats.tests.counting import share_test
from fairdraw.stats.tests.subsets import overlap_pmf, subset_ranks


def shares(values, size):
    return np.bincount(values, minlength=size) / len(values)


@pytest.mark.parametrize("chance", [0.0, 1e-9, 0.3, 1.0])
def test_binomial_tails_and_masses_are_scipys(chance):
    hits = np.arange(-1, 43)
    assert tails.at_least(hits, 40, chance) == pytest.approx(stats.binom.sf(hits - 1, 40, chance))
    assert tails.binomial_pmf(40, chance) == pytest.approx(stats.binom.pmf(hits[1:-2], 40, chance))


@pytest.mark.parametrize("hits", [0, 1, 79, 96])
def test_the_interval_is_clopper_and_pearsons(hits):
    assert tails.interval(hits, 96) == pytest.approx(stats.binomtest(hits, 96).proportion_ci())


def test_the_fair_band_is_the_binomials_central_95_percent():
    band = np.array(tails.fair_band(200, 0.3)) * 200
    assert band == pytest.approx(stats.binom.ppf([0.025, 0.975], 200, 0.3))


@pytest.mark.parametrize("total", [0, 1350, 1500, 1660, 5000])
def test_tails_of_a_sum_match_the_binomial_and_are_never_smaller(total):
    terms = [(tails.binomial_pmf(10, 0.3), 400), (np.array([0.7, 0.3]), 1000)]
    below, above, mean = tails.sum_tails(terms, total)
    exact = stats.binom.cdf(total, 5000, 0.3), stats.binom.sf(total - 1, 5000, 0.3)
    assert (below, above, mean) == pytest.approx((*exact, 1500), abs=1e-9)
    assert below >= exact[0]
    assert above >= exact[1]


def test_mass_functions_match_a_count_of_every_case():
    orders = list(permutations(range(6)))
    fixed = [sum(card == place for place, card in enumerate(order)) for order in orders]
    kept = [sum(b == a + 1 for a, b in pairwise(order)) for order in orders]
    repeats = [5 - len(set(draws)) for draws in product(range(4), repeat=5)]
    overlaps = [sum(item < 4 for item in subset) for subset in combinations(range(9), 3)]
    assert fixed_points_pmf(6) == pytest.approx(shares(fixed, 7))
    assert successions_pmf(6) == pytest.approx(shares(kept, 6))
    assert tails.repeats_pmf(5, 1 / 4) == pytest.approx(shares(repeats, 6))
    assert overlap_pmf(9, 3, 4) == pytest.approx(shares(overlaps, 4))


def test_every_subset_gets_its_own_rank():
    assert sorted(subset_ranks(np.array(list(combinations(range(7), 3))), 7)) == list(range(35))


def test_picking_the_most_surprising_event_keeps_the_pvalue_valid():
    counts = [(a, b, 12 - a - b) for a in range(13) for b in range(13 - a)]
    target = np.array([0.2, 0.3, 0.5])
    pvalues = np.array([share_test("t", c, 12, target, "x").pvalue for c in counts])
    masses = stats.multinomial.pmf(counts, 12, target)
    assert all(masses[pvalues <= level].sum() <= level + 1e-12 for level in pvalues)


@pytest.mark.parametrize("top", [5, 10**6, 2**32 - 1, 2**62])
def test_values_are_labelled_and_counted_alike_at_every_size(top):
    rng = np.random.default_rng(1)
    values = rng.choice(rng.integers(0, top, 3000), 12_000)
    seen, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    ids = value_ids(values)
    assert (np.unique(ids, return_inverse=True)[1] == inverse).all()
    assert np.array_equal(distinct_counts(values), (seen, counts))
    assert earlier_equals(ids)[::97].tolist() == [
        (values[:i] == values[i]).sum() for i in range(0, len(values), 97)
    ]
