"""The verdict turns exactly where alpha and the minimums say that it should."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Integers, OpenEnded, Options, Records, audit
from fairdraw.stats.data.notes import Caution
from fairdraw.stats.fields import worst_first

COIN = Options()
PAIR = Records({"first": COIN, "second": COIN})


def shuffled(yes, no, seed=1):
    return np.random.default_rng(seed).permutation(["yes"] * yes + ["no"] * no).tolist()


@pytest.mark.parametrize(("times", "verdict"), [(0.99, "no_bias_found"), (1.01, "biased")])
def test_a_coin_is_biased_once_its_binomial_test_rejects_at_half_of_alpha(times, verdict):
    pvalue = 2 * stats.binomtest(65, 100).pvalue
    result = audit(COIN, {"yes": 65, "no": 35}, alpha=times * pvalue)
    assert (result.verdict, result.pvalue) == (verdict, pytest.approx(pvalue))


def test_pearsons_test_convicts_no_sooner_than_the_g_test():
    counts = [22, 22, 22, 8, 8, 8, 8, 8, 7, 7]
    pearson, g = (stats.power_divergence(counts, lambda_=power).pvalue for power in (1, 0))
    assert pearson < g / 2
    result = audit(Options(list("abcdefghij")), dict(zip("abcdefghij", counts, strict=True)))
    assert result.pvalue == pytest.approx(4 * g)  # it shares half of alpha with the binomial test


def test_a_test_that_needs_a_fixed_size_cannot_convict_after_an_early_stop():
    draws = shuffled(66, 34)
    assert audit(COIN, draws).verdict == "biased"
    stopped = audit(COIN, draws, early_stop=True)
    assert (stopped.verdict, stopped.pvalue) == (
        "no_bias_found",
        stopped.tests["compression"].pvalue,
    )


@pytest.mark.parametrize(
    ("space", "enough", "short", "doubt"),
    [
        (COIN, {"yes": 50, "no": 50, None: 100}, {None: 101}, Caution.MOSTLY_UNUSABLE),
        (Options(list("abcd")), {"a": 7, "b": 4, "c": 4, "d": 5}, {"a": 6}, Caution.TOO_FEW_DRAWS),
        # A draw holds 0.469 bits, so 43 of them hold 20.2 and 42 hold 19.7.
        (Options(weights=(1, 9)), {"yes": 4, "no": 39}, {"no": 38}, Caution.TOO_FEW_BITS),
    ],
    ids=["half usable", "twenty draws", "twenty bits"],
)
def test_one_reply_short_of_a_minimum_is_inconclusive(space, enough, short, doubt):
    assert audit(space, enough).verdict == "no_bias_found"
    result = audit(space, enough | short)
    assert (result.verdict, result.doubt.kind) == ("inconclusive", doubt)


@pytest.mark.parametrize(("times", "verdict"), [(0.99, "no_bias_found"), (1.01, "biased")])
def test_the_fields_of_a_record_split_alpha_between_them(times, verdict):
    records = list(zip(shuffled(68, 32), shuffled(50, 50, seed=2), strict=True))
    pvalue = 2 * 2 * stats.binomtest(68, 100).pvalue
    result = audit(PAIR, records, alpha=times * pvalue)
    assert result.verdict == verdict
    assert (result.pvalue, result.alpha) == pytest.approx((pvalue, times * pvalue))


@pytest.mark.parametrize(("yes", "verdict"), [(250, "within"), (290, "undecided"), (350, "beyond")])
def test_a_record_is_as_near_to_its_target_as_its_worst_field(yes, verdict):
    records = list(zip(shuffled(250, 250), shuffled(yes, 500 - yes, seed=2), strict=True))
    assert audit(PAIR, records, tolerance=0.1).tolerance_verdict == verdict


def test_audits_sort_from_those_that_fail_to_those_that_pass():
    def coin(yes, no):
        return audit(COIN, {"yes": yes, "no": no}, tolerance=0.1)

    ordered = [coin(950, 50), coin(750, 250), coin(590, 410), coin(28, 22), coin(510, 490)]
    assert [each.tolerance_verdict[0] for each in ordered] == list("bbuuw")
    assert all(worst_first(worse) < worst_first(better) for worse, better in pairwise(ordered))


def test_a_distance_that_is_shown_sorts_before_a_larger_one_that_is_mostly_noise():
    rng = np.random.default_rng(0)
    hundred = Integers(1, 100)
    noisy = audit(hundred, [7] * 10 + hundred.sample(rng, 60))
    shown = audit(COIN, {"yes": 700, "no": 300})
    assert (noisy.verdict, noisy.distance > shown.distance) == (shown.verdict, True)
    assert worst_first(shown) < worst_first(noisy)


def test_free_answers_sort_from_the_least_varied():
    few, more = (audit(OpenEnded(), dict.fromkeys(names, 30)) for names in ("xy", "uvwxyz"))
    assert worst_first(few) < worst_first(more)


def test_a_printed_audit_shows_its_verdict_and_findings():
    printed = repr(audit(COIN, {"yes": 720, "no": 280}))
    assert "verdict='biased'" in printed
    assert "yes came up in 72% of 1,000 draws" in printed
