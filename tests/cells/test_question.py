"""Which cells were asked the same thing."""

import pytest
from cells import COIN

from fairdraw.cells.cell import Cell
from fairdraw.formats.eval_log import Setup
from fairdraw.scorers.cautions import cautions, distortion


def question(model="test/a", **parts):
    usual = {"prompt": "random", "protocol": "one_shot", "per_reply": 1}
    return Cell("coin_flip", COIN, model=model, **usual | parts).question


@pytest.mark.parametrize(
    ("settings", "off"),
    [
        ({"top_k": -1}, True),
        ({"top_k": 0, "top_p": 1.0, "min_p": 0.0}, True),
        ({"extra_body": {"top_k": -1}}, True),
        ({"top_k": 40}, False),
        ({"extra_body": {"min_p": 0.1}}, False),
    ],
)
def test_a_setting_is_off_or_on_alike_for_questions_warnings_and_read_outs(settings, off):
    assert (question("test/b", settings=settings) == question()) == off
    assert (distortion(settings) is None) == off
    assert (not list(cautions(Setup(settings=settings)))) == off


def test_who_answered_and_how_hard_it_thought_are_no_part_of_the_question():
    other = question("test/b", model_version="2", settings={"reasoning_effort": "high"})
    assert other == question()


def test_wording_and_settings_are_part_of_it_but_can_be_set_aside():
    other = question(messages="abc", settings={"temperature": 0.5})
    assert other != question()
    assert other.setup_differences(question()) == ["temperature", "wording"]
    assert other.in_any_setup() == question().in_any_setup()
    assert question(prompt="plain").in_any_setup() != question().in_any_setup()


def test_a_remedy_asks_the_same_question_only_at_the_same_temperature():
    remedy = question(protocol="tool", messages="abc", settings={"force_tool": True})
    cold = question(protocol="tool", settings={"temperature": 0})
    assert remedy.under_any_protocol() == question().under_any_protocol()
    assert cold.under_any_protocol() != question().under_any_protocol()


def test_saved_lists_are_one_question_whatever_their_guessed_length():
    lists = [question(protocol=None, per_reply=length) for length in (1, 12, 50)]
    assert lists[0] != lists[1] == lists[2]
