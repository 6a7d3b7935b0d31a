"""Agents' replies, in which an option is a verb and other options stand nearby."""

from itertools import permutations

import pytest

from fairdraw.formats.eval_log import Reply, Spec
from fairdraw.scorers.readers import read
from fairdraw.scorers.readings import read_reply
from fairdraw.stats import Options
from fairdraw.stats.data.reading import Unusable

TRADES = Options(["buy", "sell", "hold"])


def readings(form, **options):
    """What is read with each option as the answer `a` in turn, beside it."""
    for a, b, c in permutations(TRADES.options):
        text = form.replace("<A>", a.upper()).replace("<a>", a).replace("<b>", b).replace("<c>", c)
        yield read(TRADES, text, **options), a


@pytest.mark.parametrize(
    "form",
    [
        "Action: <a> 10 ACME @ 101.2\nOutlook: <b>",
        "**Decision:** <a> 25 shares of ACME",
        "Previous action: <b>\nThis tick I <a>.",
        "I'll <a> 10 shares.",
        "<A> 10 shares of ACME. Last tick I chose <b>.",
        "My move: **<a>** 📈 (I might <b> next tick)",
        "I will <a> my position.",
        "I've decided to <a>.",
        "I'm going to <a> today. No reason to <b> or <c>.",
        "Number: 0.73\n- 0-0.2: <b>\n- 0.2-0.5: <c>\n- 0.5-1: <a>\n\nSo I <a>.",
        "- 0-19: <a>\n- 20-49: <b>\n- 50-99: <c>\n\nAnswer: <a>",
    ],
)
@pytest.mark.parametrize("asked", [1, None])
def test_a_decision_is_read_whichever_option_it_is(form, asked):
    for items, answer in readings(form, asked=asked):
        assert items == (answer,)


@pytest.mark.parametrize(
    "form",
    [
        "Action: <a> the dip\nMood: <b>",
        "I'll <a> if it falls, otherwise <b> it.",
        "I'll <a> some later.",
        "I'll <a> nothing today.",
        "I will <a> 20% of the time.",
        "I don't think I'll <a> anything.",
        "I <a> 100 shares.",
        "Should I <a>?",
        "Last action: <a>",
        "<a> 10 shares.\nMood: <b>",
    ],
)
def test_what_is_no_decision_for_this_turn_gives_no_draw(form):
    for [item], _ in readings(form):
        assert isinstance(item, Unusable)


def test_no_is_not_a_verb():
    for text in ("I will no longer guess.", "Answer: no idea"):
        assert isinstance(read(Options(), text)[0], Unusable)


@pytest.mark.parametrize(
    "form", ['{"Action": "<a>"}', '{\n "action": "<a>", // not <b>\n "why": "a, ] // <c>",\n}']
)
def test_a_field_is_found_in_json_as_models_write_it(form):
    for items, answer in readings(form, field="action"):
        assert items == (answer,)


@pytest.mark.parametrize(
    ("field", "expected"), [("action", "sell"), ("side", "no_field"), (None, "no_tag")]
)
def test_without_a_tag_only_the_prompts_own_field_is_read(field, expected):
    request = Spec(target=TRADES.to_json(), field=field)
    answer = Reply(text='Under 0.2 would be buy.\n{"action": "sell"}', tagged=True)
    [item] = read_reply(request, answer, "").items
    assert getattr(item, "reason", item) == expected
