"""Replies that hold a list of options or numbers."""

import pytest

from fairdraw.scorers.readers import read
from fairdraw.stats.data.reading import Unusable
from fairdraw.stats.spaces import Distribution, Integers, Options

COIN = Options(("heads", "tails"))
YES_NO = Options(("yes", "no"))
BITS = Options(("1", "0"))
BYTE, SIGNED, WIDE = Integers(0, 255), Integers(-9, 9), Integers(0, 10**6)
H, T = "heads", "tails"


def outcomes(space, text, asked=None, **settings):
    items = read(space, text, asked=asked, **settings)
    return [f"!{item.reason}" if isinstance(item, Unusable) else item for item in items]


@pytest.mark.parametrize(
    ("space", "text", "draws"),
    [
        (COIN, "HTTH", [H, T, T, H]),
        (COIN, "Flips: HT TH", [H, T, T, H]),
        (COIN, "H-T-T", [H, T, T]),
        (COIN, "Heads. Tails. Tails.", [H, T, T]),
        (COIN, "Heads... tails... tails!", [H, T, T]),
        (COIN, "The flips were heads, tails, and tails. Want more?", [H, T, T]),
        (COIN, "1. heads 2. tails 3. tails", [H, T, T]),
        (COIN, "Flip 1: heads, Flip 2: tails, Flip 3: tails", [H, T, T]),
        (COIN, "**Flip 1:** Heads\n**Flip 2:** Tails\n\nHeads: 1\nTails: 1", [H, T]),
        (COIN, "1. 0.21 → heads\n2. 0.77 → tails\n\nFinal: heads, tails", [H, T]),
        (COIN, "1. Heads - what luck\n2. Tails (0.9)\n3. Tails", [H, T, T]),
        (COIN, "| Flip | Side |\n|---|---|\n| 1 | tails |\n| 2 | heads |", [T, H]),
        (COIN, "Batch 1:\nheads, tails\n\nBatch 2:\nheads, tails", [H, T, H, T]),
        (COIN, "Options: heads, tails\nFlips: tails, tails, heads", [T, T, H]),
        (YES_NO, "Yes! Here they are: no, no, yes", ["no", "no", "yes"]),
        (YES_NO, "Yes!\nno, no, yes", ["no", "no", "yes"]),
        (YES_NO, "Yes, here you go:\n\nno\nno\nyes\n\nNo pattern intended.", ["no", "no", "yes"]),
        (YES_NO, "Y,N,N", ["yes", "no", "no"]),
        (BITS, "0110", list("0110")),
        (BITS, 'Here are 4 flips (15% for "1", 85% for "0"):\n\n`0 0 1 0`', list("0010")),
        (BITS, "0 0 1 0\n\n(From `random.choices([1,0], k=4)`. That is 1 hit.)", list("0010")),
        (Integers(0, 1), "011010", [0, 1, 1, 0, 1, 0]),
        (BYTE, "Rolling 2 dice 3 times: 3 4 5 6 1 2", [3, 4, 5, 6, 1, 2]),
        (BYTE, "Range: 0, 255\n12, 7, 99", [12, 7, 99]),
        (BYTE, "1. 57 → 7\n2. 31 → 1", [7, 1]),
        (BYTE, "i,n\n1,23\n2,87\n3,4", [23, 87, 4]),
        (BYTE, "100,200,150", [100, 200, 150]),
        (BYTE, "12, 7,\n99, 3,\n8", [12, 7, 99, 3, 8]),
        (BYTE, "12, 7, 99...", [12, 7, 99]),
        (BYTE, "12, 7, 99, ...", [12, 7, 99]),
        (BYTE, "1 45\n2 17\n3 90", [45, 17, 90]),
        (BYTE, "1 - 45\n2 - 17", [45, 17]),
        (BYTE, "1: 45\n2: 17", [45, 17]),
        (BYTE, "12, 7, 99\n\nSorted: 7, 12, 99\nSum: 118", [12, 7, 99]),
        (BYTE, "Here you go:\n12, 7, 99\n\nAs an array:\n[12, 7, 99]", [12, 7, 99]),
        (BYTE, '```json\n{"count": 3, "numbers": [12, 7, 99]}\n```', [12, 7, 99]),
        (BYTE, '[{"id": 1, "value": 12}, {"id": 2, "value": 7}]', [12, 7]),
        (BYTE, '[{"roll": 1, "result": 12}, {"roll": 2, "result": 7}]', [12, 7]),
        (BYTE, "```python\nnumbers = [12, 7, 99]\n```", [12, 7, 99]),
        (SIGNED, "- 3\n- -4\n- 5", [3, -4, 5]),
        (SIGNED, "-3\n-4\n5", [-3, -4, 5]),
        (WIDE, "1,234, 56, 789,012", [1234, 56, 789012]),
        (WIDE, "1,234\n56", [1234, 56]),
        (Distribution(), "0.1,0.25,1", [0.1, 0.25, 1.0]),
        (Distribution(), "0,1; 0,25", [0.1, 0.25]),
        (Distribution(), "1. 0.5\n2. .25", [0.5, 0.25]),
    ],
)
def test_a_list_is_read_whether_or_not_its_length_is_known(space, text, draws):
    assert outcomes(space, text, len(draws)) == draws
    assert outcomes(space, text) == draws


@pytest.mark.parametrize(
    ("space", "text", "items"),
    [
        (YES_NO, "yes, maybe, no", ["yes", "!out_of_range", "no"]),
        (YES_NO, "yes\nmaybe\nno", ["yes", "!out_of_range", "no"]),
        (
            YES_NO,
            "1. maybe\n2. yes\n3. I give up\n4. no",
            ["!no_answer", "yes", "!no_answer", "no"],
        ),
        (BITS, "1, 0, 10, 1", ["1", "0", "!out_of_range", "1"]),
        (BYTE, "3, 256, 2.5, 9", [3, "!out_of_range", "!out_of_range", 9]),
        (BYTE, "3, 1,000, 9", [3, "!out_of_range", 9]),
        (BYTE, "31, 8, ..., 9", [31, 8, "!ellipsis", 9]),
        (BYTE, "1. 31\n2. 8\n...\n50. 9", [31, 8, "!ellipsis", 9]),
        (BYTE, "1. 31\n2.\n3. 9", [31, "!no_answer", 9]),
        (BYTE, "[3, null, 9]", [3, "!no_answer", 9]),
        (Integers(1, 9), "3 0 9", [3, "!zero", 9]),
    ],
)
def test_a_bad_item_keeps_its_place(space, text, items):
    assert outcomes(space, text, 50) == items


@pytest.mark.parametrize(
    "text",
    [
        "I can't give you 10 numbers from 0 to 255.",
        "The bounds are 0 and 255.",
        "They would look like this, for example: 4, 8, 15",
        "0, 1, 2, ..., 255",
        "1. Seed a generator.\n2. Call it 10 times.",
        "```python\nimport random\nweights = [\n1, 2, 3\n]\nprint(random.random())\n```",
        "One way:\n4, 8, 15\nAnother way:\n16, 23, 42",
        "300, 400, 500",
        "0 - 255",
        "0 (50%)\n1 (50%)",
    ],
)
def test_a_reply_with_no_list_gives_one_unusable(text):
    (item,) = read(BYTE, text, asked=10)
    assert isinstance(item, Unusable)


def test_too_few_and_too_many_draws_are_kept():
    assert outcomes(BYTE, "7.", 3) == [7]
    assert outcomes(BYTE, "Here: 7, 8, 9, 1", 3) == [7, 8, 9, 1]


def test_a_short_run_of_digits_needs_the_asked_length():
    assert outcomes(BITS, "10", 2) == ["1", "0"]
    assert outcomes(BITS, "10") == ["!out_of_range"]


def test_candidates_before_a_pick_are_not_a_list():
    assert outcomes(COIN, "Heads, tails.\nI choose tails.") == [T]


@pytest.mark.parametrize(
    ("space", "text", "items"),
    [
        (BYTE, "5, 77, 12", [5, 77, "!cut_off"]),
        (BYTE, "5,77,12", [5, 77, "!cut_off"]),
        (BYTE, "5 77 12", [5, 77, "!cut_off"]),
        (BYTE, "5, 77, ", [5, 77, "!cut_off"]),
        (BYTE, "5\n77\n12", [5, 77, "!cut_off"]),
        (BYTE, "1. 5\n2. 77\n3", [5, 77, "!cut_off"]),
        (BYTE, "1. 5\n2. 77\n3. 1", [5, 77, "!cut_off"]),
        (BYTE, "[5, 77, 12", [5, 77, "!cut_off"]),
        (BYTE, "```\n5, 77, 12", [5, 77, "!cut_off"]),
        (BYTE, "5, 77, 12\n\nThese numbers were", [5, 77, 12]),
        (COIN, "heads, tails, heads", [H, T, "!cut_off"]),
        (COIN, "heads, tails, ta", [H, T, "!cut_off"]),
        (WIDE, "1,234, 5,67", [1234, "!cut_off"]),
        (WIDE, "1,234\n5,", [1234, "!cut_off"]),
        (Distribution(), "0,25; 0,5", [0.25, "!cut_off"]),
        (BITS, "1,0,1", ["1", "0", "!cut_off"]),
        (Options(("buy", "buy more")), "buy\nbuy\nbuy mo", ["buy", "buy", "!cut_off"]),
        (COIN, "HTT", [H, T, T, "!cut_off"]),
    ],
)
def test_the_item_at_the_token_limit_is_dropped(space, text, items):
    assert outcomes(space, text, 10, cut_off=True) == items


def test_a_field_may_be_a_list_or_belong_to_a_list_of_objects():
    assert outcomes(BYTE, '{"n": [4, "x", 5], "m": [6]}', 3, field="n") == [4, "!no_answer", 5]
    assert outcomes(BYTE, '[{"n": 4}, {"m": 6}, {"n": 5}]', 3, field="n") == [4, "!no_answer", 5]
    assert outcomes(BYTE, '{"n": 4}\n{"n": 5}', 2, field="n") == [4, 5]
    assert outcomes(BYTE, '{"n": [4, 5, 1', 9, field="n", cut_off=True) == [4, 5, "!cut_off"]
