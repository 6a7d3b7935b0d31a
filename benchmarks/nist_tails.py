"""Measure how often fair bits give a small p-value, as a multiple of how often they should.

    python benchmarks/nist_tails.py          # all of it
    python benchmarks/nist_tails.py short    # only an audit's tests of 100 to 1,000 bits

A test may feed the verdict only at lengths where that multiple stays within the margin that
`verdict_pvalues` applies. Tails are exact where the law is known, drawn from the law of the
class counts where a test has classes, and otherwise simulated from bits.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import special, stats

from fairdraw.stats.nist import fitted_sp800_22, overall_verdict, sp800_22
from fairdraw.stats.nist.battery import SIGNIFICANCE
from fairdraw.stats.nist.complexity import COMPLEXITY_PROBABILITIES
from fairdraw.stats.nist.patterns import approximate_entropy, serial
from fairdraw.stats.nist.rank import RANK_PROBABILITIES
from fairdraw.stats.nist.runs import LONG_BLOCKS, MEDIUM_BLOCKS
from fairdraw.stats.nist.sequence import BitSequence
from fairdraw.stats.nist.spectral import dft
from fairdraw.stats.nist.templates import non_overlapping_template
from fairdraw.stats.nist.verdict import MARGIN, TRUSTED_LENGTHS
from fairdraw.stats.nist.walks import stray_pvalue

LEVELS = np.array([1e-2, 1e-3, 1e-4, 1e-5])
LEAST_EXPECTED_HITS = 10
SHORT_LENGTHS = (100, 128, 194, 256, 512, 1000)  # at a power of two, the blocks grow
RNG = np.random.default_rng(80022)


def multiples(pvalues: np.ndarray, chances: np.ndarray) -> np.ndarray:
    return np.array([chances[pvalues <= level].sum() for level in LEVELS]) / LEVELS


def sampled_multiples(pvalues: np.ndarray) -> np.ndarray:
    found = multiples(pvalues, np.full(len(pvalues), 1 / len(pvalues)))
    return np.where(LEVELS * len(pvalues) >= LEAST_EXPECTED_HITS, found, np.nan)


def worst(tail: Callable[[int], np.ndarray], lengths: Iterable[int]) -> np.ndarray:
    return np.max([tail(n) for n in lengths], axis=0)


def exact_frequency(n: int) -> np.ndarray:
    ones = np.arange(n + 1)
    return multiples(
        special.erfc(abs(2 * ones - n) / np.sqrt(2 * n)), stats.binom.pmf(ones, n, 0.5)
    )


def exact_block_frequency(n: int) -> np.ndarray:
    ones = np.arange(129)
    block = np.bincount((ones - 64) ** 2, stats.binom.pmf(ones, 128, 0.5))
    total = block
    for _ in range(n // 128 - 1):
        total = np.convolve(total, block)
    return multiples(stats.chi2.sf(np.arange(len(total)) / 32, n // 128), total)


def exact_runs(n: int) -> np.ndarray:
    """Sequences that fail the pre-test are left out, as the verdict leaves them."""
    ones = np.array([k for k in range(n + 1) if abs(k / n - 0.5) < 2 / math.sqrt(n)])[:, None]
    runs = np.arange(2, n + 1)
    ways = sum(
        special.comb(k - 1, runs // 2 - 1) * special.comb(n - k - 1, (runs + 1) // 2 - 1)
        for k in (ones, n - ones)
    )
    rate = 2 * ones / n * (1 - ones / n)
    return multiples(special.erfc(abs(runs - n * rate) / (rate * np.sqrt(2 * n))), ways / 2.0**n)


def exact_cumulative_sums(n: int) -> np.ndarray:
    """The chance of straying at least each distance, by the reflection principle."""
    distances = np.arange(1, int(6 * math.sqrt(n)))
    ends = 2 * np.arange(n + 1) - n
    chances = stats.binom.pmf(np.arange(n + 1), n, 0.5)
    stay = [
        chances @ np.select([(ends + z) % (2 * z) == 0, (ends + z) % (4 * z) < 2 * z], [0, 1], -1)
        for z in distances
    ]
    pvalues = np.array([stray_pvalue(z, n) for z in distances])
    return multiples(pvalues, np.diff([*stay, 1]))


def true_long_block_probabilities() -> np.ndarray:
    """The standard's table for 10,000-bit blocks is off in the third place."""
    at_most = []
    for longest in range(10, 16):
        step = np.eye(longest + 1, k=1) / 2  # The state is the length of the current run.
        step[:, 0] = 0.5
        at_most.append(np.linalg.matrix_power(step, 10_000)[0].sum())
    return np.diff([0, *at_most, 1])


def from_classes(blocks: int, assumed: Iterable[float], true: Iterable[float]) -> np.ndarray:
    expected = blocks * np.array(assumed)
    batches = (RNG.multinomial(blocks, true, 250_000) for _ in range(16))
    statistics = np.concatenate([((b - expected) ** 2 / expected).sum(axis=1) for b in batches])
    limits = stats.chi2.isf(LEVELS, len(expected) - 1)
    return np.array([(statistics >= limit).mean() for limit in limits]) / LEVELS


def fair_bits(n: int) -> np.ndarray:
    return np.unpackbits(RNG.integers(0, 256, -(-n // 8), np.uint8), count=n)


def from_bits(test: Callable[[BitSequence], tuple[float, ...]], n: int, runs: int) -> np.ndarray:
    pvalues = np.array([test(BitSequence(fair_bits(n))) for _ in range(runs)])
    return sampled_multiples(pvalues.min(axis=1) * pvalues.shape[1])


def tails() -> Iterator[tuple[str, int, int, np.ndarray]]:
    """Each test's name, the first and last length tried, and its worst multiples."""
    yield "frequency", 100, 2000, worst(exact_frequency, range(100, 2001))
    yield "block_frequency", 128, 2048, worst(exact_block_frequency, range(128, 2049, 128))
    yield "cumulative_sums", 100, 400, worst(exact_cumulative_sums, range(100, 401))
    yield "runs", 100, 400, worst(exact_runs, range(100, 401))
    medium, long = MEDIUM_BLOCKS.probabilities, LONG_BLOCKS.probabilities
    for n in 6272, 2**15:
        yield "longest_run", n, n, from_classes(n // 128, medium, medium)
    for n in 750_000, 1_000_000, 100_000_000:
        yield "longest_run", n, n, from_classes(n // 10_000, long, true_long_block_probabilities())
    for n in 38_912, 2**18:
        yield "rank", n, n, from_classes(n // 1024, RANK_PROBABILITIES, RANK_PROBABILITIES)
    true = [1 / 96, 1 / 32, 1 / 8, 1 / 2, 1 / 4, 1 / 16, 1 / 48]
    for n in 1_000_000, 100_000_000:
        yield "linear_complexity", n, n, from_classes(n // 500, COMPLEXITY_PROBABILITIES, true)
    for test, n, runs in [
        (approximate_entropy, 2**16, 10_000),
        (approximate_entropy, 2**18, 10_000),
        (serial, 2**19, 10_000),
        (dft, 10_000, 20_000),
        (non_overlapping_template, 20_544, 3_000),
    ]:
        yield test.__name__, n, n, from_bits(test, n, runs)


def short_sequences(rng: np.random.Generator, runs: int = 10_000) -> bool:
    """Print how often fair bits fail each test as an audit runs it. True if any fails too often.

    A count of passes is honest only if a test that is counted fails about 1 fair sequence in 100.
    """
    missed = False
    for n in SHORT_LENGTHS:
        batteries = [fitted_sp800_22(rng.integers(0, 2, n)) for _ in range(runs)]
        names = [name for name, result in batteries[0].items() if result.pvalues]
        failed = np.array([[results[name].failed for name in names] for results in batteries])
        biased = sum(overall_verdict(results, n).verdict == "biased" for results in batteries)
        print(f"{runs:,} fair sequences of {n:,} bits")
        for name, rate in zip(names, failed.mean(axis=0), strict=True):
            print(f"  {name:26}{rate:7.2%} fail")
        print(f"  {'any test':26}{failed.any(axis=1).mean():7.2%} fail")
        print(f"  {'the verdict':26}{biased / runs:7.2%} biased")
        missed |= bool(failed.mean(axis=0).max() > MARGIN * SIGNIFICANCE)
        missed |= biased > stats.binom.isf(0.01, runs, 0.01)
    return missed


def main() -> int:
    missed = short_sequences(np.random.default_rng(200))
    if sys.argv[1:] == ["short"]:
        print("MISSED" if missed else "met")
        return int(missed)
    print(f"{'test':26}{'bits':>14}{'trusted':>9}", *(f"{level:7.0e}" for level in LEVELS))
    for name, first, last, found in tails():
        least, most = TRUSTED_LENGTHS.get(name, (math.inf, 0))
        trusted = least <= first and last <= most
        miss = trusted and np.nanmax(found) > MARGIN
        missed |= miss
        span = f"{first:,}" if first == last else f"{first:,}-{last:,}"
        cells = ("      -" if np.isnan(x) else f"{x:7.2f}" for x in found)
        print(f"{name:26}{span:>14}{'yes' if trusted else 'no':>9}", *cells, "MISSED" * int(miss))
    for n, runs in (100, 10_000), (1_000, 10_000), (2**15, 2_000), (1_000_000, 1_000):
        verdicts = [overall_verdict(sp800_22(fair_bits(n)), n).verdict for _ in range(runs)]
        biased, unsure = verdicts.count("biased"), verdicts.count("inconclusive")
        missed |= biased > stats.binom.isf(0.01, runs, 0.01)
        print(f"{runs:,} fair sequences of {n:,} bits: {biased} biased, {unsure} inconclusive")
    print("MISSED" if missed else "met")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
