"""Free answers, quiz keys, records and UUIDs, with the first runs of benchmarks/generated.py."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import stats

from fairdraw.stats import Integers, OpenEnded, Options, Records, audit
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.spaces import Quiz, Space, Uuids

CASES = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "generated.py"))


def test_fair_sources_are_seldom_convicted():
    assert sum(case.count(4)["biased"] for case in CASES["FAIR"]) <= 1


@pytest.mark.parametrize("case", CASES["FLAWED"], ids=lambda case: case.name)
def test_a_known_fault_is_caught_and_named(case):
    assert case.count(4)["named"] >= 3


def test_variety_agrees_with_a_hand_calculation():
    counts = {"Cat": 20, "a cat.": 10, "dog": 10, **{f"kind {i}": 1 for i in range(60)}}
    result = audit(OpenEnded(), counts)
    found, match = result.variety, (30 * 29 + 10 * 9) / (100 * 99)
    assert (found["distinct"], found["top_share"], found["unseen"]) == (62, 0.3, 0.6)
    assert found["effective"] == pytest.approx(1 / match)
    assert found["top_share_low"] == pytest.approx(stats.beta.ppf(0.025 * 0.3, 29, 71))
    assert found["top_share_high"] == pytest.approx(stats.beta.ppf(0.975, 31, 70))
    triples = (30 * 29 * 28 + 10 * 9 * 8) / (100 * 99 * 98)
    variance, step = (4 * 98 * (triples - match**2) + 2 * match * (1 - match)) / 9900, 122 / 9900
    for end, mean, spread, level in (
        ("high", match, variance, 0.0125),
        ("low", match + step, variance + step**2, 0.9875),
    ):
        quantile = stats.gamma.ppf(level, mean**2 / spread, scale=spread / mean)
        assert found[f"effective_{end}"] == pytest.approx(1 / quantile)
    assert result.tests["favourite"].pvalue == pytest.approx(20 * stats.binom.sf(29, 100, 0.05))
    assert result.findings[0].startswith("Favourite: 'cat' came up in 30% of 100 draws")


def test_answers_that_never_recur_have_no_upper_limit_and_pass_only_if_there_are_enough():
    answers = [f"name {i}" for i in range(100)]
    result = audit(OpenEnded(at_least=20), answers)
    assert (result.variety["effective"], result.variety["effective_high"]) == (None, None)
    assert result.verdict == "no_bias_found"
    assert audit(OpenEnded(at_least=5000), answers).verdict == "inconclusive"


def test_one_list_given_again_and_again_is_caught_although_its_shares_are_right():
    result = audit(OpenEnded(), [[f"name {i}" for i in range(20)]] * 10)
    assert (result.verdict, result.dependent) == ("biased", True)


def test_a_key_that_is_too_often_the_longest_is_beyond_a_smaller_tolerance():
    keys = Quiz().sample(np.random.default_rng(0), 400)
    longest = [key if i % 3 == 0 else "ABCD"[i % 4] for i, key in enumerate(keys)]
    readings = [
        Reading((key,), item_contexts=[{"longest": letter}])
        for key, letter in zip(keys, longest, strict=True)
    ]
    result = audit(Quiz(), readings, alpha=0.01, tolerance=0.08)
    hits = sum(key == letter for key, letter in zip(keys, longest, strict=True))
    assert result.tests["context.longest"].statistic == hits / 400
    assert (result.tolerance_verdict, result.views["outcomes"]["distance"] < 0.1) == (
        "beyond",
        True,
    )
    assert result.distance == pytest.approx(hits / 400 - 0.25)


@pytest.mark.parametrize(
    ("place", "digit", "finding"), [(19, "a", "the variant digit a"), (35, "0", "character 36")]
)
def test_a_uuids_fault_is_named_by_its_place_as_written(place, digit, finding):
    fair = Uuids().sample(np.random.default_rng(0), 60)
    result = audit(Uuids(), [uuid[:place] + digit + uuid[place + 1 :] for uuid in fair])
    assert any(finding in sentence for sentence in result.findings)


@pytest.mark.parametrize(
    "space", [OpenEnded("city", 5), Quiz("law", 3, 0), Uuids(), CASES["PERSONA"]]
)
def test_a_stored_space_reads_back_equal(space):
    assert Space.from_json(space.to_json()) == space


def test_audit_takes_records_as_dicts_and_names_each_fields_fault():
    space = Records({"plan": Options(["free", "team"]), "seats": Integers(1, 20)})
    rows = [dict(zip(space.names, r, strict=True)) for r in space.sample(default_rng(0), 400)]
    fair = audit(space, [*rows, {"plan": "free"}, None])
    assert (fair.verdict, fair.alpha, fair.tally.replies) == ("no_bias_found", 0.01, 402)
    assert {"plan.duplicate_records", "seats.context.plan"} <= fair.tests.keys()

    lopsided = audit(space, [row | {"seats": row["seats"] // 2 + 1} for row in rows], tolerance=0.1)
    assert (lopsided.field, lopsided.tolerance_verdict) == ("seats", "beyond")
    assert lopsided.findings[0].startswith("seats: ")
    with pytest.raises(ValueError, match="21 is not a draw"):
        audit(space, [{"plan": "free", "seats": 21}])
    with pytest.raises(ValueError, match="field plan: it needs a space"):
        Records({"plan": ["free", "team"]})


def test_audit_finds_whole_records_that_recur():
    space = Records({name: Integers(1, 1000) for name in "abc"})
    rows = space.sample(default_rng(0), 95)
    result = audit(space, rows + rows[:5])
    assert result.verdict == "biased"
    assert any("Duplicates" in finding for finding in result.findings)
