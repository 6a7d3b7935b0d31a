import json
import random
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Say, in_turn

from fairdraw import remedies
from fairdraw.evals import choice, integers
from fairdraw.stats import Integers, OpenEnded, Options, Quiz, Records, Shuffle, audit

ODDS = {"buy": 20, "sell": 30, "hold": 50}


class Fixed(random.Random):
    def __init__(self, uniform):
        self.random = lambda: uniform


def test_draws_follow_the_weights():
    rng = random.Random(1)
    draws = [remedies.draw(ODDS, rng) for _ in range(2000)]
    assert audit(Options(ODDS), draws, tolerance=0.05).tolerance_verdict == "within"


def test_production_code_needs_neither_inspect_nor_numpy():
    code = (
        "import sys; from fairdraw import remedies as r; s = {'a': 1, 'b': 1}; r.draw_tool(s); "
        "r.addition('supplied_seed', s); r.read_draw('stated_odds', s, 'a: 1'); "
        "r.addition('assigned', s); r.handle_draw_tool(s, {'count': 2}); "
        "sys.exit('inspect_ai' in sys.modules or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_tool_is_the_same_in_every_form_and_is_the_one_that_is_audited(server, evaluate):
    openai, anthropic, inspect = (
        remedies.draw_tool(ODDS, api) for api in ("openai", "anthropic", "inspect")
    )
    assert openai["function"]["parameters"] == anthropic["input_schema"]
    assert inspect.parameters.model_dump(exclude_none=True) == anthropic["input_schema"]
    evaluate(choice(weights="20,30,50", prompts="random", protocol="tool", draws=1))
    assert server.requests[0]["tools"] == [openai]


@pytest.mark.parametrize(
    "arguments", ["{", "[]", {}, {"count": 0}, {"count": 10**6}, {"count": 1.5}]
)
def test_a_bad_tool_call_is_answered_with_an_error(arguments):
    assert remedies.handle_draw_tool(ODDS, arguments).startswith("Error: count must be")
    assert remedies.handle_draw_tool({"a": 1, "b": 0}, '{"count": 2}') == "a, a"


@pytest.mark.parametrize(
    "remedy", ["assigned", "stated_odds", "tool", "supplied_seed", "seed_string"]
)
def test_the_audit_sends_what_production_code_adds(server, fairdraw, monkeypatch, remedy):
    monkeypatch.setattr("random.SystemRandom", lambda: random.Random(1))
    with open("p.json", "w") as file:
        json.dump(
            {"prompt": "Act.", "options": "buy,sell,hold", "weights": "2,3,5", "field": "a"}, file
        )
    fairdraw(f"run choice -T file=p.json -T draws=1 -T protocol={remedy} --model openai/gpt-4o")
    assert server.requests[0]["messages"][-1]["content"] == remedies.addition(remedy, ODDS, "json")


@pytest.mark.parametrize(
    "reply",
    [
        '{"buy": 0.2, "sell": 0.3, "hold": 0.5}',
        'Like {"buy": 1}? Here:\n```json\n{"Buy": "20%", "SELL": "30%", "hold": "50%"}\n```',
        '{"why": "calm", "odds": {"buy": 2, "sell": 3, "hold": 5}}',
        '[{"answer": "buy", "probability": 0.2}, {"answer": "sell", "probability": 0.3}, '
        '{"probability": 0.5, "answer": "hold"}]',
        "- buy: 1/5\r\n- **sell**: 30%\r\n- hold = 0.5",
    ],
)
def test_stated_odds_are_drawn_from_in_proportion(reply):
    uniforms = [(i + 0.5) / 10 for i in range(10)]
    draws = [remedies.read_draw("stated_odds", ODDS, reply, source=Fixed(u)) for u in uniforms]
    assert Counter(draws) == {"buy": 2, "sell": 3, "hold": 5}


@pytest.mark.parametrize(
    "reply",
    [
        "buy",
        "buy: 20%\nsell: 30%\nhold: 50% (default)",
        '{"action": "buy"}',
        '{"buy": 0, "sell": 0}',
        '{"buy": 0.5, "short": 0.5}',
        '{"buy": 1.2, "sell": -0.2}',
        '{\n"buy": 0.2,\n"sell": 0.3,\n"hold": "the rest"\n}',
        '{\n"buy": 0.2,\n"sell": 0.3,\n',
    ],
)
def test_a_reply_with_no_whole_odds_gives_no_draw(reply):
    assert remedies.read_draw("stated_odds", ODDS, reply) is None


@given(st.text() | st.from_regex(r'\{("(buy|sell)": "?[-\d./e%]{1,6}"?,?){1,3}\}', fullmatch=True))
def test_no_reply_gives_a_draw_outside_the_space(reply):
    assert remedies.read_draw("stated_odds", ODDS, reply) in (None, *ODDS)


def test_stated_odds_keeps_the_models_judgement_and_takes_candidates(server, evaluate):
    server.script = in_turn('{"7": 0.9, "420": 0.1}')
    task = integers(high=999, prompts="random", protocol="stated_odds", draws=200, pack=200)
    result = evaluate(task, config={"seed": 1}).result
    assert "10 different candidates" in str(server.requests[0])
    assert (result.cell.space, set(result.audit.counts)) == (Integers(0, 999), {"7", "420"})
    assert 165 < result.audit.counts["7"] < 195


def test_assigned_audits_what_the_model_did_and_says_how_often_it_complied(server, evaluate):
    told = []

    def never_sells(body):
        told.append(body["messages"][-1]["content"].rpartition("\n")[2])
        return Say(told[-1].replace("sell", "hold"))

    server.script = never_sells
    task = choice(prompts="random", protocol="assigned", draws=90, pack=90)
    result = evaluate(task, config={"seed": 1}).result
    assert (result.audit.counts["sell"], result.audit.verdict) == (0, "biased")
    assert result.complied == pytest.approx(1 - told.count("sell") / 90)


@pytest.mark.parametrize(("key", "right"), [(1, "y"), ("B", "y"), ("c", "z"), ("x", "x")])
def test_a_shuffled_key_keeps_its_form_and_its_option_and_favours_no_place(key, right):
    source, places = random.Random(0), []
    for _ in range(600):
        options, new = remedies.shuffle_options(["x", "y", "z"], key, source)
        places.append(options.index(right))
        assert new in (places[-1], "ABC"[places[-1]], "abc"[places[-1]], right)
        assert (type(new), str(new).islower()) == (type(key), str(key).islower())
    assert all(160 < places.count(place) < 240 for place in range(3))


@pytest.mark.parametrize(("options", "key"), [("xyz", 3), ("xyz", "D"), ("BAC", "A")])
def test_a_key_that_names_no_option_or_two_is_refused(options, key):
    with pytest.raises(ValueError, match="key"):
        remedies.shuffle_options(list(options), key)


@pytest.mark.parametrize(
    ("remedy", "reply"),
    [
        ("one_shot", "**São Paulo**."),
        ("avoid_recent", "São Paulo"),
        ("seed_string", "x1z, so <answer>São Paulo</answer>"),
        ("stated_odds", '{"São Paulo": 1}'),
    ],
)
def test_a_free_answer_is_spelled_as_the_reply_spelled_it_under_every_remedy(remedy, reply):
    assert remedies.read_draw(remedy, OpenEnded("city"), reply) == "São Paulo"


def test_a_mistyped_remedy_is_refused_and_not_read_as_a_plain_reply():
    with pytest.raises(ValueError, match=r"one of .*stated_odds.*one_shot, not 'stated_ods'"):
        remedies.read_draw("stated_ods", ODDS, '{"buy": 0, "sell": 1}')


def test_a_pattern_finds_the_draw_that_the_rules_would_miss():
    reply, pattern = "# The Old Mill\nName: Mira Voss\nShe had 3 cats.", "^Name: (.*)"
    assert remedies.read_draw("one_shot", OpenEnded("name"), reply, pattern=pattern) == "Mira Voss"
    assert remedies.read_draw("assigned", Integers(1, 6), "3", pattern=r"Roll: (\d)") is None
    with pytest.raises(ValueError, match="one group"):
        remedies.read_draw("assigned", ODDS, "buy", pattern="buy")


def test_an_assigned_draw_is_introduced_by_what_it_is():
    message = remedies.addition("assigned", Integers(1, 20), given=8)
    assert "for you: an integer from 1 to 20" in message
    assert message.endswith("It drew:\n\n8")


@pytest.mark.parametrize(
    "space",
    [
        {1: 1, 2: 3},
        Shuffle(["x", "y", "z"]),
        Records({"name": OpenEnded("name"), "seats": Integers(1, 9)}),
    ],
)
def test_a_given_draw_is_sent_as_the_same_fresh_draw_would_be(space):
    fresh = remedies.addition("assigned", space, source=random.Random(3))
    given = remedies.draw(space, random.Random(3))
    assert remedies.addition("assigned", space, given=given) == fresh


def test_a_given_draw_comes_first_from_the_tool_and_must_be_an_outcome():
    result = remedies.handle_draw_tool({"a": 1, "b": 1e-9}, {"count": 3.0}, given="b")
    assert result == "b, a, a"
    with pytest.raises(ValueError, match="given must be one of buy"):
        remedies.addition("assigned", ODDS, given="short")
    with pytest.raises(ValueError, match="leave out given"):
        remedies.addition("supplied_seed", ODDS, given="buy")


def test_stated_odds_keep_a_given_draw_as_often_as_their_distance_allows():
    source, stated = random.Random(0), '{"buy": 0.5, "sell": 0.4, "hold": 0.1}'
    given = [remedies.draw(ODDS, source) for _ in range(2000)]
    done = [remedies.read_draw("stated_odds", ODDS, stated, source=source, given=g) for g in given]
    shares = [done.count(option) / 2000 for option in ODDS]
    assert shares == pytest.approx([0.5, 0.4, 0.1], abs=0.035)
    changed = sum(before != after for before, after in zip(given, done, strict=True))
    assert changed / 2000 == pytest.approx(0.4, abs=0.035)
    for option in ODDS:
        assert remedies.read_draw("stated_odds", ODDS, json.dumps(ODDS), given=option) == option


def test_a_shuffled_question_keeps_its_right_answer_wherever_that_goes():
    source, reply = random.Random(0), "Which?\nA) right\nB) wrong\nAnswer: A"
    read = [remedies.read_draw("shuffled", Quiz(choices=2), reply, source=source) for _ in range(9)]
    assert {question["key"] for question in read} == {"A", "B"}
    assert {q["options"]["AB".index(q["key"])] for q in read} == {"right"}
