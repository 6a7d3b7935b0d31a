"""Each fast kernel against the slow, plain definition, at lengths that aren't multiples of 8."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats.nist import sp800_22, spectral
from fairdraw.stats.nist.complexity import berlekamp_massey, complexity_counts
from fairdraw.stats.nist.rank import rank_counts
from fairdraw.stats.nist.sequence import BitSequence
from fairdraw.stats.nist.templates import TEMPLATES
from fairdraw.stats.nist.walks import stray_pvalue


def flips(n, p=0.5):
    return (np.random.default_rng(n).random(n) < p).astype(np.uint8)


def as_text(bits):
    return (bits + ord("0")).tobytes().decode()


def plain_complexity(bits):
    current, earlier, length, last, window = 1, 1, 0, -1, 0
    for step, bit in enumerate(bits.tolist()):
        window = window << 1 | bit
        if (current & window).bit_count() % 2:
            current, before = current ^ earlier << (step - last), current
            if 2 * length <= step:
                earlier, length, last = before, step + 1 - length, step
    return length


def plain_rank(matrix):
    basis = []
    for row in (int(as_text(row), 2) for row in matrix):
        for vector in basis:
            row = min(row, row ^ vector)
        basis += [row] if row else []
    return len(basis)


@pytest.mark.parametrize("p", [0.5, 0.01, 0.99])
def test_linear_complexity_is_that_of_plain_berlekamp_massey(p):
    blocks = flips(70 * 501, p).reshape(70, 501)
    assert berlekamp_massey(blocks).tolist() == [plain_complexity(block) for block in blocks]


def test_all_13_bit_blocks_have_the_known_counts_of_each_complexity():
    blocks = (np.arange(2**13)[:, None] >> np.arange(13) & 1).astype(np.uint8)
    expected = [1] + [2 ** min(2 * length - 1, 2 * (13 - length)) for length in range(1, 14)]
    assert np.bincount(berlekamp_massey(blocks)).tolist() == expected


def test_every_block_is_counted_when_there_are_several_batches():
    bits = flips(10 * 9001 + 3)
    found = [plain_complexity(bits[start : start + 10]) for start in range(0, 90_010, 10)]
    assert complexity_counts(bits, 10).tolist() == np.bincount(np.clip(found, 2, 8))[2:].tolist()


@pytest.mark.parametrize("p", [0.5, 0.1, 0])
def test_ranks_are_those_of_plain_elimination(p):
    bits = flips(60 * 1024 + 13, p)
    ranks = Counter(max(plain_rank(matrix), 30) for matrix in bits[:-13].reshape(-1, 32, 32))
    assert rank_counts(bits).tolist() == [ranks[32], ranks[31], ranks[30]]


@pytest.mark.parametrize("n", [2, 3, 6, 1001, 1009, 2018, 3027, 4096, 250_005, 999_999])
def test_the_split_transform_counts_the_same_bins_as_a_whole_one(n):
    bits = flips(n)
    moduli = np.abs(np.fft.fft(2.0 * bits - 1))[: n // 2]
    for threshold in math.sqrt(0.7 * n), math.sqrt(2.99 * n):
        assert spectral.count_low_bins(bits, threshold) == (moduli < threshold).sum()


def test_a_prime_length_too_long_to_transform_says_so(monkeypatch):
    monkeypatch.setattr(spectral, "_LONGEST_TRANSFORM", 1000)
    assert "prime" in sp800_22(flips(1009))["dft"].reason
    assert sp800_22(flips(1008))["dft"].pvalues


@pytest.mark.parametrize("n", range(200, 208))
@pytest.mark.parametrize("width", [3, 16])
def test_cyclic_windows_are_those_of_the_text(n, width):
    ring = as_text(flips(n)) * 2
    expected = np.bincount([int(ring[i : i + width], 2) for i in range(n)], minlength=2**width)
    assert np.array_equal(BitSequence(flips(n)).cyclic_counts(width), expected)


def test_windows_of_a_long_sequence_are_all_counted():
    bits = flips(2_200_003)
    expected = np.bincount(2 * bits + np.roll(bits, -1))
    assert np.array_equal(BitSequence(bits).cyclic_counts(2), expected)


@pytest.mark.parametrize("p", [0.5, 0.52])
def test_template_pvalues_are_those_of_the_skipping_scan(p):
    bits = flips(30_013, p)
    text, length = as_text(bits), 30_013 // 8
    mean, variance = (length - 8) / 512, length * (1 / 512 - 17 / 512**2)
    expected = []
    for template in TEMPLATES:
        counts = [text.count(f"{template:09b}", i * length, (i + 1) * length) for i in range(8)]
        expected.append(stats.chi2.sf(sum((c - mean) ** 2 for c in counts) / variance, 8))
    assert sp800_22(bits)["non_overlapping_template"].pvalues == pytest.approx(expected)


@pytest.mark.parametrize(
    ("n", "block", "shortest", "probabilities"),
    [
        (6271, 8, 1, np.array([55, 94, 59, 48]) / 256),
        (6273, 128, 4, [0.11740358, 0.24295596, 0.24936348, 0.17517706, 0.10270107, 0.11239885]),
        (750_001, 10_000, 10, [0.0882, 0.2092, 0.2483, 0.1933, 0.1208, 0.0675, 0.0727]),
    ],
)
def test_longest_runs_are_those_of_the_text(n, block, shortest, probabilities):
    text = as_text(flips(n))
    blocks = [text[i : i + block] for i in range(0, n - block + 1, block)]
    longest = np.array([max(map(len, part.split("0"))) for part in blocks])
    counts = np.bincount(np.clip(longest - shortest, 0, len(probabilities) - 1))
    expected = stats.chisquare(counts, len(blocks) * np.array(probabilities)).pvalue
    assert sp800_22(flips(n))["longest_run"].pvalues == pytest.approx([expected], abs=1e-6)


@pytest.mark.parametrize(
    ("n", "length", "mean", "variance"),
    [(400_003, 6, 5.2177052, 2.954), (4_687_500, 9, 8.1764248, 3.311)],
)
def test_universal_is_that_of_the_plain_table(n, length, mean, variance):
    text, start = as_text(flips(n)), 10 * 2**length
    last, total, count = {}, 0, n // length - start
    for i in range(1, n // length + 1):
        word = text[(i - 1) * length : i * length]
        total += math.log2(i - last.get(word, 0)) if i > start else 0
        last[word] = i
    c = 0.7 - 0.8 / length + (4 + 32 / length) * count ** (-3 / length) / 15
    expected = 2 * stats.norm.sf(abs(total / count - mean) / (c * math.sqrt(variance / count)))
    assert sp800_22(flips(n))["universal"].pvalues == pytest.approx([expected], abs=1e-6)


@pytest.mark.parametrize("n", [101, 2003])
@pytest.mark.parametrize("z", [1, 2, 13, 34, 60, 101])
def test_cumulative_sums_follow_the_reference_codes_loops(n, z):
    def term(first, low, high):
        k = 4 * np.arange(int(first / 4), int((n // z - 1) / 4) + 1)
        cdf = stats.norm(scale=math.sqrt(n) / z).cdf
        return (cdf(k + high) - cdf(k + low)).sum()

    expected = 1 - term(-(n // z) + 1, -1, 1) + term(-(n // z) - 3, 1, 3)
    assert stray_pvalue(z, n) == pytest.approx(expected, abs=1e-12)
