"""Comparing two sources, and telling a liking for a word from one for a position."""

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Distribution, Options, Shuffle
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.tests.rotation import rotation_findings
from fairdraw.stats.two_sample.compare import compare

COIN = Options()
TRADES = Options(("buy", "sell", "hold"))


def singly(draws):
    return [Reading((draw,)) for draw in draws]


def chains(rng, switch, replies=20):
    rows = (rng.random((replies, 30)) < switch).cumsum(axis=1) + rng.integers(2, size=(replies, 1))
    return [Reading(tuple(COIN.options[side % 2] for side in row)) for row in rows]


def test_two_coins_get_fishers_exact_pvalue():
    first, second = (singly(["yes"] * yes + ["no"] * (50 - yes)) for yes in (30, 19))
    exact = stats.fisher_exact([[30, 20], [19, 31]]).pvalue
    assert compare(COIN, first, second).pvalue == pytest.approx(exact, abs=0.006)


def test_sources_with_the_same_fault_are_alike():
    rng = np.random.default_rng(1)
    pvalues = [compare(COIN, chains(rng, 0.05), chains(rng, 0.05)).pvalue for _ in range(40)]
    assert sum(pvalue <= 0.05 for pvalue in pvalues) <= 5


def test_sources_that_differ_only_in_switching_differ_in_repeats():
    rng = np.random.default_rng(1)
    difference = compare(COIN, chains(rng, 0.5), chains(rng, 0.7))
    assert (difference.aspect, difference.pvalue < 0.001) == ("repeats", True)


@pytest.mark.parametrize("space", [Distribution(), Shuffle()], ids=lambda space: space.kind)
def test_large_and_unequal_cells_can_be_compared(space):
    rng = np.random.default_rng(1)
    first, second = space.sample(rng, 3001), space.sample(rng, 333)
    assert compare(space, singly(first), singly(second)).pvalue > 0.01
    assert compare(space, singly(first), singly(sorted(second)[:150])).pvalue < 0.001


def test_one_reply_is_too_few_to_compare():
    assert compare(COIN, singly(["yes"]), singly(["yes", "no"] * 20)) is None
    assert compare(COIN, [], []) is None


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
    [word] = map(sentence, rotation_findings(TRADES, counts(lambda rotation: 1, sizes), 0.01))
    [place] = map(sentence, rotation_findings(TRADES, counts(lambda first: first, sizes), 0.01))
    assert word.startswith("Liking for a word: across the 3 orders, sell came up")
    assert place.startswith("Liking for a position")
    assert "place 1" in place


def test_following_unequal_weights_in_every_order_is_no_liking():
    space = Options(TRADES.options, (2, 3, 5))
    asked = dict(zip(space.options, (200, 300, 500), strict=True))
    assert rotation_findings(space, dict.fromkeys(range(3), asked), 0.01) == []


def test_a_missing_rotation_gives_no_finding():
    assert rotation_findings(TRADES, {0: {"buy": 100}}, 0.01) == []
