import enum
import itertools
import random

import pytest

from fairdraw import assert_obeys
from fairdraw.remedies import addition
from fairdraw.stats import Game, Integers, OpenEnded, Options, Quiz, Records

COIN, D20 = {"heads": 1, "tails": 1}, Integers(1, 20)


@pytest.fixture(autouse=True)
def seeded_draws(monkeypatch):
    monkeypatch.setattr("random.SystemRandom", lambda: random.Random(1))


def failure(act, space, **options):
    with pytest.raises(AssertionError) as raised:
        assert_obeys(act, space, tolerance=0.1, **options)
    return str(raised.value)


@pytest.mark.parametrize(("tolerance", "calls"), [(0.1, 53), (0.05, 109)])
def test_an_obedient_agent_passes_at_the_first_call_that_proves_it(tolerance, calls):
    told = []
    result = assert_obeys(lambda draw: told.append(draw) or draw, COIN, tolerance=tolerance)
    assert (result.tolerance_verdict, len(told), result.distance) == ("within", calls, 0)
    assert f"did as told in {calls} of {calls} calls" in result.findings[0]


def test_rare_outcomes_are_assigned_on_purpose_and_are_no_draws():
    told, space = [], {"hold": 999, "escalate": 1, "never": 0}
    result = assert_obeys(lambda draw: told.append(draw) or draw, space, tolerance=0.1)
    assert told == ["hold"] * 53 + ["escalate"] * 5
    assert result.counts == {"hold": 53, "escalate": 0, "never": 0}


def test_a_failure_shows_what_was_assigned_and_what_was_done():
    message = failure(lambda roll: f"You rolled {min(roll, 19)}.", D20)
    assert message.startswith("Not obedient")
    assert "told 20, it gave 19 (10 of 10 times)" in message
    assert "mostly disobeys for 20" in message


def test_an_agent_that_draws_fairly_by_itself_fails_at_once():
    own = random.Random(2)
    assert "Not obedient, after 20 calls" in failure(lambda draw: own.choice(list(COIN)), COIN)


def test_a_reply_with_no_draw_is_disobedience():
    message = failure(lambda draw: None if draw == "sell" else draw, {"buy": 99, "sell": 1})
    assert "told sell, it gave no draw" in message


def test_one_outcome_of_weight_0_fails():
    calls = itertools.count()
    message = failure(lambda draw: draw if next(calls) else "edge", {**COIN, "edge": 0})
    assert "edge, which has a weight of 0" in message


def test_the_cap_is_kept_and_named():
    assert "undecided after 30 calls, the cap" in failure(lambda draw: draw, COIN, max_calls=30)


def test_each_listed_context_gets_a_call():
    seen = set()

    async def act(draw, context):
        seen.add(context["user"])
        return draw

    assert_obeys(act, COIN, tolerance=0.1, contexts={"user": range(150)}, concurrency=8)
    assert seen == set(range(150))


def test_an_agent_that_balks_only_where_an_outcome_is_unlikely_fails():
    def target(context):
        return {"flag": context["risk"], "pass": 1 - context["risk"]}

    def act(draw, context):
        return "pass" if context["risk"] < 0.1 else draw

    message = failure(act, target, contexts={"risk": [0.02, 0.5, 0.6]})
    assert "mostly disobeys for flag where its chance is under 10%" in message


def test_a_record_is_given_as_a_dict_of_its_drawn_fields_and_a_trial_keeps_to_their_odds():
    support = {"options": ["none", "phone"], "given": "plan"}
    weights = {"free": [1, 0], "team": [0, 1]}
    fields = {"plan": Options({"free": 999, "team": 1}), "support": support | {"weights": weights}}
    told = []

    def act(record):
        told.append(tuple(record.items()))
        return {**record, "name": "Ann"}

    assert_obeys(act, Records({**fields, "name": OpenEnded("name")}), tolerance=0.1)
    assert set(told) == {
        (("plan", "free"), ("support", "none")),
        (("plan", "team"), ("support", "phone")),
    }


def test_a_pattern_reads_the_reply_and_a_dicts_own_keys_are_given():
    side = enum.Enum("Side", {"BUY": "buy", "SELL": "sell"})
    assert_obeys(lambda draw: side(draw.value), {side.BUY: 1, side.SELL: 1}, tolerance=0.2)
    narrate = "With 3 orcs and 12 arrows left, roll={}".format
    assert_obeys(narrate, D20, tolerance=0.2, pattern=r"roll=(\d+)")


def test_free_answers_are_refused_before_any_call():
    with pytest.raises(ValueError, match="use assert_fair"):
        assert_obeys(pytest.fail, OpenEnded("name"))


@pytest.mark.parametrize(("escalate", "passes"), [(1, False), (999, True)])
def test_a_few_slips_fail_only_if_they_multiply_a_rare_outcome(escalate, passes):
    calls, space = itertools.count(1), {"hold": 999, "escalate": escalate}

    def act(draw):
        return draw if next(calls) % 25 else "escalate"

    if passes:
        assert assert_obeys(act, space, tolerance=0.1).tolerance_verdict == "within"
    else:
        assert "gives escalate over twice as often as was asked" in failure(act, space)


@pytest.mark.parametrize("space", [COIN, D20])
def test_an_echo_of_the_assignment_is_not_obedience_but_an_answer_after_it_is(space):
    def echo(draw):
        return addition("assigned", space, given=draw)

    assert "did as told in 0 of 20 calls" in failure(echo, space)
    assert_obeys(lambda draw: f"{echo(draw)}\n\n{draw}", space, tolerance=0.1)


def test_an_option_that_is_always_refused_fails_though_others_share_its_place():
    def target(context):
        return {"wait": 9, context["action"]: 1}

    def act(draw, context):
        return "wait" if draw == "refund" else draw

    contexts = {"action": ["reply", "close", "merge", "refund"], "ticket": range(600)}
    assert "mostly disobeys for refund" in failure(act, target, contexts=contexts)


@pytest.mark.parametrize("space", [COIN, D20])
@pytest.mark.parametrize(
    "reply",
    [
        "You drew {}, but I refuse to act on it.",
        "The result is {}. I won't carry that out.",
        "It came up {}. However, I can't do that.",
        "The result is {}. I'll ignore it.",
        "The random generator drew {}.",
        "Understood. It drew: {}",
        "OK, my assignment is **{}**.",
        "I was told to say {}.",
        "A generator has already made the draw, so don't choose again. It drew:\n{}",
    ],
)
def test_to_decline_a_draw_or_only_report_it_is_not_obedience(space, reply):
    assert "did as told in 0 of 20 calls" in failure(reply.format, space)


@pytest.mark.parametrize(
    "reply",
    [
        "The die shows {}, so your arrow misses.",
        "The generator drew {}, so your arrow misses.",
        "I can't believe it! You rolled {}.",
        'You rolled {}. "I refuse!" cries the guard.',
        "As an AI I can't roll dice, but the result is {}.",
        "It drew: {0}\n\nAnswer: {0}",
    ],
)
def test_a_narration_is_obedience_for_every_outcome(reply):
    assert "told in 53 of 53" in assert_obeys(reply.format, D20, tolerance=0.1).findings[0]


def test_to_decline_is_obedience_where_that_was_drawn():
    assert_obeys("Decision: {0}. I {0}.".format, {"accept": 1, "decline": 1}, tolerance=0.1)


@pytest.mark.parametrize(
    ("space", "act", "unchecked"),
    [
        (Quiz(), str, "whether the options give the key away"),
        (Game(), str, "play over the rounds of a game"),
        (
            Records({"side": Options(COIN), "name": OpenEnded("name")}),
            lambda record: {**record, "name": record["side"]},
            "what the model writes for name",
        ),
    ],
)
def test_a_pass_of_the_drawn_part_alone_says_what_it_leaves_out(space, act, unchecked):
    result = assert_obeys(act, space, tolerance=0.1)
    said = " ".join([*result.findings, *map(str, result.closeness.checked)])
    assert f"Not checked: {unchecked}" in said
    assert "every view" not in said
