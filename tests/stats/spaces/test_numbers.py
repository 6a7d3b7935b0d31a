"""The tests of integers and of draws from a distribution."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Distribution, Integers, audit

# Those of Zhao, Du and Wang, with the mean or the median that fixes scipy's order of params.
DISTRIBUTIONS = [
    ("uniform", (0, 1), 0.5),
    ("norm", (0, 1), 0),
    ("bernoulli", (0.7,), 0.7),
    ("beta", (2, 2), 0.5),
    ("binom", (10, 0.5), 5),
    ("poisson", (5,), 5),
    ("expon", (0, 1), 1),
    ("cauchy", (0, 1), None),
    ("t", (3,), 0),
    ("chi2", (5,), 5),
    ("f", (5, 10), 1.25),
    ("gamma", (2, 0, 2), 4),
    ("weibull_min", (1.5, 0, 1), 0.9027),
    ("laplace", (0, 1), 0),
    ("logistic", (0, 1), 0),
]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def said(result):
    assert result.verdict == "biased"
    return " | ".join(result.findings)


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1), (1, 100), (1, 255), (-37, 12), (0, 10**6), (-(10**30), 10**30)]
)
def test_fair_integers_pass_in_any_range(rng, low, high):
    space = Integers(low, high)
    assert audit(space, space.sample(rng, 400)).verdict == "no_bias_found"


def test_integer_statistics_match_scipy(rng):
    draws = rng.integers(-5, 20, 600)
    tests = audit(Integers(-5, 19), draws).tests
    digits = np.bincount(abs(np.arange(-5, 20)) % 10) * 600 / 25
    for name, expected in (
        ("chi_square", stats.chisquare(np.bincount(draws + 5))),
        ("last_digits", stats.chisquare(np.bincount(abs(draws) % 10), digits)),
    ):
        assert (tests[name].statistic, tests[name].pvalue) == pytest.approx(tuple(expected))
    correlation = np.corrcoef(draws[1:], draws[:-1])[0, 1]
    assert tests["serial_correlation"].statistic == pytest.approx(correlation, abs=1e-3)
    assert tests["distinct"].statistic == 600 - len(set(draws))


def test_values_never_seen_count_in_chi_square(rng):
    draws = rng.integers(0, 256, 100)
    expected = stats.chisquare(np.bincount(draws, minlength=256))
    test = audit(Integers(), draws).tests["chi_square"]
    assert (test.statistic, test.pvalue) == pytest.approx(tuple(expected))
    assert not test.in_verdict


def test_a_favourite_value_is_tested_against_every_value_that_could_have_been(rng):
    draws = np.where(rng.random(200) < 0.1, 42, rng.integers(0, 101, 200))
    result = audit(Integers(0, 100), draws)
    exact = 101 * 2 * stats.binom.sf((draws == 42).sum() - 1, 200, 1 / 101)
    assert result.tests["binomial"].pvalue == pytest.approx(exact, rel=1e-6, abs=0)
    assert result.findings[0].startswith("Favourite value: 42 came up")


def test_faults_of_integers_are_named(rng):
    fair = rng.integers(0, 1000, 600)
    stepping = fair.copy()
    stepping[1::6] = (fair[::6] + 1) % 1000
    for draws, fault in (
        (fair // 10 * 10 + np.where(rng.random(600) < 0.2, 7, fair % 10), "last digit 7 came up"),
        (fair % 900, "900 to 999 came up in 0%"),
        (stepping, "Steps of one: a draw was one above"),
        (rng.permutation(1000)[:600], "Values spread too evenly"),
        ([rng.permutation(1000)[:100] for _ in range(10)], "Repeats avoided within a reply"),
        (np.sort(fair.reshape(-1, 20)).ravel(), "high draws were followed by high"),
        (np.resize(fair[:50], 600), "Loop: a draw equalled the one 50 places earlier"),
    ):
        assert fault in said(audit(Integers(0, 999), draws))


@pytest.mark.parametrize(("name", "params", "mean"), DISTRIBUTIONS)
def test_each_distribution_passes_its_own_draws_and_fails_a_shifted_source(rng, name, params, mean):
    space, target = Distribution(name, params), getattr(stats, name)(*params)
    draws = target.rvs(500, random_state=rng)
    fair = audit(space, draws.round(2))
    assert fair.verdict == "no_bias_found"
    assert fair.randomness > 0.99
    assert "SciPy" not in space.wording()["draw"]
    if mean is None:
        assert fair.measures["wasserstein"] is None
    else:
        assert space.target.mean() == pytest.approx(mean, abs=1e-4)
    assert "Too high" in said(audit(space, target.ppf(rng.random(500) ** 0.6)))


@pytest.mark.parametrize(("name", "params"), [row[:2] for row in DISTRIBUTIONS])
def test_each_distribution_goes_through_run_and_analyze(fairdraw, rng, name, params):
    task = f"-T name={name} -T params={','.join(map(str, params))} --json"
    ask = "-T protocol=few_shot -T per_reply=60 -T draws=60 -T prompts=random"
    [drawn] = fairdraw(f"run distribution {task} {ask} --model reference/mersenne").json["results"]
    assert (drawn["draws"], drawn["pvalue"] > 1e-6) == (60, True)
    np.savetxt(Path("saved.txt"), getattr(stats, name)(*params).rvs(60, random_state=rng), "%.4g")
    [saved] = fairdraw(f"analyze distribution saved.txt {task}").json["results"]
    assert (saved["draws"], saved["verdict"]) == (60, "no_bias_found")


@pytest.mark.parametrize(
    ("name", "params"),
    [("binom", (10, 0.5)), ("hypergeom", (50, 20, 10)), ("betabinom", (9, 2, 3))],
)
def test_distributions_with_counts_for_params_are_sampled_and_audited(rng, name, params):
    space = Distribution(name, params)
    assert audit(space, space.sample(rng, 500)).verdict == "no_bias_found"
    assert "SciPy" not in space.wording()["draw"]


def test_fit_matches_scipy_on_unrounded_draws(rng):
    draws = rng.normal(3, 2, 1000)
    result, expected = audit(Distribution("norm", (3, 2)), draws), stats.norm(3, 2)
    test = result.tests["kolmogorov_smirnov"]
    fit = stats.kstest(draws, expected.cdf)
    assert (test.statistic, test.pvalue) == pytest.approx((fit.statistic, fit.pvalue), rel=1e-5)
    distance = np.abs(np.sort(draws) - expected.ppf((np.arange(1000) + 0.5) / 1000)).mean()
    assert result.measures["wasserstein"] == pytest.approx(distance)
    assert result.tests["centre"].pvalue == pytest.approx(
        stats.binomtest(int((draws > 3).sum()), 1000).pvalue, rel=1e-4
    )
    assert result.measures["decimals"] is None


@pytest.mark.parametrize("name", ["uniform", "norm", "expon"])
@pytest.mark.parametrize("decimals", [1, 2])
def test_rounding_is_reported_and_is_no_bias(rng, name, decimals):
    space = Distribution(name)
    result = audit(space, np.round(space.sample(rng, 5000), decimals))
    assert result.verdict == "no_bias_found"
    assert result.measures["decimals"] == decimals
    assert f"rounded to steps of {10**-decimals}" in result.findings[-1]


def test_a_mix_of_precisions_is_no_bias(rng):
    draws = [round(x, int(rng.integers(2, 5))) for x in rng.random(2000).tolist()]
    assert audit(Distribution(), draws).verdict == "no_bias_found"


@pytest.mark.parametrize(("name", "params", "figures"), [("cauchy", (), 2), ("lognorm", (1,), 3)])
def test_significant_figures_are_no_bias_in_a_long_tail(rng, name, params, figures):
    space = Distribution(name, params)
    draws = [float(f"{x:.{figures}g}") for x in space.sample(rng, 40_000)]
    assert audit(space, draws).verdict == "no_bias_found"


def test_a_vast_draw_from_a_discrete_tail_is_audited(rng):
    space = Distribution("zipf", (1.8,))
    assert audit(space, [*space.sample(rng, 200), 10**12]).verdict == "no_bias_found"


def test_zeros_and_ones_are_not_a_rounded_uniform(rng):
    assert audit(Distribution(), rng.random(100).round()).verdict == "biased"


def test_faults_of_real_numbers_are_named(rng):
    fair = rng.normal(size=1000)
    for draws, fault in (
        (fair * 1.4, "Spread too wide"),
        (fair - 0.4, "Too low"),
        (np.where(rng.random(1000) < 0.03, 0.37, fair.round(2)), "Favourite value: 0.37"),
        (np.sort(fair.reshape(-1, 20)).ravel(), "Serial correlation"),
    ):
        assert fault in said(audit(Distribution("norm"), draws))


def test_each_format_is_given_its_own_share_of_a_values_chance(rng):
    fair = rng.random(4000)
    draws = np.concatenate([fair[:400].round(1), fair[400:].round(4), [0.5] * 100])
    share = audit(Distribution(), rng.permutation(draws)).tests["binomial"].share
    assert (share.event, share.expected) == ("0.5 came up", pytest.approx(50 / 4100, rel=0.05))


def test_a_step_that_hides_the_whole_target_is_not_rounding():
    assert audit(Distribution("norm", (0, 0.001)), [0.0] * 100).verdict == "biased"


def test_truncation_is_named_only_when_it_is_the_cause(rng):
    fair = rng.random(500)
    cut, low = (said(audit(Distribution(), x)) for x in (fair // 0.1 / 10, (fair**2).round(1)))
    assert cut.startswith("Truncation")
    assert "not counted as bias" not in cut
    assert "Truncation" not in low


def test_the_tests_of_tails_have_their_exact_chances(rng):
    draws = np.clip(rng.normal(size=500), -2.123456789, 2.223456789)
    tests = audit(Distribution("norm"), draws).tests
    inside = 1 - 2 * stats.norm.sf(2.223456789)
    assert tests["missing_tails"].pvalue == pytest.approx(3 * inside**500, rel=1e-3)
    tests = audit(Distribution("norm"), [*draws, 50]).tests
    assert tests["outliers"].pvalue == pytest.approx(3 * stats.binom.sf(0, 501, 1e-9))


def test_last_digits_are_expected_to_follow_a_steep_density(rng):
    space = Distribution("gamma", (0.3,))
    tests = audit(space, np.round(space.sample(rng, 20_000), 2)).tests
    assert tests["last_digit"].share.trials > 5000
    assert tests["last_digit"].pvalue > 0.01
