"""Targets that differ by call, and fields whose odds depend on another."""

import re

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Integers, Options, Records, Shuffle, audit
from fairdraw.stats.spaces import Space

RISKS = np.resize(np.linspace(0.05, 0.95, 19), 950)


def churn(context):
    return {"leave": context["risk"], "stay": 1 - context["risk"]}


def coin(delivered, seed=0, risks=RISKS, tolerance=0.1, **more):
    draws = np.where(np.random.default_rng(seed).random(len(risks)) < delivered, "leave", "stay")
    return audit(churn, draws, contexts={"risk": risks, **more}, tolerance=tolerance)


def test_the_distance_and_the_test_match_a_hand_calculation():
    contexts = [{"risk": 0.2}] * 100 + [{"risk": 0.8}] * 100
    draws = ["leave"] * 30 + ["stay"] * 70 + ["leave"] * 70 + ["stay"] * 30
    order = np.random.default_rng(0).permutation(200)
    result = audit(churn, [draws[i] for i in order], contexts=[contexts[i] for i in order])
    assert result.counts == {"leave": 100, "stay": 100}  # exactly as asked, overall
    assert result.distance == pytest.approx(0.1)
    deviation = stats.binom(100, 0.2).expect(lambda hits: abs(hits - 20))
    assert result.distance_fair == pytest.approx(deviation / 100)
    pearson = stats.chisquare([30, 70], [20, 80]).statistic * 2
    assert result.tests["calibration"].statistic == pytest.approx(pearson)
    assert result.tests["calibration"].pvalue == pytest.approx(2 * stats.chi2.sf(pearson, 2))


def test_the_test_of_each_target_is_pearsons_added_up_over_the_targets():
    risks, leaving = [0.3, 0.35, 0.4], [40, 30, 33]
    draws = [d for n in leaving for d in ["leave"] * n + ["stay"] * (100 - n)]
    result = audit(churn, draws, contexts={"risk": np.repeat(risks, 100)})
    pearson = sum(
        stats.chisquare([n, 100 - n], [100 * p, 100 - 100 * p]).statistic
        for n, p in zip(leaving, risks, strict=True)
    )
    assert result.tests["each_target"].statistic == pytest.approx(pearson)


def test_following_the_odds_passes_and_is_no_dependence_on_them():
    results = [coin(RISKS, seed) for seed in range(10)]
    assert {(r.verdict, r.tolerance_verdict) for r in results} == {("no_bias_found", "within")}
    assert "context.risk" not in results[0].tests.keys() | results[0].views.keys()
    assert results[0].randomness > 0.95


@pytest.mark.parametrize(
    ("delivered", "finding", "distance"),
    [
        (0.5, "Ignores the odds", 0.237),
        (RISKS > 0.499, "Rounds the odds to the likelier answer", 0.263),
        (0.25 + RISKS / 2, "Flattens the odds", 0.118),
        (1 - RISKS, "Reverses the odds", 0.474),
        (np.clip(RISKS + 0.15, 0, 1), "Off the odds", 0.142),
    ],
)
def test_the_finding_says_how_the_odds_are_missed(delivered, finding, distance):
    result = coin(delivered)
    assert result.findings[0].startswith(finding)
    assert result.distance_low < distance < result.distance_high
    assert result.tolerance_verdict != "within"


def test_a_source_that_only_rounds_delivers_no_randomness():
    assert coin(RISKS > 0.5).randomness < 0.1


def test_errors_that_cancel_within_a_band_do_not_pass():
    risks = np.resize([0.3, 0.45], 2000)
    result = coin(np.where(risks == 0.3, 0.1, 0.65), risks=risks)
    assert result.views["bands"]["distance"] < 0.05
    assert result.distance == pytest.approx(0.2, abs=0.02)
    assert result.tolerance_verdict == "beyond"


def test_an_outcome_with_no_chance_is_a_bias():
    risks = np.resize([0.0, 0.2], 200)
    result = coin(np.where(np.arange(200) == 0, 1, risks), risks=risks)
    assert (result.verdict, result.tests["ruled_out"].pvalue) == ("biased", 0)


def test_other_variables_are_still_faults():
    team = np.random.default_rng(5).choice(["red", "blue"], len(RISKS))
    result = coin(np.clip(RISKS + np.where(team == "red", 0.25, -0.25), 0, 1), team=team)
    assert any(finding.startswith("Depends on team") for finding in result.findings)
    assert result.tolerance_verdict == "beyond"


@pytest.mark.parametrize("habit", ["follows", "ignores", "rounds"])
def test_sorted_rows_and_a_variable_that_tracks_the_target_are_no_dependence(habit):
    risks = np.sort(RISKS)
    delivered = {"follows": risks, "ignores": 0.5, "rounds": risks > 0.5}[habit]
    result = coin(delivered, risks=risks, segment=risks > 0.5)
    assert (result.verdict == "biased", result.dependent) == (habit != "follows", False)


def test_streaks_are_found_under_a_moving_target():
    uniforms = np.repeat(np.random.default_rng(1).random(190), 5)
    result = audit(churn, np.where(uniforms < RISKS, "leave", "stay"), contexts={"risk": RISKS})
    assert result.dependent


def test_long_replies_count_once_each():
    rng, risks = np.random.default_rng(2), np.resize(RISKS, 90)
    replies = [np.where(rng.random(50) < risk, "leave", "stay").tolist() for risk in risks]
    passed, short = (
        audit(churn, replies[:n], contexts={"risk": risks[:n]}, tolerance=0.1) for n in (90, 19)
    )
    assert (passed.tolerance_verdict, short.tolerance_verdict) == ("within", "undecided")


def picks(choose, pool, count=1500, size=lambda rng: 2):
    rng = np.random.default_rng(3)
    lists = [[f"m{i}" for i in rng.choice(pool, size(rng), replace=False)] for _ in range(count)]
    draws = [choose(options, rng) for options in lists]
    return audit(lambda c: Options(c["moves"]), draws, contexts={"moves": lists}, tolerance=0.1)


def test_options_that_differ_are_audited_by_place_and_by_label():
    assert picks(lambda o, rng: rng.choice(o), 6).tolerance_verdict == "within"
    first = picks(lambda o, rng: o[int(rng.random() > 0.7)], 10**6)
    assert first.findings[0].startswith("Position bias: place 1 came up in 69%")
    assert (first.tolerance_verdict, "labels" in first.views) == ("beyond", False)
    liked = picks(lambda o, rng: "m0" if "m0" in o else rng.choice(o), 6)
    assert liked.findings[0].startswith("Favourite: m0 came up in 100%")
    assert (liked.views["outcomes"]["distance"] < 0.05, liked.tolerance_verdict) == (True, "beyond")
    assert (liked.distance, liked.distance_over) == (pytest.approx(1 / 6, abs=0.02), "the labels")


def test_lists_of_any_length():
    def size(rng):
        return rng.choice([2, 3, 25])

    assert picks(lambda o, rng: rng.choice(o), 10**6, 2500, size).tolerance_verdict == "within"
    assert picks(lambda o, rng: o[-1], 10**6, 300, size).tolerance_verdict == "beyond"


def test_a_judge_may_prefer_the_better_answer_in_either_place():
    pairs = [[f"good{i}", f"bad{i}"][::order] for i in range(30) for order in (1, -1)] * 15
    pairs = [pairs[i] for i in np.random.default_rng(0).permutation(len(pairs))]
    result = audit(lambda c: Options(c["pair"]), map(max, pairs), contexts={"pair": pairs})
    assert (result.distance, "labels" in result.views) == (0, False)


def test_ranges_that_differ_are_audited_by_tenth_and_by_last_digit():
    rng = np.random.default_rng(4)
    highs = rng.integers(50, 1000, 1500)
    fair = rng.integers(1, highs + 1)

    def audited(draws):
        target = lambda c: Integers(1, c["high"])  # noqa: E731
        return audit(target, draws, contexts={"high": highs}, tolerance=0.1).tolerance_verdict

    assert audited(fair) == "within"
    assert audited(highs // 2) == "beyond"
    assert audited(np.minimum(fair // 10 * 10 + 7, highs)) == "beyond"


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (churn, r"context 2 \(risk = 1.3\) makes no target: weights must be"),
        (lambda c: c["odds"], "context 1 makes no target: it has no 'odds'"),
        (lambda c: Shuffle(), "give a dict of weights, Options or Integers"),
    ],
)
def test_a_context_that_makes_no_target_is_named(function, message):
    with pytest.raises(ValueError, match=message):
        audit(function, ["stay", "stay"], contexts={"risk": [0.5, 1.3]})


def test_a_finding_about_a_number_speaks_of_its_ranges():
    rng = np.random.default_rng(6)
    ages = rng.uniform(10, 99, 1000).round(1)
    for chance in (np.where(ages < 40, 0.8, 0.3), np.where(abs(ages - 55) < 5, 0.95, 0.45)):
        draws = np.where(rng.random(1000) < chance, "yes", "no")
        [finding] = [
            f for f in audit(Options(), draws, contexts={"age": ages}).findings if "age" in f
        ]
        assert "character" not in finding
        assert "age was at " in finding or "age was from " in finding


PLAN = Options(["free", "team"], [70, 30])
BY_PLAN = {"given": "plan", "weights": {"free": [60, 40], "team": [5, 95]}}
FIELDS = {
    "plan": PLAN,
    "churn": {"options": ["yes", "no"], **BY_PLAN},
    "seats": {"bins": [1, 5, 100], **BY_PLAN},
    "age": {"bins": [18, 30, 50, 81], "weights": [30, 45, 25]},
}


def test_a_dependence_that_was_asked_for_is_no_fault_and_its_absence_is():
    asked, rng = Records(FIELDS), np.random.default_rng(7)
    assert Space.from_json(asked.to_json()) == asked
    records = asked.sample(rng, 2500)
    result = audit(asked, records, tolerance=0.1)
    assert (result.verdict, result.tolerance_verdict) == ("no_bias_found", "within")

    loose = Records(FIELDS | {"churn": Options(["yes", "no"], [43.5, 56.5])})
    assert audit(loose, records).dependent
    result = audit(asked, loose.sample(rng, 2500), tolerance=0.1)
    assert (result.field, result.tolerance_verdict) == ("churn", "beyond")
    assert re.match("churn: Ignores the odds: .* where plan was team", result.findings[0])


def test_a_bin_runs_from_one_edge_up_to_the_next():
    ages = Records({"age": FIELDS["age"]})
    result = audit(ages, [{"age": age} for age in (18, 29.9, 30, 49, 50, 80)])
    assert list(result.counts.items()) == [
        ("18 to under 30", 2),
        ("30 to under 50", 2),
        ("50 to under 81", 2),
    ]
    with pytest.raises(ValueError, match="81 is not a draw"):
        audit(ages, [{"age": 81}])


def test_a_record_without_the_field_that_sets_the_odds_is_lost():
    asked = Records({name: FIELDS[name] for name in ("plan", "churn")})
    result = audit(asked, [{"churn": "yes"}] * 10 + [{"plan": "free", "churn": "no"}] * 10)
    assert result.tally.draws == 10


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"options": ["a", "b"], "given": "later"}, "given must name an earlier field"),
        ({"options": ["a", "b"], "given": "plan", "weights": {"free": [1, 1]}}, "free and team"),
        ({"options": ["a", "b"], "weights": {"free": [1, 1]}}, "add given"),
        ({"bins": [3, 2, 1]}, "rising edges"),
        ({"bins": [1, 2, 3], "weights": [1, 1, 1]}, "3 edges make 2 bins"),
    ],
)
def test_a_bad_field_is_named(field, message):
    with pytest.raises(ValueError, match=f"field x: .*{message}"):
        Records({"plan": PLAN, "x": field})


def test_errors_at_different_odds_do_not_cancel_between_contexts_or_halves_of_the_run():
    rng, risks = np.random.default_rng(8), np.resize([0.25, 0.75], 3000)
    who = rng.choice(["F", "M"], 3000)
    for rounds in (who == "F", np.arange(3000) < 1500):
        result = coin(np.where(rounds, risks > 0.5, 0.5), risks=risks, who=who)
        assert result.views["outcomes"]["distance"] < 0.03
        assert (result.distance, result.tolerance_verdict) == (
            pytest.approx(0.25, abs=0.02),
            "beyond",
        )


def test_labels_must_not_depend_on_context_or_order_either():
    rng = np.random.default_rng(9)
    contexts = [
        {"pair": rng.permutation(["x", "y"]), "who": rng.choice(["F", "M"])} for _ in range(1200)
    ]

    def audited(draws):
        result = audit(lambda c: Options(c["pair"]), draws, contexts=contexts, tolerance=0.1)
        return result.verdict, result.tolerance_verdict

    assert audited(rng.choice(["x", "y"], 1200)) == ("no_bias_found", "within")
    assert audited(["xy"[c["who"] == "F"] for c in contexts]) == ("biased", "beyond")
    assert audited(["x", "y"] * 600) == ("biased", "beyond")


def test_favourites_do_not_hide_in_the_tenths_of_a_wide_range_or_a_long_list():
    rng, highs = np.random.default_rng(10), np.resize([1000, 1001], 1500)
    draws = rng.choice(41 + 101 * np.arange(10), 1500)
    wide = audit(lambda c: Integers(1, c["hi"]), draws, contexts={"hi": highs}, tolerance=0.1)
    even = picks(lambda o, rng: rng.choice(o[::2]), 10**6, 600, lambda rng: 20)
    assert {(r.verdict, r.tolerance_verdict) for r in (wide, even)} == {("biased", "beyond")}


def test_the_curve_has_no_point_where_no_such_odds_were_asked():
    risks = np.linspace(0.3, 0.9, 300)
    assert len(coin(risks, risks=risks).plots[0].x) == 7
