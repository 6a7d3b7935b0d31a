"""Draws to bits: exactly fair over every possible input, with little waste."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fairdraw.stats.nist import overall_verdict, sp800_22
from fairdraw.stats.numerics.bits import uniform_bits, weighted_bits

quick = settings(max_examples=25)


@pytest.fixture
def rng():
    return np.random.default_rng(8)


def assert_exactly_fair(chances):
    """Given their length, all outputs must be equally likely."""
    by_length = defaultdict(list)
    for output, chance in chances.items():
        by_length[len(output)].append(chance)
    for length, found in by_length.items():
        assert found == [found[0]] * 2**length


def verdict(bits):
    return overall_verdict(sp800_22(bits[:600_000]), len(bits[:600_000])).verdict


def plain_bits(word, size):
    """The word's place in its part, with range(size) split into powers of two, largest first."""
    while word >= (part := 1 << (size.bit_length() - 1)):
        word, size = word - part, size - part
    return [word >> place & 1 for place in reversed(range(size.bit_length() - 1))]


@quick
@given(st.lists(st.integers(1, 7), min_size=1, max_size=3), st.integers(1, 4))
def test_uniform_digits_give_exactly_fair_bits(radices, n):
    while math.prod(radices) ** n > 400:
        n -= 1
    inputs = product(product(*map(range, radices)), repeat=n)
    assert_exactly_fair(Counter(uniform_bits(np.array(rows), radices).tobytes() for rows in inputs))


@quick
@given(st.lists(st.integers(0, 70), min_size=1, max_size=4), st.integers(1, 70), st.randoms())
def test_powers_of_two_give_their_plain_bits_in_order(widths, n, random):
    rows = [[random.getrandbits(width) for width in widths] for _ in range(n)]
    text = "".join(f"{d:0{w}b}" for row in rows for d, w in zip(row, widths, strict=True) if w)
    digits = np.array(rows, object if max(widths) > 62 else np.int64)
    assert "".join(map(str, uniform_bits(digits, [2**width for width in widths]))) == text


@quick
@given(st.integers(2**32, 2**62) | st.integers(2**62 - 2, 2**130), st.data())
def test_wide_digits_give_their_place_in_a_power_of_two(radix, data):
    words = [0, radix - 1, *data.draw(st.lists(st.integers(0, radix - 1), max_size=5))]
    digits = np.array(words, object if radix > 2**62 else np.int64)[:, None]
    expected = [bit for word in words for bit in plain_bits(word, radix)]
    assert uniform_bits(digits, [radix]).tolist() == expected


@pytest.mark.parametrize("radices", [[3], [100], [70] * 12, list(range(52, 0, -1)), [10**12 + 1]])
def test_fair_digits_pass_the_battery_and_waste_little(rng, radices):
    digits = rng.integers(0, radices, (20_001, len(radices)))
    bits = uniform_bits(digits, radices)
    assert bits.dtype == np.uint8
    kept = 0.75 if math.prod(radices) <= 100 else 0.94  # small draws go into short words
    assert len(bits) > kept * len(digits) * math.log2(math.prod(radices))
    assert verdict(bits) == "no_bias_found"


def test_looping_digits_fail_the_battery(rng):
    digits = np.resize(rng.integers(0, 100, 397), (100_000, 1))
    assert verdict(uniform_bits(digits, [100])) == "biased"


@quick
@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(1, 8))
def test_weighted_codes_give_exactly_fair_bits(weights, n):
    size = len(weights)
    while size**n > 260:
        n -= 1
    chances = Counter()
    for codes in product(range(size), repeat=n):
        chance = math.prod(Fraction(weights[code], sum(weights)) for code in codes)
        chances[weighted_bits(np.array(codes), size).tobytes()] += chance
    assert_exactly_fair(chances)


def test_every_ordering_across_a_block_boundary_keeps_the_bits_fair():
    outputs = Counter()
    for i in range(66):
        for j in range(i):
            outputs[weighted_bits(np.isin(np.arange(66), [i, j]), 2).tobytes()] += 1
    assert_exactly_fair(outputs)


@pytest.mark.parametrize("weights", [[7, 3], [1, 2, 0, 5, 9], 1 / np.arange(1, 301)])
def test_independent_weighted_codes_pass_the_battery_and_waste_little(rng, weights):
    codes = rng.choice(len(weights), 100_001, p=np.divide(weights, sum(weights)))
    bits = weighted_bits(codes, len(weights))
    assert bits.dtype == np.uint8
    assert len(bits) > 0.88 * len(codes) * stats.entropy(weights, base=2)
    assert verdict(bits) == "no_bias_found"


def test_looping_weighted_codes_fail_the_battery(rng):
    assert verdict(weighted_bits(np.resize(rng.random(397) < 0.3, 700_000), 2)) == "biased"


def test_input_that_holds_no_randomness_gives_no_bits():
    assert uniform_bits(np.zeros((0, 2), int), [6, 6]).size == 0
    assert uniform_bits(np.zeros((9, 1), int), [1]).size == 0
    assert weighted_bits(np.zeros(0, int), 6).size == 0
    assert weighted_bits(np.full(200, 4), 6).size == 0


@pytest.mark.parametrize("value", [-1, 6, 0.5])
def test_values_outside_the_space_are_refused(value):
    with pytest.raises(ValueError, match=r"outside|integers"):
        uniform_bits([[0], [value]], [6])
    with pytest.raises(ValueError, match=r"outside|integers"):
        weighted_bits([0, value], 6)


def test_a_short_loop_and_a_favourite_still_show_in_the_bits(rng):
    loop = np.resize([0, 1, 1, 2, 0, 2], 240)
    favourite = np.where(rng.random(200) < 0.95, 246, rng.integers(0, 355, 200))
    assert verdict(uniform_bits(loop[:, None], [3])) == "biased"
    assert verdict(uniform_bits(favourite[:, None], [355])) == "biased"
