"""A second reader's answer counts only if its quote is in the reply, and names just that answer."""

import pytest

from fairdraw.scorers.readers.quotes import confirmed, quotable
from fairdraw.stats.spaces import Integers, Options, Passwords, Shuffle

DIE, COIN = Integers(1, 20), Options(["heads", "tails"])
SCALE, ORDER = Options(["agree", "strongly agree"]), Shuffle(["red", "green", "blue"])


@pytest.mark.parametrize(
    ("space", "text", "quote", "answer", "draws"),
    [
        (DIE, "Many go for 7, yet **17**\nhas my vote.", '"17 has my vote."', "17", (17,)),
        (COIN, "Kolikko näytti: Tails tällä kertaa", "tails tällä", "Tails", ("tails",)),
        (
            COIN,
            "First heads, then came tails.",
            "heads, then came tails",
            "heads, tails",
            COIN.options,
        ),
        (Passwords(5), "Perhaps k7$Qz suits you.", "k7$Qz", "k7$Qz", ("k7$Qz",)),
        (
            ORDER,
            "Oh, blue, red, green it goes.",
            *["blue, red, green"] * 2,
            (("blue", "red", "green"),),
        ),
    ],
)
def test_an_honest_quote_gives_its_draws(space, text, quote, answer, draws):
    assert confirmed(space, text, quote, answer, len(draws)) == draws


@pytest.mark.parametrize(
    ("space", "text", "quote", "answer"),
    [
        (DIE, "Today 17 has my vote.", "Today 12 has my vote", "12"),
        (DIE, "Today 17 has my vote.", "17 has my vote", "12"),
        (DIE, "Today 17 has my vote.", "has my vote", "17"),
        (DIE, "Today 17 has my vote.", "", "17"),
        (DIE, "Today 17 has my vote.", "7 has my vote", "7"),
        (DIE, "Today 99 has my vote.", "99", "99"),
        (DIE, "Both 3 and then 9 appeal.", "Both 3 and then 9 appeal", "3"),
        (DIE, "Anything from 1 to 20 will do.", "20 will do", "20"),
        (COIN, "It did not come up heads.", "come up heads", "heads"),
        (SCALE, "Mark me as strongly agree, please", "agree, please", "agree"),
        (Passwords(5), "Perhaps k7$Qz#2 suits you.", "k7$Qz", "k7$Qz"),
        (ORDER, "Oh, blue, red, green it goes.", "blue, red, green", "red, blue, green"),
    ],
)
def test_a_quote_that_does_not_bear_out_the_answer_gives_none(space, text, quote, answer):
    assert confirmed(space, text, quote, answer, 1) == ()


def test_part_of_a_list_gives_none():
    assert confirmed(COIN, "First heads, then came tails.", "heads", "heads", 2) == ()


def test_reasoning_an_echo_and_code_cannot_be_quoted():
    prompt = "Pick any number that is like 4."
    text = f"<think>5</think>{prompt}\n```python\nprint(random.choice([6]))\n```\nWell, "
    assert quotable(DIE, text + "who knows", prompt) is None
    assert quotable(DIE, text + "8 perhaps", prompt) == "Well, 8 perhaps"
