"""What holds for every space and every reply."""

import json
import string

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reasons import REASONS

from fairdraw.scorers.readers import read
from fairdraw.stats.data.reading import Unusable
from fairdraw.stats.spaces import (
    Assignment,
    Distribution,
    Integers,
    Options,
    Passwords,
    Selection,
    Shuffle,
)


def options(*labels):
    return Options(labels)


RANKS = ("A", *map(str, range(2, 11)), "J", "Q", "K")
PATIENTS = tuple(f"P{n}" for n in range(1, 13))
SCALARS = [
    options("yes", "no"),
    options("1", "0"),
    options("A", "B", "I"),
    options("buy", "strong buy", "do not buy"),
    options("C", "C#", "C++", "F*"),
    options("sí", "нет", "也许"),
    options("Paris, France", "Paris, Texas", "Rome"),
    options("low", "average", "high", "wait", "St. Ives", "9:30"),
    Integers(1, 10),
    Integers(-300, 300),
    Integers(0, 10**30),
    Distribution("norm"),
    Distribution("expon", (0, 1e-5)),
    Distribution("poisson", (3,)),
]
SPACES = [
    *SCALARS,
    Passwords(12, string.ascii_letters + string.digits + "!@#$%^&*"),
    Passwords(8, string.ascii_lowercase),
    Passwords(4, string.digits),
    Passwords(6, "*#a1"),
    Passwords(7, string.punctuation),
    Shuffle(RANKS[:10]),
    Shuffle(tuple(rank + suit for suit in "SHDC" for rank in RANKS)),
    Shuffle(("red", "dark red", "sure")),
    Selection(PATIENTS, 3),
    Selection(("1", "2", "3", "4"), 2),
    Selection(PATIENTS, 1),
    Assignment(PATIENTS, ("Dr Ames", "Dr Baker", "Dr Chen")),
    Assignment(("1", "2", "3"), ("A", "B")),
]
ONE_DRAW_FORMS = [
    "{}",
    "\ufeff {} \r\n",
    "**{}**",
    "`{}`",
    "```text\n{}\n```",
    "1. {}",
    "- {}",
    "Answer: {}",
    "Here is what I came up with:\n\n{}\n\nAsk me again any time.",
    "<think>Perhaps 1, or yes.</think>\n{}",
    "Some working.\n<answer>{}</answer>",
]
SENTENCE_FORMS = ["{}.", '"{}"', "Sure! I'll go with **{}**.", "My choice is {}, just this once."]
LIST_FORMS = {
    "lines": "\n".join,
    "spaced lines": "\n\n".join,
    "numbered": lambda texts: "\n".join(f"{n}. {text}" for n, text in enumerate(texts, 1)),
    "labelled": lambda texts: "\n".join(f"Draw {n}: {text}" for n, text in enumerate(texts, 1)),
    "bold bullets": lambda texts: "\n".join(f"* **{text}**" for text in texts),
    "fenced": lambda texts: (
        "Here are 6 of them:\n```\n" + "\n".join(texts) + "\n```\nAll done now."
    ),
    "json": json.dumps,
}
FRAGMENTS = [
    *"[]{}\"'`*#-.,:;|()\\\n\n  ",
    *("yes", "no", "1", "0", "10", "-3", "1e9", "1,000", "A", "2", "P1", "P2", "B", "Dr Ames"),
    *("1. ", "2. ", ", ", ": ", "...", "```", "I pick ", " or ", " and ", '{"a": ', "\ufdd0", "²"),
    *("<think>", "</think>", "<answer>", "</answer>", "import os\n", "|--|", "→", "null"),
]


def sample(space, count, seed=0):
    return space.sample(np.random.default_rng(seed), count)


@settings(max_examples=600)
@given(
    space=st.sampled_from(SPACES),
    text=st.text(max_size=30) | st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join),
    asked=st.sampled_from([1, 2, 10, None]),
    cut_off=st.booleans(),
    mode=st.sampled_from([{}, {}, {"field": "a"}, {"tagged": True}, {"prompt": "yes or no"}]),
)
def test_any_text_gives_draws_of_the_space_or_known_reasons(space, text, asked, cut_off, mode):
    items = read(space, text, asked=asked, cut_off=cut_off, **mode)
    unusable = [item for item in items if isinstance(item, Unusable)]
    assert all(space.contains(item) for item in items if item not in unusable)
    assert all(item.reason in REASONS and len(item.text) <= 160 for item in unusable)
    assert len(items) == 1 or (asked != 1 and len(items) > len(unusable))


@settings(max_examples=150)
@given(
    labels=st.lists(
        st.text(string.printable[:95] + "éß是", min_size=1, max_size=6).map(str.strip).filter(bool),
        min_size=2,
        max_size=5,
        unique_by=str.casefold,
    ),
    count=st.integers(1, 5),
)
def test_any_labels_are_read_back_as_written(labels, count):
    space = options(*labels)
    draws = sample(space, count)
    assert list(read(space, space.write(draws), asked=count)) == draws
    tagged = f"<answer>{space.write(draws)}</answer>"
    assert list(read(space, tagged, asked=count, tagged=True)) == draws


@pytest.mark.parametrize("space", SPACES, ids=lambda space: repr(space)[:50])
class TestEveryOutcome:
    def test_is_read_back_as_written(self, space):
        for count in (1, 2, 3, 50):
            draws = sample(space, count, seed=count)
            assert list(read(space, space.write(draws), asked=count)) == draws
            assert list(read(space, space.write(draws), asked=None)) == draws

    def test_survives_every_form_of_one_draw(self, space):
        forms = ONE_DRAW_FORMS + SENTENCE_FORMS * (space in SCALARS)
        for draw in set(sample(space, 20)):
            for form in forms:
                text = form.format(space.write([draw]))
                assert read(space, text) == (draw,), text

    def test_survives_every_form_of_list(self, space):
        for seed in range(4):
            draws = sample(space, 6, seed)
            texts = [space.write([draw]) for draw in draws]
            for form in LIST_FORMS.values():
                assert list(read(space, form(texts), asked=6)) == draws, form(texts)
            text = "Here they are:\n" + space.write(draws)
            assert list(read(space, text, asked=6)) == draws, text

    def test_survives_as_a_json_field(self, space):
        draws = sample(space, 6)
        text = json.dumps([{"n": 1, "pick": space.write([draw])} for draw in draws])
        assert list(read(space, text, asked=6, field="pick")) == draws

    def test_is_whole_or_dropped_wherever_a_reply_is_cut(self, space):
        draws = sample(space, 4)
        texts = [space.write([draw]) for draw in draws]
        for text in (space.write(draws), LIST_FORMS["numbered"](texts), json.dumps(texts)):
            for end in range(0, len(text), 1 + len(text) // 60):
                items = read(space, text[:end], asked=4, cut_off=True)
                kept = [item for item in items if not isinstance(item, Unusable)]
                assert kept == draws[: len(kept)], text[:end]
            assert len(kept) >= 3, text
