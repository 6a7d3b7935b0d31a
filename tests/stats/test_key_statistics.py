"""The entropy, the Markov test and the NIST tests that every output shows."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Options, audit, sp800_22
from fairdraw.stats.data.key_statistics import KeyStatistics
from fairdraw.stats.data.notes import Caution
from fairdraw.stats.nist import fitted_sp800_22
from fairdraw.stats.nist.patterns import approximate_entropy, entropy_block, serial, serial_block
from fairdraw.stats.nist.sequence import BitSequence
from fairdraw.stats.tests.frequency import fair_entropy

COIN = Options(["yes", "no"])


def flips(count):
    return np.random.default_rng(0).choice(["yes", "no"], count).tolist()


def of(replies, **rules):
    return KeyStatistics.of(audit(COIN, replies, **rules))


def test_a_fair_coin_with_refusals_passes_seven_nist_tests():
    replies = flips(200)
    replies[::34] = [None] * 6
    found = of(replies)
    pairs = list(pairwise(replies))
    table = [[pairs.count((a, b)) for b in COIN.options] for a in COIN.options]
    assert str(found.nist) == "7 of 7"
    assert found.entropy.bits == pytest.approx(
        stats.entropy([replies.count(side) for side in COIN.options], base=2)
    )
    assert found.dependence.pvalue == pytest.approx(
        stats.chi2_contingency(table, correction=False).pvalue
    )


def test_strict_alternation_has_full_entropy_and_fails_the_tests_of_order():
    found = of(["yes", "no"] * 100)
    assert found.written() == {
        "entropy": "1.000 bits (fair 0.996)",
        "Markov": "+50 points (p < 0.001)",
        "NIST passed": "3 of 7",
    }
    assert found.dependence.in_words == (
        "after no came yes in 100% of cases, against 50% overall (p < 0.001)"
    )
    assert set(found.nist.failed) == {"runs", "longest_run", "serial", "approximate_entropy"}


def test_a_coin_that_never_varies_passes_nothing_and_has_no_markov_test():
    found = of(["yes"] * 200)
    assert (found.entropy.bits, found.dependence, str(found.nist)) == (0, None, "0 of 7")


def test_what_cannot_be_known_is_absent():
    assert of([None] * 200) == KeyStatistics()
    assert of(flips(99)).nist is None
    assert of(flips(12)).dependence is None
    for found in of({"yes": 100, "no": 100}), of(flips(200), early_stop=True):
        assert (found.dependence, found.nist) == (None, None)
    withdrawn = audit(COIN, flips(200)).withdrawn(Caution.NO_DRAWS())
    assert KeyStatistics.of(withdrawn) == KeyStatistics()


@pytest.mark.parametrize("chances", [[0.5, 0.5], [0.9, 0.1, 0], [1, 0], [0.01] * 100])
@pytest.mark.parametrize("draws", [1, 30, 2000])
def test_a_fair_sources_entropy_is_the_mean_of_simulated_ones(chances, draws):
    counts = np.random.default_rng(1).multinomial(draws, chances, 2000)
    simulated = stats.entropy(counts, base=2, axis=1)
    found = fair_entropy(draws, np.array(chances, dtype=float)).value
    assert found == pytest.approx(simulated.mean(), abs=4 * stats.sem(simulated) + 1e-9)


def test_fair_draws_from_a_vast_range_all_differ():
    found = fair_entropy(256, np.array([2.0**-128]), outcomes_each=2**128)
    assert found.value == pytest.approx(8)


def test_short_blocks_give_the_standards_worked_examples():
    first, second = (BitSequence(list(map(int, bits))) for bits in ("0011011101", "0100110101"))
    assert serial(first, 3) == pytest.approx((0.808792, 0.670320), abs=1e-6)
    assert approximate_entropy(second, 3) == pytest.approx((0.261961,), abs=1e-6)


@pytest.mark.parametrize(
    ("bits", "blocks"), [(128, (4, 1)), (255, (4, 1)), (256, (5, 2)), (2**16, (13, 10))]
)
def test_blocks_are_the_longest_that_the_standard_allows(bits, blocks):
    assert (serial_block(bits), entropy_block(bits)) == blocks


def test_enough_bits_get_the_default_blocks():
    bits = np.random.default_rng(2).integers(0, 2, 2**20)
    assert fitted_sp800_22(bits) == sp800_22(bits)
