"""Draws held against a sample."""

import numpy as np
import pytest
from scipy import stats

from fairdraw import assert_fair
from fairdraw.stats import (
    Distribution,
    Integers,
    OpenEnded,
    Options,
    Quiz,
    Records,
    Shuffle,
    audit,
)
from fairdraw.stats.auditing import audit_parts
from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.notes import Compared
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.spaces.open_ended import made_up_word
from fairdraw.stats.spaces.per_call import ByFunction
from fairdraw.stats.two_sample.against import compared
from fairdraw.stats.two_sample.sample import Sample

COIN = Options()


def flips(p, count=1400, seed=0):
    return np.where(np.random.default_rng(seed).random(count) < p, "yes", "no").tolist()


def beside(space, new, old, **more):
    return audit(space, new, against=old, **{"tolerance": 0.1, **more})


def test_the_distance_and_its_interval_match_a_hand_calculation():
    result = beside(COIN, {"yes": 760, "no": 240}, {"yes": 350, "no": 150})
    margin = 1.959964 * np.sqrt(1 / 4000 + 1 / 2000) + 1 / 2000 + 1 / 1000
    found = result.against
    assert (found["source"], found["draws"], found["moved"]) == ("the sample", 500, None)
    assert [found[key] for key in ("distance_low", "distance", "distance_high")] == pytest.approx(
        [0.06 - margin, 0.06, 0.06 + margin]
    )
    assert (result.distance, result.verdict) == (pytest.approx(0.26), "biased")


def test_the_pvalue_agrees_with_pearsons():
    new, old = flips(0.53, 2000, 3), flips(0.5, 2000, 4)
    table = [[side.count(option) for option in COIN.options] for side in (new, old)]
    expected = stats.chi2_contingency(table, correction=False).pvalue
    # The outcomes get half of alpha.
    found = beside(COIN, new, old).against["pvalue"] / 2
    assert stats.norm.isf(found / 2) == pytest.approx(stats.norm.isf(expected / 2), abs=0.3)


def test_a_biased_source_passes_against_itself_and_a_change_is_named():
    same = [beside(COIN, flips(0.7, seed=i), flips(0.7, seed=i + 50)) for i in range(10)]
    assert {(r.verdict, r.tolerance_verdict) for r in same} == {("biased", "within")}
    worse, better = (beside(COIN, flips(p), flips(0.7, seed=1)) for p in (0.9, 0.5))
    assert worse.findings[0].startswith("Changed from the sample: yes came up 91% of the time, ag")
    assert [r.against["moved"] for r in (worse, better)] == ["further", "closer"]
    assert [r.tolerance_verdict for r in (worse, better)] == ["beyond", "beyond"]
    assert sum(finding.startswith("Changed") for finding in worse.findings) == 1


def test_a_source_at_the_tolerance_does_not_pass():
    runs = (beside(COIN, flips(0.8, seed=i), flips(0.7, seed=i + 50)) for i in range(30))
    assert all(result.tolerance_verdict != "within" for result in runs)


def test_a_small_sample_cannot_give_a_pass_and_says_what_would():
    result = beside(COIN, flips(0.7, 20_000), flips(0.7, 100, 1))
    assert result.tolerance_verdict == "undecided"
    assert "draws on each side, and there are 20,000 here and 100 there" in result.warnings[0]


def test_equal_shares_do_not_hide_another_order_unless_a_side_has_none():
    switches = np.random.default_rng(0).random(1400) < 0.75
    people = np.where(switches.cumsum() % 2, "yes", "no").reshape(70, 20).tolist()
    result = beside(COIN, flips(0.5), people)
    assert result.views["against.outcomes"]["distance"] < 0.03
    assert result.against["distance_low"] < 0.25 * 19 / 20 < result.against["distance_high"]
    assert result.tolerance_verdict == "beyond"
    assert "where the draw before was" in result.findings[0]
    assert beside(COIN, flips(0.5), {"yes": 700, "no": 700}).tolerance_verdict == "within"


def test_people_who_each_lean_their_own_way_are_not_a_change_in_the_shares():
    rng = np.random.default_rng(0)

    def outcomes_differ():
        people = [flips(p, 50, rng.integers(10**9)) for p in rng.choice([0.3, 0.7], 40)]
        found = beside(COIN, flips(0.5, 2000, rng.integers(10**9)), people)
        return found.views["against.outcomes"]["low"] > 0

    assert sum(outcomes_differ() for _ in range(20)) <= 2


def test_more_unusable_replies_are_a_change():
    lossy = [draw if i % 4 else None for i, draw in enumerate(flips(0.7, 2400))]
    assert beside(COIN, lossy, lossy[::-1]).tolerance_verdict == "within"
    result = beside(COIN, lossy, flips(0.7, 2400, 1))
    assert result.tolerance_verdict == "beyond"
    assert "there was no usable draw 25% of the time, against 0%" in result.findings[0]


def test_numbers_are_compared_by_range_and_by_favourite():
    rng = np.random.default_rng(0)

    def liking(favourite):
        return np.where(rng.random(2000) < 0.3, favourite, rng.integers(1, 10**6, 2000))

    wide = Integers(1, 10**6)
    assert beside(wide, liking(42), liking(42)).tolerance_verdict == "within"
    assert beside(wide, liking(42), liking(43)).tolerance_verdict == "beyond"
    normal = Distribution("norm")
    old = rng.normal(size=2000).round(3)
    assert beside(normal, rng.normal(size=2000).round(3), old).tolerance_verdict == "within"
    assert beside(normal, rng.normal(1, size=2000).round(3), old).tolerance_verdict == "beyond"


def test_free_answers_gain_a_distance_and_say_what_is_pooled():
    rng, words = np.random.default_rng(0), [made_up_word(i) for i in range(50)]
    zipf = 1 / np.arange(1, 51) / (1 / np.arange(1, 51)).sum()
    old, same = (rng.choice(words, 2000, p=zipf) for _ in range(2))
    result = beside(OpenEnded(), same, old)
    assert (result.tolerance_verdict, result.distance) == ("within", None)
    assert "are pooled as rare" in result.warnings[0]
    other_rare = [word if words.index(word) < 12 else f"new {word}" for word in same]
    result = beside(OpenEnded(), other_rare, old)
    assert result.views["against.outcomes"]["distance"] < 0.06
    assert result.against["distance"] == pytest.approx(zipf[12:].sum(), abs=0.04)
    assert result.tolerance_verdict == "beyond"


def test_a_table_is_the_target_for_each_pair_of_fields():
    rng = np.random.default_rng(0)
    space = Records({"plan": Options(["free", "team"]), "churn": COIN})

    def table(linked):
        plans = rng.choice(["free", "team"], 2200)
        churns = rng.random(2200) < np.where(plans == "free", 0.5 + linked, 0.5 - linked)
        return [
            {"plan": p, "churn": "yes" if c else "no"} for p, c in zip(plans, churns, strict=True)
        ]

    assert beside(space, table(0.3), table(0.3)).tolerance_verdict == "within"
    result = beside(space, table(0), table(0.3))
    assert result.tolerance_verdict == "beyond"
    assert any("where plan was" in finding for finding in result.findings)


def test_a_quiz_is_compared_by_the_length_of_its_key_too():
    rng, quiz = np.random.default_rng(0), Quiz()

    def bank(gives_away):
        keys, others = quiz.sample(rng, 1500), quiz.sample(rng, 1500)
        longest = keys if gives_away else others
        pairs = zip(keys, longest, strict=True)
        return [Reading((key,), item_contexts=[{"longest": mark}]) for key, mark in pairs]

    new = bank(True)
    result = compared(audit(quiz, new), quiz, new, Sample("the bank", bank(False)), 0.1)
    assert "the longest option was right 100% of the time" in result.findings[0]


def test_shuffles_are_compared_by_their_pairs():
    rng, cards = np.random.default_rng(0), Shuffle("abcde"[i] for i in range(5))
    old, fair = cards.sample(rng, 2000), cards.sample(rng, 2000)
    assert beside(cards, fair, old).tolerance_verdict == "within"
    tidy = [(*draw[:3], *sorted(draw[3:])) for draw in fair]
    assert beside(cards, tidy, old).tolerance_verdict == "beyond"


def test_a_few_long_replies_do_not_pass():
    lists = [np.reshape(flips(0.5, 10_000, seed), (5, -1)).tolist() for seed in (0, 1)]
    assert "can go wrong as a whole" in beside(COIN, *lists).warnings[0]


def test_assert_fair_stays_near_a_sample():
    rng, saved = np.random.default_rng(1), flips(0.7)

    def coin(p):
        return lambda: "yes" if rng.random() < p else "no"

    assert assert_fair(coin(0.7), COIN, tolerance=0.1, against=saved).verdict == "biased"
    with pytest.raises(AssertionError, match=r"(?s)^Changed.*against 31%.*To accept"):
        assert_fair(coin(0.5), COIN, tolerance=0.1, against=saved)
    with pytest.raises(ValueError, match=r"too few .* A sample of 1,\d+ draws would do"):
        assert_fair(pytest.fail, COIN, tolerance=0.1, against=saved[:100])


def test_sorted_and_lopsided_samples_are_tested_whole():
    counts = {"yes": 5000, "no": 5000}
    assert beside(COIN, ["yes"] * 300, counts).against["pvalue"] < 1e-6
    assert beside(COIN, flips(0.5, 300), counts).against["pvalue"] > 0.01
    assert beside(COIN, {"yes": 5800, "no": 4200}, counts).against["pvalue"] < 1e-6


def test_a_source_that_sticks_is_not_taken_for_a_sorted_file():
    assert beside(COIN, ["yes"] * 700 + ["no"] * 700, flips(0.5)).tolerance_verdict == "beyond"


def test_a_context_that_the_sides_do_not_share_blocks_no_pass():
    new, old = (
        [
            Reading((flip,), context={"day": str(day + i % 30)})
            for i, flip in enumerate(flips(0.5, 3000, day))
        ]
        for day in (30, 0)
    )
    result = compared(audit(COIN, new), COIN, new, Sample("old", old), 0.1)
    assert result.tolerance_verdict == "within"
    assert "not compared over the outcomes, given day" in result.warnings[0]
    assert "against.context.day" not in result.views


def test_a_small_sample_can_show_a_change_but_never_that_there_is_none():
    hundred = Integers(1, 100)
    assert audit(hundred, [73] * 11, against=[37] * 10 + [47]).fails()
    same = audit(hundred, [37] * 11, against=[37] * 10 + [47])
    assert (same.change.changed, same.fails()) == (None, False)
    assert same.shortfall().endswith("it takes 20 draws on each side, and there are 11 and 11")


def test_the_reason_for_no_comparison_is_not_whichever_warning_comes_first():
    result = audit(COIN, flips(0.5), against=[flips(0.5)])
    result = result.noting(warnings=[Compared.STOPPED_EARLY()])
    assert result.shortfall() == result.gist
    assert result.gist.startswith("A comparison takes two usable replies")


def test_targets_that_differ_by_call_are_compared_at_like_odds_and_by_context():
    rng, space = np.random.default_rng(0), ByFunction(dict)
    trades = [Options(list("abc"), weights) for weights in ([10, 85, 5], [10, 5, 85])]

    def run(delivered, targets=trades):
        calls = zip(rng.integers(2, size=2500).tolist(), rng.integers(2, size=2500), strict=True)
        return [
            Reading(
                (rng.choice(targets[t].options, p=delivered(t, who).weights),),
                context={"who": "FM"[who]},
            ).aimed_at(targets[t])
            for t, who in calls
        ]

    def verdict(new, old):
        [(found, _)] = audit_parts(space, new, Rules())
        return compared(found, space, new, Sample("old", old), 0.1).tolerance_verdict

    faithful = run(lambda t, who: trades[t])
    assert verdict(run(lambda t, who: trades[t]), faithful) == "within"
    assert verdict(run(lambda t, who: trades[1 - t]), faithful) == "beyond"
    even = [Options(weights=[p, 1 - p]) for p in (0.4, 0.6)]
    leaning = run(lambda t, who: Options(weights=[p := 0.1 + 0.2 * t + 0.6 * who, 1 - p]), even)
    assert verdict(leaning, run(lambda t, who: even[t], even)) == "beyond"
    other = [Options(weights=[p, 1 - p]) for p in (0.02, 0.77)]
    assert (
        verdict(run(lambda t, who: other[t], other), run(lambda t, who: even[t], even))
        == "undecided"
    )
