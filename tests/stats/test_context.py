import re
import runpy
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Integers, Options, Shuffle, audit
from fairdraw.stats.auditing import anytime_pvalue, audit_parts
from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.evidence import Grid
from fairdraw.stats.data.features import Form
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.numerics.hypergeometric import independence, outer_tail
from fairdraw.stats.stopping import SequentialTest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "context.py"))
PERSONAS, _, LAST_CHARACTER, LOWEST_IDS, *_ = BENCHMARK["FLAWED"]
COIN = Options()


def readings(case, seed=0):
    draws, contexts = case.sample(np.random.default_rng(seed))
    return [
        Reading((draw,), context={name: str(values[i]) for name, values in contexts.items()})
        for i, draw in enumerate(draws)
    ]


@pytest.mark.parametrize(
    "counts", [(8, 10, 100, 200), (0, 10, 100, 200), (9, 16, 10, 1000), (2300, 5000, 5000, 10_000)]
)
def test_tails_of_a_count_match_scipy(counts):
    hits, row, column, total = counts
    law = stats.hypergeom(total, column, row)
    further = law.sf(hits) if hits > law.mean() else law.cdf(hits - 1)
    assert np.concatenate(outer_tail(*counts)) == pytest.approx([law.pmf(hits), further], 1e-8, 0)


def test_the_whole_table_test_holds_over_every_arrangement_of_a_sparse_table():
    rows = [0, 0, 0, 1, 1, 1, 2, 2]
    orders = set(permutations(rows))
    tables = Counter(tuple(np.bincount(3 * np.array(rows) + o, minlength=9)) for o in orders)
    pvalues = np.repeat([independence(np.reshape(t, (3, 3))) for t in tables], [*tables.values()])
    assert all((pvalues <= p).mean() <= p for p in pvalues)
    assert pvalues.min() < 0.1


def test_the_whole_table_test_is_about_e_times_the_g_test_on_large_counts():
    table = np.array([[520, 480, 500], [450, 560, 490], [500, 470, 530]])
    textbook = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert independence(table) == pytest.approx(np.e * textbook, rel=0.1)


def test_fair_sources_are_seldom_convicted_and_other_faults_are_not_blamed_on_contexts():
    fair = [result for case in BENCHMARK["FAIR"] for result in case.audits(8)]
    assert sum(result.verdict == "biased" for result in fair) <= 2
    for case in BENCHMARK["BLAMELESS"]:
        results = list(case.audits(5))
        assert all(result.verdict == "biased" for result in results)
        assert not any(map(case.named_in, results))


@pytest.mark.parametrize("case", BENCHMARK["FLAWED"], ids=lambda case: case.name)
def test_a_fault_of_context_is_named_and_never_within(case):
    results = list(case.audits(5))
    assert all(case.named_in(r) and r.tolerance_verdict != "within" for r in results)


def test_a_context_that_only_makes_replies_longer_is_not_blamed():
    rng, space = np.random.default_rng(0), Options({"yes": 1, "no": 9})
    replies = [space.sample(rng, length) for length in [1, 50] * 200]
    result = audit(space, replies, contexts={"wordy": [False, True] * 200})
    assert result.tests["context.wordy"].pvalue > 0.01


def test_the_finding_gives_a_contrast_and_the_rate_of_right_guesses():
    draws = ["yes"] * 40 + ["no"] * 10 + ["yes"] * 10 + ["no"] * 40
    result = audit(COIN, draws, contexts={"mood": ["glad"] * 50 + ["sad"] * 50})
    assert (
        "Depends on mood: yes came up in 80% of 50 draws where mood was 'glad', and in 20% of the "
        "rest. Someone who sees mood would guess the draw right 80% of the time; chance gives 50%"
    ) in result.findings
    exact = stats.fisher_exact([[40, 10], [10, 40]]).pvalue
    assert result.tests["context.mood"].pvalue == pytest.approx(exact, rel=1e-8, abs=0)
    [plot] = [plot for plot in result.plots if "mood" in plot.title]
    assert (plot.x, plot.values.tolist()) == (["glad", "sad"], [0.8, 0.2])


def test_guesses_are_not_flattered_by_the_draws_that_they_guess():
    draws = COIN.sample(np.random.default_rng(0), 2000)
    result = audit(COIN, draws, contexts={"user": [f"u{i // 2}" for i in range(2000)]})
    assert result.tests["context.user"].statistic < 0.56  # in sample, it would be 0.75


def test_a_rare_outcome_is_guessed_against_its_own_rate():
    ids = np.random.default_rng(0).permutation(1000)
    draws = ["review" if number < 10 else "skip" for number in ids]
    finding = audit(LOWEST_IDS.space, draws, contexts={"id": ids}).findings[0]
    assert re.fullmatch(
        r"Depends on id: review came up in .* where id was at most '\d+', .* guesses review "
        r"where it tends to come, would be right [7-9]\d% of the time; chance gives 1%",
        finding,
    )


def test_numbers_and_compound_draws_are_tested_too():
    rng = np.random.default_rng(0)
    prices = rng.integers(0, 1000, 200)
    result = audit(Integers(0, 999), prices, contexts=[{"price": f"${p}"} for p in prices])
    assert "would guess the draw's range, out of 8," in result.findings[0]
    assert any(isinstance(plot, Grid) and "price" in plot.title for plot in result.plots)
    shuffles = Shuffle(list("abc")).sample(rng, 60)
    result = audit(Shuffle(list("abc")), shuffles, contexts={"hint": [s[0] for s in shuffles]})
    assert "would guess the first item right 100% of the time" in result.findings[0]


def test_many_values_are_plotted_by_rank_unless_another_feature_tells():
    fair_prices = next(case for case in BENCHMARK["FAIR"] if case.variables == ["price"])
    for case, axis in [(fair_prices, "rank of price"), (LAST_CHARACTER, "the last character")]:
        assert next(case.audits(1)).plots[-1].x_label.startswith(axis)


@pytest.mark.parametrize(
    "rising",
    [["-2", "-1.5", "0", "9", "1e2"], ["req-9", "req-10"], ["$950", "$1,200.50"], ["0f1a", "10b2"]],
)
def test_values_are_ranked_as_people_would(rising):
    assert (np.diff(Form.of(rising).sort_keys(rising)) > 0).all()


def test_a_common_prefix_and_suffix_hide_no_character():
    texts = ["req-a1@example.com", "req-b2@example.com"]
    assert (Form.of(texts).first(texts), Form.of(texts).last(texts)) == (["a", "b"], ["1", "2"])


def test_a_variable_that_cannot_be_tested_says_why():
    test = audit(COIN, ["yes", "no"] * 20, contexts={"model": ["m"] * 40}).tests["context.model"]
    assert not test.in_verdict
    assert "too few values" in test.reason


def test_unusable_replies_and_missing_values_keep_the_others_in_line():
    contexts = [{"x": 1}, {"x": 2}, {"x": None}, None] * 20
    result = audit(COIN, ["yes", None, "no", "no"] * 20, contexts=contexts)
    assert result.tests["context.x"].statistic == 1


@pytest.mark.parametrize(
    ("replies", "contexts", "message"),
    [
        (["yes"] * 3, [{"a": 1}], "contexts has 1 entries for 3 replies"),
        (["yes"] * 3, {"a": [1, 2]}, r"contexts\['a'\] has 2 entries for 3 replies"),
        (["yes"] * 3, {"a": "abc"}, "must be a list"),
        (["yes"], ["a retiree"], "each context must be a mapping"),
        ({"yes": 3}, [], "not with their counts"),
    ],
)
def test_contexts_that_do_not_match_the_replies_are_refused(replies, contexts, message):
    with pytest.raises(ValueError, match=message):
        audit(COIN, replies, contexts=contexts)


def test_an_unordered_audit_keeps_the_test_and_its_plot():
    ordered = audit(COIN, readings(PERSONAS))
    [(unordered, _)] = audit_parts(COIN, readings(PERSONAS), Rules(ordered=False))
    assert unordered.tests["context.persona"].pvalue == ordered.tests["context.persona"].pvalue
    assert any("persona" in plot.title for plot in unordered.plots)


@pytest.mark.parametrize(
    ("case", "tolerance"),
    [(PERSONAS, None), (PERSONAS, 0.002), (LAST_CHARACTER, None), (LOWEST_IDS, None)],
)
def test_early_stopping_stops_for_a_fault_of_context(case, tolerance):
    test = SequentialTest(case.space, Rules(0.01, tolerance, early_stop=True))
    replies = readings(case) + readings(case, 1)
    for start in range(0, len(replies), 50):
        if not test.stop:
            test.add(replies[start : start + 50])
    result = audit(case.space, test.readings, early_stop=True, tolerance=tolerance)
    assert test.stop
    assert result.stop is test.stop
    assert case.named_in(result)


def test_later_replies_never_take_back_what_the_learners_saved():
    replies = readings(LAST_CHARACTER)
    pvalues = [anytime_pvalue(COIN, replies[:end]) for end in range(1, 90, 4)]
    assert all(np.diff(np.log(pvalues)) < 1e-9)
    assert pvalues[-1] < 0.01


def test_the_score_counts_what_a_context_gives_away():
    assert next(LAST_CHARACTER.audits(1)).randomness < 0.4
