"""The verdict on fair and flawed sources, and the second-level checks."""

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats.nist import NistResult, overall_verdict, second_level, sp800_22, verdict_pvalues

SHORT_TESTS = {"frequency", "block_frequency", "cumulative_sums", "runs"}


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def judge(bits):
    return overall_verdict(sp800_22(bits), len(bits))


def test_fair_bits_are_convicted_no_more_often_than_alpha(rng):
    verdicts = [judge(bits).verdict for bits in rng.integers(0, 2, (1000, 1001))]
    assert verdicts.count("biased") <= 10
    assert "inconclusive" not in verdicts


def test_a_million_fair_bits_pass_despite_some_small_pvalues():
    results = sp800_22(np.random.default_rng(1).integers(0, 2, 1_000_000))
    assert min(p for result in results.values() for p in result.pvalues or ()) < 0.01
    verdict = overall_verdict(results, 1_000_000)
    assert verdict.verdict == "no_bias_found"
    assert "0.21 points" in verdict.reason


def shift_register(rng):
    bits = rng.integers(0, 2, 1_000_000)
    for i in range(127, len(bits), 63):
        size = min(63, len(bits) - i)
        bits[i : i + size] = bits[i - 127 :][:size] ^ bits[i - 63 :][:size]
    return bits


@pytest.mark.parametrize(
    ("source", "test"),
    [
        (lambda rng: np.zeros(100), "frequency"),
        (lambda rng: rng.random(10_000) < 0.53, "frequency"),
        (lambda rng: np.cumsum(rng.random(1000) < 0.62) % 2, "runs"),
        (lambda rng: np.resize(rng.integers(0, 2, 200_000), 600_000), "serial"),
        (shift_register, "linear_complexity"),
    ],
)
def test_a_flawed_source_is_convicted_by_the_test_meant_for_it(rng, source, test):
    verdict = judge(source(rng))
    assert verdict.verdict == "biased"
    assert test in verdict.reason


@pytest.mark.parametrize("n", [0, 1, 99, 100, 999])
def test_tiny_input_is_never_a_pass(rng, n):
    assert judge(rng.integers(0, 2, n)).verdict == "inconclusive"


def test_a_gross_failure_of_an_untrusted_test_withholds_the_pass():
    verdict = judge(np.resize([0, 0, 1, 1], 2000))
    assert verdict.verdict == "inconclusive"
    assert "dft" in verdict.reason


@pytest.mark.parametrize(
    ("n", "names"),
    [
        (99, set()),
        (30_000, SHORT_TESTS),
        (100_000, SHORT_TESTS | {"longest_run"}),
        (1_000_000, SHORT_TESTS | {"rank", "approximate_entropy", "serial", "linear_complexity"}),
    ],
)
def test_only_tests_with_sound_tails_feed_the_verdict(rng, n, names):
    assert verdict_pvalues(sp800_22(rng.integers(0, 2, n)), n).keys() == names


def test_several_pvalues_are_corrected_within_their_test(rng):
    results = sp800_22(rng.integers(0, 2, 200))
    results["cumulative_sums"] = NistResult((0.3, 0.001), None)
    assert verdict_pvalues(results, 200)["cumulative_sums"] == pytest.approx(2 * 2 * 0.001)


@pytest.mark.parametrize("n", [100, 144, 1001])
def test_the_decreed_zero_of_the_runs_test_never_reaches_the_verdict(rng, n):
    for ones in range(n // 2, n // 2 + int(2.4 * n**0.5)):
        pvalues = verdict_pvalues(sp800_22(rng.permutation(n) < ones), n)
        assert pvalues["runs"] > 1e-5


def check(pvalues):
    results = [{"runs": NistResult(None if p is None else (p,), None)} for p in pvalues]
    return second_level(results)["runs"]


@pytest.mark.parametrize(("passing", "ok"), [(980, False), (981, True), (999, True), (1000, False)])
def test_the_share_passing_must_lie_within_three_standard_errors(passing, ok):
    (found,) = check([0.01] * passing + [0.009] * (1000 - passing))
    assert (found.passed, found.share_ok) == (passing, ok)


@pytest.mark.parametrize(("power", "ok"), [(1, True), (2, False)])
def test_uniformity_is_pearsons_test_over_ten_bins(rng, power, ok):
    pvalues = [*rng.random(204) ** power, 1.0]
    (found,) = check(pvalues)
    expected = stats.chisquare(np.histogram(pvalues, 10, (0, 1))[0]).pvalue
    assert found.uniformity == pytest.approx(expected)
    assert found.uniformity_ok is ok


def test_second_level_checks_skip_sequences_where_the_test_did_not_run():
    (found,) = check([0.5] * 54 + [None] * 10)
    assert (found.sequences, found.uniformity, found.uniformity_ok) == (54, None, None)
    assert check([None, None]) == ()
