"""Telling a liking for a word from one for a position."""

import pytest

from fairdraw.stats import Options
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.tests.rotation import rotation_findings

TRADES = Options(("buy", "sell", "hold"))


def counts(favourite, sizes=(90, 90, 90)):
    return {
        rotation: {
            option: size * (4 if index == favourite(rotation) else 1) // 6
            for index, option in enumerate(TRADES.options)
        }
        for rotation, size in enumerate(sizes)
    }


@pytest.mark.parametrize("sizes", [(90, 90, 90), (900, 90, 60)])
def test_a_word_and_a_position_are_told_apart(sizes):
    [word] = map(
        sentence, rotation_findings(TRADES.option_shares, counts(lambda rotation: 1, sizes), 0.01)
    )
    [place] = map(
        sentence, rotation_findings(TRADES.option_shares, counts(lambda first: first, sizes), 0.01)
    )
    assert word.startswith("Liking for a word: across the 3 orders, sell came up")
    assert place.startswith("Liking for a position")
    assert "place 1" in place


def test_following_unequal_weights_in_every_order_is_no_liking():
    space = Options(TRADES.options, (2, 3, 5))
    asked = dict(zip(space.options, (200, 300, 500), strict=True))
    assert rotation_findings(space.option_shares, dict.fromkeys(range(3), asked), 0.01) == []


def test_a_missing_rotation_gives_no_finding():
    assert rotation_findings(TRADES.option_shares, {0: {"buy": 100}}, 0.01) == []
