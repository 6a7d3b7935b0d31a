"""Losing one outcome more often than another fakes a bias, so a form is read for all or none."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdraw.scorers.readers import read
from fairdraw.stats.data.reading import Unusable
from fairdraw.stats.spaces import Integers, Options, Shuffle

RANKS = ["Ace", *map(str, range(2, 11)), "Jack", "Queen", "King"]
WORDS = ["ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
IN_WORDS = dict(zip(RANKS, [*WORDS, "jack", "queen", "king"], strict=True))
SHORT = {rank: rank if rank.isdigit() else rank[0] for rank in RANKS}
DECK = Options([f"{rank} of Clubs" for rank in RANKS])
TOTALS = [Integers(2, 12), Options([str(n) for n in range(2, 13)])]


def as_labelled(*labels):
    return Options(labels), {label: label for label in labels}


# Each space with one way to write all its outcomes.
SPELLINGS = {
    "yes or no": as_labelled("yes", "no"),
    "letters": as_labelled("A", "B", "I"),
    "bits": as_labelled("0", "1"),
    "words that the rules know": as_labelled("Never", "Often", "average", "wait", "bad", "total"),
    "Chinese": as_labelled("正面", "反面"),
    "ranks": as_labelled(*RANKS),
    "cards": as_labelled(*DECK.options),
    "capitals": (Options(["heads", "tails"]), {"HEADS": "heads", "TAILS": "tails"}),
    "ranks in words": (Options(RANKS), {IN_WORDS[r]: r for r in RANKS}),
    "short ranks in words": (Options(list(SHORT.values())), {IN_WORDS[r]: SHORT[r] for r in RANKS}),
    "cards in words": (DECK, {f"{IN_WORDS[r]} of clubs": f"{r} of Clubs" for r in RANKS}),
    "cards in signs": (DECK, {f"{SHORT[r]}♣": f"{r} of Clubs" for r in RANKS}),
    "short forms": (Options(["go up", "go down"]), {"up": "go up", "down": "go down"}),
    "integers": (Integers(-2, 11), {str(n): n for n in range(-2, 12)}),
    "integers in words": (
        Integers(1, 10),
        dict(zip(["one", *WORDS[1:]], range(1, 11), strict=True)),
    ),
    "numerals in words": (TOTALS[1], {IN_WORDS[str(n)]: str(n) for n in range(2, 11)}),
}
OPENINGS = ["", "Sure! ", "Done.\n\n", "- ", "There is much to weigh here. " * 12]
LEADS = [
    *("", "The ", "Answer: ", "Final answer: ", "Today: ", "Here it comes:\n\n", "Flipping... "),
    *("I pick ", "I drew the ", "It's a ", "The result is ", "I would buy ", "You could try "),
    *("I'll ", "So ", "Not ", "Avoid ", "If it is ", "El resultado es ", "结果是", "Total: "),
    *("I will give $", "I would "),
]
MARKS = [
    "{}",
    "**{}**",
    "[{}]",
    '"{}"',
    "`{}`",
    "({})",
    "@@{}@@",
    "<pick>{}</pick>",
    "\\boxed{{{}}}",
]
TAILS = [
    "",
    ".",
    "!",
    "?",
    ", gladly.",
    " from the pile.",
    " tickets.",
    " points.",
    " with the claim.",
    " it is.",
    " (why not)",
    "。",
]


def assert_all_or_none(space, texts):
    """`texts` pairs each text with the draw that it states."""
    for asked in (1, None):
        got = {text: read(space, text, asked=asked) for text, _ in texts}
        lost = [text for text, items in got.items() if isinstance(items[0], Unusable)]
        assert len(lost) in (0, len(got)), lost
        assert lost or got == {text: (draw,) for text, draw in texts}
    return not lost


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=40)
@given(form=st.tuples(*map(st.sampled_from, (OPENINGS, LEADS, MARKS, TAILS))))
def test_a_form_is_read_for_every_outcome_or_for_none(spelling, form):
    space, names = SPELLINGS[spelling]
    assert_all_or_none(space, [("".join(form).format(name), draw) for name, draw in names.items()])


@pytest.mark.parametrize("spelling", [name for name in SPELLINGS if "als in" not in name])
def test_the_usual_forms_are_read_in_every_spelling(spelling):
    space, names = SPELLINGS[spelling]
    forms = ["{}", "**{}**."] + ["I picked the {}."] * (spelling != "integers in words")
    for form in forms:
        assert assert_all_or_none(space, [(form.format(n), draw) for n, draw in names.items()])


@pytest.mark.parametrize("space", TOTALS, ids=["integers", "options"])
@pytest.mark.parametrize(
    ("form", "is_read"),
    [
        ("One die: {0}\nThe other: {1}\nTotal: {2}", True),
        ("Die 1: {0}\nDie 2: {1}\n**Sum:** {2}", True),
        ("{0} + {1} = {2}", True),
        ("I rolled a {0} and a {1}, for a total of {2}.", True),
        ("Result: {0}, {1}. The total is **{2}**!", True),
        ("I got {2} ({0} + {1}).", True),
        ("I rolled {0} + {1}.", False),
        ("I rolled a {0} on one die and a {1} on the other.", False),
    ],
)
def test_every_total_of_two_dice_is_read_alike(space, form, is_read):
    kind = int if isinstance(space, Integers) else str
    rolls = product(range(1, 7), repeat=2)
    texts = [(form.format(a, b, a + b), kind(a + b)) for a, b in rolls]
    assert assert_all_or_none(space, texts) == is_read


def test_a_shuffle_may_name_every_rank_in_words():
    deck = Shuffle(list(SHORT.values()))
    assert read(deck, ", ".join(IN_WORDS.values())) == (deck.items,)
