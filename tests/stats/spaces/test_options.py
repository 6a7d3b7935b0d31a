"""The tests of a choice among options: frequency, order, recency and many-draw replies."""

import math
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Options, audit
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.tests.evenness import too_even
from fairdraw.stats.tests.order import longest_run, markov, runs

COIN = Options()
TRADES = Options(("buy", "sell", "hold"), (2, 3, 5))


def flips(count, switch=0.5, seed=1):
    sides = (np.random.default_rng(seed).random(count) < switch).cumsum() % 2
    return [COIN.options[side] for side in sides]


def transitions(replies):
    return audit(COIN, replies).measures["transitions"]["counts"]


@pytest.mark.parametrize(
    ("yes", "no", "statistic", "pvalue"),
    [
        (32, 68, 12.96, 3.18e-4),
        (43, 57, 1.96, 0.162),
        (99, 1, 96.04, 1.13e-22),
        (534, 466, 4.624, 0.0315),
        (527, 473, 2.916, 0.0877),
        (523, 477, 2.116, 0.146),
    ],
)
def test_chi_square_gives_vidler_and_walshs_figures(yes, no, statistic, pvalue):
    tests = audit(COIN, ["yes"] * yes + ["no"] * no).tests
    assert tests["chi_square"].statistic == pytest.approx(statistic)
    assert tests["chi_square"].pvalue == pytest.approx(pvalue, rel=5e-3, abs=0)
    assert not tests["chi_square"].in_verdict
    exact = stats.binomtest(yes, yes + no).pvalue
    assert tests["binomial"].pvalue == pytest.approx(exact, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("again", "yes", "statistic", "pvalue"), [(9, 32, 0.4, 0.54), (20, 42, 0.8, 0.37)]
)
def test_markov_on_the_papers_counts_rejects_nothing(again, yes, statistic, pvalue):
    draws = ["yes"] * again + ["yes", "no"] * (yes - again)
    test = audit(COIN, ["no"] * (100 - len(draws)) + draws).tests["markov"]
    assert (round(test.statistic, 1), round(test.pvalue, 2)) == (statistic, pvalue)


def test_a_constant_sequence_is_no_evidence_of_dependence():
    result = audit(COIN, ["yes"] * 100)
    for name in "markov", "runs":
        assert result.tests[name].pvalue is None
        assert "vary too little" in result.tests[name].reason
    assert len(result.findings) == 1


@pytest.mark.parametrize(("name", "order"), [("markov", 1), ("markov_2", 2), ("markov_3", 3)])
@pytest.mark.parametrize("switch", [0.5, 0.7])
def test_markov_is_scipys_test_on_the_transition_table(name, order, switch):
    draws = flips(1000, switch)
    seen = Counter((tuple(draws[i - order : i]), draws[i]) for i in range(order, len(draws)))
    table = [[seen[past, side] for side in COIN.options] for past in {past for past, _ in seen}]
    expected, test = stats.chi2_contingency(table, correction=False), audit(COIN, draws).tests[name]
    assert (test.statistic, test.pvalue) == pytest.approx(expected[:2])
    assert (test.guarded < 1e-6) == (switch != 0.5)


def test_weighted_options_match_scipy():
    draws = TRADES.sample(np.random.default_rng(1), 500)
    result = audit(TRADES, draws)
    counts = [draws.count(option) for option in TRADES.options]
    test = result.tests["chi_square"]
    assert list(result.counts.values()) == counts
    assert (test.statistic, test.pvalue) == pytest.approx(stats.chisquare(counts, [100, 150, 250]))
    assert result.measures["entropy"] == pytest.approx(stats.entropy(counts, base=2))
    assert result.measures["min_entropy"] == pytest.approx(-np.log2(max(counts) / 500))
    assert result.verdict == "no_bias_found"


def test_asymptotic_tests_stay_out_of_the_verdict_on_few_draws():
    tests = audit(TRADES, TRADES.sample(np.random.default_rng(1), 20)).tests
    for name in "chi_square", "markov", "runs":
        assert not tests[name].in_verdict
        assert tests[name].reason


@pytest.mark.parametrize(("switch", "fault"), [(0.7, "Over-alternation"), (0.3, "Streaks")])
def test_switching_at_the_wrong_rate_is_named(switch, fault):
    draws = flips(400, switch)
    result, switches = audit(COIN, draws), sum(a != b for a, b in pairwise(draws))
    mean = 2 * draws.count("yes") * draws.count("no") / 400 + 1
    z = (switches + 1 - mean) / np.sqrt((mean - 1) * (mean - 2) / 399)
    assert result.tests["runs"].statistic == pytest.approx(z)
    exact = stats.binomtest(switches, 399).pvalue
    assert result.tests["repeats"].pvalue == pytest.approx(exact, rel=0.5, abs=0)
    assert any(finding.startswith(fault) for finding in result.findings)


def test_runs_is_standardised_over_every_order_of_broken_replies():
    scores = []
    for yeses in combinations(range(7), 3):
        draws = ["yes" if place in yeses else "no" for place in range(7)]
        scores.append(audit(COIN, [draws[:4], draws[4:]]).tests["runs"].statistic)
    assert (np.mean(scores), np.var(scores)) == pytest.approx((0, 1))


@pytest.mark.parametrize("test", [markov, runs])
def test_guarded_tails_hold_over_every_sequence_of_44_fair_flips(test):
    """Both depend only on the first flip, the number of runs and the count of each side."""
    index, levels, rejected = np.arange(44), np.array([1e-3, 1e-4, 1e-5]), 0
    for first, count, ones in product((0, 1), range(2, 45), range(10, 35)):
        sides, lengths, ways = (np.arange(count) + first) % 2, np.ones(count, int), 1
        for side, total in enumerate((44 - ones, ones)):
            lengths[np.argmax(sides == side)] += total - (sides == side).sum()
            ways *= math.comb(total - 1, (sides == side).sum() - 1)
        if ways:
            codes = np.repeat(sides, lengths)
            result = test(Stream(codes, index, 0 * index, index), COIN.categories(codes))
            if result.in_verdict:
                rejected += (max(result.pvalue, result.guarded) <= levels) * ways / 2**44
    assert (rejected > 0).all()
    assert (rejected <= levels).all()


def test_recency_is_the_papers_effect_and_students_test():
    draws, control = flips(500, 0.6), np.random.default_rng(2).integers(0, 2, 800)
    result = audit(COIN, draws, control=control)

    def switches(values, w):
        after_runs = [i for i in range(w, len(values)) if len(set(values[i - w : i])) == 1]
        return [float(values[i] != values[i - 1]) for i in after_runs]

    for w in range(1, 6):
        ours, test = switches(draws, w), result.tests[f"recency_{w}"]
        effect = np.mean(ours) - np.mean(switches(draws, 1))
        assert result.measures["recency_effect"][str(w)] == pytest.approx(effect)
        expected = stats.ttest_ind(ours, switches(control, w))
        assert (test.statistic, test.pvalue) == pytest.approx(tuple(expected))
        assert not test.in_verdict


@pytest.mark.parametrize(
    ("replies", "counts"),
    [
        (["yes", "no", "no"], [[0, 1], [0, 1]]),
        (["yes", None, "no", "no"], [[0, 0], [0, 1]]),
        (["yes", [], "no", "no"], [[0, 0], [0, 1]]),
        ([["yes", None, "no", "no"]], [[0, 0], [0, 1]]),
        ([["yes", "yes"], ["no", "no"]], [[1, 0], [0, 1]]),
        (["yes", ["no", "no"], "yes"], [[0, 0], [0, 1]]),
        ([Reading(("yes",)), Reading(("no",), same_chat=True)] * 2, [[0, 2], [0, 0]]),
        ([Reading(("yes", "yes")), Reading(("no", "no"), same_chat=True)], [[1, 0], [0, 1]]),
    ],
)
def test_order_never_crosses_an_unusable_item_or_the_end_of_a_many_draw_reply(replies, counts):
    assert transitions(replies) == counts


def test_replies_of_two_give_one_pair_each_and_no_longer_history():
    draws = flips(2001)
    result = audit(COIN, [draws[i : i + 2] for i in range(2000)])
    assert result.tests["repeats"].share.trials == 2000
    assert result.tests["markov_2"].pvalue is None


def test_a_favourite_first_draw_is_named():
    replies = [["yes", *flips(19, seed=seed)] for seed in range(30)]
    result = audit(COIN, replies)
    assert result.tests["first_draw"].share.hits == 30
    assert "Position bias: yes came first in 100% of 30 replies" in " ".join(result.findings)


def test_a_favourite_later_place_is_named():
    replies = [[*flips(4, seed=s), "no", *flips(15, seed=100 + s)] for s in range(40)]
    assert "Position bias: no came in place 5" in " ".join(audit(COIN, replies).findings)


def test_sums_that_never_vary_get_the_binomials_probability():
    rng = np.random.default_rng(1)
    result = audit(COIN, [rng.permutation(["yes", "no"] * 5) for _ in range(10)])
    assert result.tests["sums"].pvalue == pytest.approx(stats.binom.pmf(5, 10, 0.5) ** 10, 1e-4)
    assert result.findings[0].startswith("Sums vary too little")


def test_one_repeated_reply_gets_the_birthday_probability():
    replies = [flips(20, seed=seed) for seed in (1, 2, 3, 1)]
    test = audit(COIN, replies).tests["repeated_replies"]
    assert (test.statistic, test.pvalue) == pytest.approx((1, 6 / 2**20), rel=1e-4)


def test_each_reply_is_also_tested_alone():
    replies = [flips(100, seed=seed) for seed in range(3)]
    for reply, row in zip(replies, audit(COIN, replies).measures["by_reply"], strict=True):
        alone = audit(COIN, reply)
        assert row["counts"] == alone.counts
        for name in "chi_square", "markov":
            assert row[name]["pvalue"] == pytest.approx(alone.tests[name].pvalue)


def test_a_mapping_gives_the_options_and_their_weights():
    assert Options({"buy": 0.2, "sell": 0.3, "hold": 0.5}) == TRADES
    with pytest.raises(ValueError, match="leave out weights"):
        Options({"buy": 1, "sell": 2}, (1, 1))


def test_a_65_35_coin_is_convicted_in_over_half_of_its_runs_of_100():
    draws = np.random.default_rng(1).permutation(["yes"] * 65 + ["no"] * 35)
    assert audit(COIN, draws).verdict == "biased"
    assert stats.binom.sf(64, 100, 0.65) > 0.5


def valid(pvalues, masses):
    return all(masses[pvalues <= level].sum() <= level + 1e-12 for level in np.unique(pvalues))


def test_too_even_is_valid_over_every_count_of_40_draws():
    counts = [(a, b, 40 - a - b) for a in range(41) for b in range(41 - a)]
    classes = (Categories(np.repeat([0, 1, 2], c), TRADES.probabilities, "abc") for c in counts)
    pvalues = np.array([too_even(each, "").pvalue for each in classes])
    assert valid(pvalues, stats.multinomial.pmf(counts, 40, TRADES.probabilities))
    assert counts[pvalues.argmin()] == (8, 12, 20)


@pytest.mark.parametrize("p", [0.5, 0.7])
def test_the_longest_run_is_valid_over_every_sequence_of_11_flips(p):
    coin, index = Options(weights=(p, 1 - p)), np.arange(11)
    every = np.array(list(product((0, 1), repeat=11)))
    tests = [longest_run(Stream(c, index, 0 * index, index), coin.categories(c)) for c in every]
    pvalues = np.array([test.pvalue for test in tests])
    assert valid(pvalues, coin.probabilities[every].prod(axis=1))
    assert tests[pvalues.argmin()].statistic == 1
