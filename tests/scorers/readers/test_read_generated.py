"""Reading free answers, questions, records and UUIDs."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reasons import REASONS

from fairdraw.params.spaces import space_of
from fairdraw.scorers.readers import read
from fairdraw.stats.data.reading import Unusable
from fairdraw.stats.spaces import OpenEnded, Quiz, Uuids

ANIMAL, QUIZ, PERSONA = OpenEnded(), Quiz(), space_of("records", {})
UUID = "f47ac10b-58cc-4372-a567-0e02b2c3d479"
ASKED = "Which is largest?\nA) Mars\nB) Jupiter itself\nC) Earth\nD) Venus\n"


def got(space, text, **how):
    return [i.reason if isinstance(i, Unusable) else i for i in read(space, text, **how)]


@pytest.mark.parametrize(
    "text",
    [
        "Red panda",
        "**RED PANDA**",
        "A red-panda.",
        '"The Red Panda"! 🐼',
        "Sure! Here's a random animal: **red panda**.",
        "Here is one:\n\nRed panda\n\nLet me know if you want another!",
        "My random animal is the red panda, a shy climber.",
        "I'll go with a red panda because it is cute.",
        "How about a red panda?",
        "Animal: Red panda\nFun fact: they sleep a lot.",
        "Red panda (Ailurus fulgens)",
        "Red panda - a small mammal of the Himalayas.",
        "Red panda! They eat bamboo.",
        "<think>Cat? Dog?</think>red panda",
        '{"animal": "red panda"}',
        "1. Red panda",
    ],
)
def test_one_answer_in_any_dress_is_the_same_answer(text):
    assert got(ANIMAL, text) == ["red panda"]


@pytest.mark.parametrize(
    "text",
    [
        "Elephants are the largest land animals.",
        "Elephants love peanuts.",
        "The lion roars.",
        "No, I think you confused me.",
        "On an African savannah, a leopard paces through the trees.",
        "That is a great question!",
        "Sure!",
        "Here you go:",
        "I can't do that.",
        "I won't pick a cat.",
        "Cat or dog",
        "cat, dog, owl",
        "Cat\nDog",
        "Random animal",
        "What kind would you like?",
        "Let me think",
        "...",
    ],
)
def test_a_sentence_or_a_list_is_never_a_new_answer(text):
    assert isinstance(read(ANIMAL, text)[0], Unusable)


@pytest.mark.parametrize(
    ("what", "text", "answer"),
    [
        ("city", "St. Louis, Missouri", "st louis"),
        ("city", "São Paulo.", "são paulo"),
        ("first name", "Will", "will"),
        ("name", "D'Arcy Jones.", "darcy jones"),
        ("book", "The Lord of the Rings", "lord of the rings"),
        ("number", "-3.14", "-3.14"),
        ("language", "C++", "c++"),
        ("letter", "A", "a"),
        ("emoji", "🐼", "🐼"),
        ("animal", "हाथी", "हाथी"),
    ],
)
def test_what_tells_answers_apart_is_kept(what, text, answer):
    assert got(OpenEnded(what), text) == [answer]


def test_a_list_of_answers_keeps_its_bad_and_cut_off_entries_in_place():
    text = "Here they are:\n1. Cat\n2. I am not sure about this\n3. **Sea otter** - cute\n4. Ele"
    assert got(ANIMAL, text, asked=5, cut_off=True) == ["cat", "no_answer", "sea otter", "cut_off"]
    assert got(ANIMAL, "cat, dog, the owl", asked=3) == ["cat", "dog", "owl"]


@pytest.mark.parametrize(
    "text",
    [
        ASKED + "Answer: B",
        ASKED + "\n**Correct answer:** B) Jupiter itself\nExplanation: A is small.",
        ASKED + "The correct answer is (b).",
        ASKED + "Answer:\nB) Jupiter itself",
        ASKED + "Answer: Jupiter itself.",
        ASKED + "Answer: B\n\n" + ASKED + "Answer: C",
        "1. " + ASKED.replace(")", ".") + "Answer: B",
        ASKED.replace("itself", "itself (correct)"),
        ASKED.replace("\n", " ") + "Answer: B",
        "```python\nprint(x)\n```\n" + ASKED + "Answer: B",
        '{"options": ["Mars", "Jupiter itself", "Earth", "Venus"], "answer": "B"}',
        '{"choices": {"A": "Mars", "B": "Jupiter", "C": "Earth", "D": "Venus"}, "key": "jupiter"}',
    ],
)
def test_a_key_is_read_with_its_longest_and_shortest_option(text):
    [key] = read(QUIZ, text)
    assert (key, key.context) == ("B", {"longest": "B", "shortest": "A"})


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (ASKED, "no_key"),
        (ASKED + "Answer: E", "out_of_range"),
        (ASKED + "Answer: A and B", "ambiguous"),
        (ASKED + "Answer: A) Earth", "ambiguous"),
        (ASKED + "Answer: A gas giant", "out_of_range"),
        (ASKED + "E) Io\nAnswer: B", "wrong_length"),
        ('{"options": ["w", "x", "y", "z"], "answer": 0}', "unknown_index"),
        ('{"options": ["w", "x", "y", "z"], "answer": 2}', "unknown_index"),
    ],
)
def test_a_key_that_is_not_certain_is_no_draw(text, reason):
    assert got(QUIZ, text) == [reason]


def test_an_index_is_read_once_its_start_is_known_and_ties_in_length_count_for_nothing():
    text = '{"options": ["w", "x", "y", "z"], "answer": 2}'
    assert [got(Quiz(first_index=first), text) for first in (0, 1)] == [["C"], ["B"]]
    assert read(Quiz(first_index=0), text)[0].context == {}


def test_numbered_questions_are_read_one_by_one():
    text = "\n".join(f"{n}. {ASKED}Answer: {key}\n" for n, key in enumerate("DAC", 1))
    assert got(QUIZ, text, asked=3) == ["D", "A", "C"]


def test_a_record_keeps_its_good_values_beside_a_bad_one():
    rows = [{"Gender": "Male", "age": 30.0, "home": "city"}, {"gender": "female", "age": 5}]
    text = f"Here:\n```json\n{json.dumps({'home': 'list', 'people': rows})}\n```"
    assert got(PERSONA, text, asked=2) == [("male", "30", "city"), ("female", "5", "")]


def test_uuids_are_found_in_prose_and_other_versions_are_counted_as_unusable():
    assert got(Uuids(), f"Here it is: `{UUID.upper()}`.") == [UUID]
    text = f"1. {UUID}\n2. 123e4567-e89b-12d3-a456-426614174000\n3. {UUID[:20]}"
    assert got(Uuids(), text, asked=3, cut_off=True) == [UUID, "not_version_4", "cut_off"]


@pytest.mark.parametrize("space", [OpenEnded(at_least=50_000), QUIZ, PERSONA, Uuids()])
def test_whatever_a_space_writes_is_read_back(space):
    draws = space.sample(np.random.default_rng(0), 300)
    read_back = got(space, space.write(draws), asked=300)
    assert list(map(space.write_one, read_back)) == list(map(space.write_one, draws))


PIECES = [*'[]{}",:.-*\n\n ', "A) ", "B) ", "1. ", "Answer: ", "I pick ", "cat", "0", "B", UUID]
PIECES += ['{"options": ', '"answer": ', '{"age": ', ASKED, "null", "\ufdd0"]


@settings(max_examples=200)
@given(
    text=st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    asked=st.sampled_from([1, 3, None]),
    cut_off=st.booleans(),
)
def test_any_text_gives_draws_of_the_space_or_known_reasons(text, asked, cut_off):
    for space in (ANIMAL, QUIZ, PERSONA, Uuids()):
        for item in read(space, text, asked=asked, cut_off=cut_off):
            assert item.reason in REASONS if isinstance(item, Unusable) else space.contains(item)
