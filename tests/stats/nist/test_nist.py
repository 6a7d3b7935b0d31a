"""The battery against NIST's reference p-values, and on input that it can't test."""

import math

import numpy as np
import pytest

from fairdraw.stats.nist import sp800_22

MILLION = 1_000_000

# What sts-2.1.2 gives for a million bits. For the templates: the first, the 74th, the last, and
# the mean of all 148.
REFERENCE = {
    "e": {
        "frequency": [0.9537486],
        "block_frequency": [0.2110715],
        "cumulative_sums": [0.6698865, 0.7242653],
        "runs": [0.5619169],
        "longest_run": [0.7189453],
        "rank": [0.3061558],
        "dft": [0.8471867],
        "overlapping_template": [0.1104337],
        "universal": [0.2825679],
        "approximate_entropy": [0.7000734],
        "random_excursions": [
            0.5733057, 0.197996, 0.164011, 0.0077787, 0.7868679, 0.4409117, 0.797854, 0.7781858,
        ],
        "random_excursions_variant": [
            0.8589457, 0.794755, 0.5762486, 0.4934169, 0.6338727, 0.9172831, 0.9347078, 0.816012,
            0.826009, 0.1378606, 0.2006419, 0.4412536, 0.9392906, 0.5056827, 0.4459347, 0.5122069,
            0.5386347, 0.5939304,
        ],
        "serial": [0.7661816, 0.4629213],
        "linear_complexity": [0.8263348],
        "non_overlapping_template": [0.0787901, 0.2278705, 0.2278705, 0.4534937],
    },
    "sqrt2": {
        "frequency": [0.8118811],
        "block_frequency": [0.833222],
        "cumulative_sums": [0.8790085, 0.9572064],
        "runs": [0.3134272],
        "longest_run": [0.0121166],
        "rank": [0.8238102],
        "dft": [0.5819094],
        "overlapping_template": [0.7919815],
        "universal": [0.130805],
        "approximate_entropy": [0.8847401],
        "random_excursions": [
            0.6506673, 0.5250845, 0.4628311, 0.5794485, 0.2162351, 0.2788668, 0.6490176, 0.4292178,
        ],
        "random_excursions_variant": [
            0.0655902, 0.0694054, 0.1000898, 0.1760708, 0.4679588, 0.9866902, 0.6688924, 0.7727344,
            0.5661183, 0.0596777, 0.1160869, 0.3301715, 0.4428571, 0.4127968, 0.8661392, 0.5033726,
            0.440628, 0.3977347,
        ],
        "serial": [0.8619246, 0.6292248],
        "linear_complexity": [0.3171268],
        "non_overlapping_template": [0.5694612, 0.1425449, 0.1425449, 0.5238361],
    },
}  # fmt: skip

LEAST_BITS = {
    "frequency": 100,
    "runs": 100,
    "cumulative_sums": 100,
    "block_frequency": 128,
    "longest_run": 128,
    "dft": 1_000,
    "non_overlapping_template": 20_544,
    "rank": 38_912,
    "approximate_entropy": 65_536,
    "universal": 387_840,
    "serial": 524_288,
    "overlapping_template": MILLION,
    "linear_complexity": MILLION,
    "random_excursions": MILLION,
    "random_excursions_variant": MILLION,
}


def series(a, b):
    """The sum of a!/k! for a < k <= b, as a numerator and a denominator."""
    if b - a == 1:
        return 1, b
    (p, q), (r, s) = series(a, (a + b) // 2), series((a + b) // 2, b)
    return p * s + r, q * s


def digits(number):
    return np.frombuffer(bin(number)[2:].encode(), np.uint8) - ord("0")


@pytest.fixture(scope="module")
def constants():
    p, q = series(0, 69_000)
    return {
        "e": digits(((p + q) << (MILLION - 2)) // q),
        "sqrt2": digits(math.isqrt(2 << 2 * (MILLION - 1))),
    }


@pytest.mark.parametrize("constant", REFERENCE)
def test_matches_the_reference_code_on_a_constant(constants, constant):
    found = {name: result.pvalues for name, result in sp800_22(constants[constant]).items()}
    assert sum(map(len, found.values())) == 188
    templates = np.array(found["non_overlapping_template"])
    found["non_overlapping_template"] = [*templates[[0, 73, -1]], templates.mean()]
    assert found.keys() == REFERENCE[constant].keys()
    for name, expected in REFERENCE[constant].items():
        assert found[name] == pytest.approx(expected, abs=2e-7), name


def test_matches_the_standards_examples_on_100_bits_of_pi():
    results = sp800_22(digits(0xC90FDAA22168C234C4C6628B8))
    assert results["frequency"].pvalues == pytest.approx([0.109599], abs=1e-6)
    assert results["runs"].pvalues == pytest.approx([0.500798], abs=1e-6)
    assert results["cumulative_sums"].pvalues == pytest.approx([0.219194, 0.114866], abs=1e-6)


@pytest.mark.parametrize("least", sorted(set(LEAST_BITS.values())))
def test_a_test_starts_at_its_least_length_and_says_so_below(constants, least):
    below, at = (sp800_22(constants["e"][:n]) for n in (least - 1, least))
    for name in (name for name, bits in LEAST_BITS.items() if bits == least):
        assert below[name].pvalues is None
        assert f"needs {least:,} bits" in below[name].reason
        assert at[name].pvalues
        assert at[name].reason is None


@pytest.mark.parametrize("bits", [[], [1], [0, 1] * 49])
def test_empty_and_tiny_input_gets_reasons_and_no_pvalues(bits):
    results = sp800_22(bits)
    assert len(results) == 15
    assert all(result.pvalues is None and result.reason for result in results.values())


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # other tests' sockets
@pytest.mark.parametrize("pattern", [[0], [1], [0, 1]])
@pytest.mark.parametrize("n", [100, 1001, MILLION])
def test_constant_and_alternating_input_gets_pvalues_in_range(pattern, n):
    results = sp800_22(np.tile(pattern, n)[:n])
    assert all(0 <= p <= 1 for result in results.values() for p in result.pvalues or ())
    assert results["runs"].pvalues[0] < 1e-20


def test_excursions_with_too_few_cycles_are_not_applicable():
    results = sp800_22(np.ones(MILLION))
    for name in "random_excursions", "random_excursions_variant":
        assert results[name].pvalues is None
        assert "500 cycles" in results[name].reason


@pytest.mark.parametrize(
    "bits", [[0, 1, 2], [-1, 1], [0.5], [256], [math.nan], "0101", b"01", [[0, 1]], None, [None], 1]
)
def test_anything_but_a_row_of_bits_is_refused(bits):
    with pytest.raises(ValueError, match="bits must be"):
        sp800_22(bits)


def test_the_container_makes_no_difference(constants):
    bits = constants["e"][:2001]
    expected = sp800_22(bits)
    for same in bits.tolist(), bits.astype(bool), bits.astype(float), np.repeat(bits, 2)[::2]:
        assert sp800_22(same) == expected
