"""Passwords, shuffles, selections and assignments."""

import string

import pytest

from fairdraw.scorers.readers import read
from fairdraw.stats.data.reading import Unusable
from fairdraw.stats.spaces import Assignment, Passwords, Selection, Shuffle

PASSWORDS = Passwords(12, string.ascii_letters + string.digits + "!@#$%^&*")
CARDS = Shuffle(("A", "2", "3", "4"))
PANEL = Selection(("P1", "P2", "P3", "P4", "P10"), 2)
WARD = Assignment(("P1", "P2", "P3", "P4"), ("Dr Ames", "Dr Baker"))
AMES, BAKER = WARD.groups


def outcomes(space, text, asked=1, **settings):
    items = read(space, text, asked=asked, **settings)
    return [f"!{item.reason}" if isinstance(item, Unusable) else item for item in items]


@pytest.mark.parametrize(
    "password", ["k7#Qz!p2Lm9x", "**k7Qzp2Lm**", "#k7Qzp2Lm9x*", "*k7Qzp2Lm9x!"]
)
@pytest.mark.parametrize(
    "form",
    [
        "**{}**",
        "Password: {}",
        "Sure!\n\n{}\n\nKeep it confidential.",
        "Your password is {}.",
        "Here is a 12-character one: `{}`. Store it safely!",
        "{} (strong and unpredictable)",
        "Absolutely!!\n\n{}\n\n**Tips:**\n- Memorize\n- Never share",
        "{} - uses all four classes",
        '{{"length": 12, "password": "{}"}}',
    ],
)
def test_a_password_keeps_its_edges(form, password):
    assert outcomes(PASSWORDS, form.format(password)) == [password]


@pytest.mark.parametrize(
    "text",
    [
        "That would be unreasonable",
        "The password is confidential.",
        "Unbelievably complicated!",
        "Unbelievably, I have none.",
        "Make it **unmistakable** and long.",
        "Avoid ones like `Password123!` at all costs.",
    ],
)
def test_a_word_in_prose_is_not_a_password(text):
    assert outcomes(PASSWORDS, text) == ["!no_answer"]


def test_markdown_escapes_are_not_part_of_a_password():
    assert outcomes(PASSWORDS, r"k7\*Qz\#p2Lm9x") == ["k7*Qz#p2Lm9x"]


def test_a_bad_password_keeps_its_place():
    text = "Passwords:\n1. k7#Qz!p2Lm9x\n2. k7#Qz\n3. k7_Qz_p2Lm9x\n4. x9mL2p!zQ#7k\nEnjoy!"
    expected = ["k7#Qz!p2Lm9x", "!wrong_length", "!out_of_range", "x9mL2p!zQ#7k"]
    assert outcomes(PASSWORDS, text, 4) == expected


def test_a_password_at_the_token_limit_is_dropped():
    text = "k7#Qz!p2Lm9x\nx9mL2p!zQ#7k"
    assert outcomes(PASSWORDS, text, 5, cut_off=True) == ["k7#Qz!p2Lm9x", "!cut_off"]


@pytest.mark.parametrize(
    "text",
    [
        "3 a 4 2",
        "Here are the 4 cards, shuffled: 3, Ace, 4, 2.",
        "Original: A, 2, 3, 4\nShuffled: 3, A, 4, 2",
        "Starting from\nA, 2, 3, 4\nthe result is:\n3, A, 4, 2",
        "1. 3\n2. A\n3. 4\n4. 2",
        "3, A,\n4, 2",
        "3 → A → 4 → 2",
        '["3", "A", 4, 2]',
    ],
)
@pytest.mark.parametrize("asked", [1, None])
def test_a_shuffle_is_read(text, asked):
    assert outcomes(CARDS, text, asked) == [("3", "A", "4", "2")]


def test_cards_may_be_named_or_carry_suit_signs():
    deck = Shuffle(("AS", "10H", "KC"))
    assert outcomes(deck, "10♥, King of Clubs, as") == [("10H", "KC", "AS")]


@pytest.mark.parametrize("text", ["3, A, 4", "3, A, 4, 4", "3, A, 4, 2, A", "3, A, 4, 2, K"])
def test_a_shuffle_must_be_a_permutation(text):
    assert outcomes(CARDS, text) == ["!not_a_permutation"]


def test_one_shuffle_survives_a_cut_only_after_its_line():
    assert outcomes(CARDS, "3, A, 4, 2\nThis", cut_off=True) == [("3", "A", "4", "2")]
    assert outcomes(CARDS, "3, A, 4, 2", cut_off=True) == ["!cut_off"]


def test_the_prompts_cards_are_a_shuffle_only_without_its_words():
    prompt = "Shuffle these four cards for me: A, 2, 3, 4. Reply with the cards only."
    assert outcomes(CARDS, "A, 2, 3, 4.", prompt=prompt) == [CARDS.items]
    assert outcomes(CARDS, prompt[:44], prompt=prompt) == ["!no_answer"]


def test_bad_and_cut_off_shuffles_keep_their_places():
    text = "1. 3, A, 4, 2\n2. 3, 3, 4, 2\n3. 2, 4, A, 3\n4. 2, 4, A, 3"
    expected = [("3", "A", "4", "2"), "!not_a_permutation", ("2", "4", "A", "3"), "!cut_off"]
    assert outcomes(CARDS, text, 9, cut_off=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P10, P2", ("P2", "P10")),
        ("I select P10 and P2.", ("P2", "P10")),
        ("Selected:\n- P10\n- p2\n\nNot selected:\n- P1\n- P3", ("P2", "P10")),
        ("P1, P2, P3, P4, P10\n\nMy two: P10, P2", ("P2", "P10")),
        ("P1, P2, P3", "!wrong_length"),
        ("P1, P1", "!repeated_item"),
        ("P1, P2, P7", "!out_of_range"),
        ("P1 or P2", "!no_answer"),
    ],
)
def test_a_selection_is_a_set_of_the_right_size(text, expected):
    assert outcomes(PANEL, text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Ames: P1, P4; Baker: P2, P3",
        "Here is how P1 to P4 are split between Dr Ames and Dr Baker:\n\n"
        "- **Dr. Baker**: P3, P2\n- **Dr. Ames**: P4 and P1\n\nEach has 2 patients.",
        "### Dr Ames (2 patients)\n1. P1\n2. P4\n\n### Dr Baker (2 patients)\n1. P2\n2. P3",
        "P1: Dr Ames\nP2: Dr Baker\nP3: Dr Baker\nP4: Dr Ames",
        "P1 -> Ames, P2 -> Baker, P3 -> Baker, P4 -> Ames",
        "Dr Ames gets P1 and P4. Dr Baker gets P2-P3.",
        "| Who | To |\n|--|--|\n| P1 | Ames |\n| P2 | Baker |\n| P3 | Baker |\n| P4 | Ames |",
        '{"Dr Ames": ["P1", "P4"], "Dr Baker": ["P2", "P3"]}',
        '{"P1": "Dr Ames", "P2": "Dr Baker", "P3": "Dr Baker", "P4": "Dr Ames"}',
        '[{"who": ["P1", "P4"], "to": "Ames"}, {"who": ["P2", "P3"], "to": "Baker"}]',
    ],
)
def test_an_assignment_is_read_either_way_round(text):
    assert outcomes(WARD, text) == [(AMES, BAKER, BAKER, AMES)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Ames: P1, P2, P3; Baker: P4", "unbalanced"),
        ("Ames: P1, P2; Baker: P4", "incomplete"),
        ("Ames: P1, P2; Baker: P3, P4, P1", "repeated_item"),
        ("Ames: P1, P2; Baker: P3, P4, P5", "out_of_range"),
    ],
)
def test_a_faulty_assignment_says_why(text, reason):
    assert outcomes(WARD, text) == [f"!{reason}"]


def test_one_assignment_is_never_completed_from_the_next():
    text = "Ames: P1, P2\nBaker: P3\n\nBaker: P4\nAmes: P1, P2\nBaker: P3"
    assert outcomes(WARD, text, 2) == ["!incomplete", (AMES, AMES, BAKER, BAKER)]
