"""Faults that the shares hide, and harmless ones, with a slice of benchmarks/faults.py."""

import itertools
import runpy
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from fairdraw.stats import Distribution, Game, Integers, Options, Passwords, Shuffle, Uuids, audit
from fairdraw.stats.spaces.cards import card_traits
from fairdraw.stats.spaces.digits import Digits
from fairdraw.stats.spaces.shuffle import cards

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
sys.path.append(str(BENCHMARKS))
BENCHMARK = runpy.run_path(str(BENCHMARKS / "faults.py"))
FIXED, EARLY, ASSERT = (BENCHMARK[door] for door in ("FIXED", "EARLY", "ASSERT"))
SLICE = [
    *((name, FIXED) for name in BENCHMARK["CASES"]),
    *itertools.product(
        ["six digits, none twice", "a player that copies", "heights, to the nearest 5"],
        [EARLY, ASSERT],
    ),
    ("a coin, now yes, yes, no, no", ASSERT),
]
NORMAL, SIX_DIGITS = Distribution("norm"), Integers(100_000, 999_999)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def said(result):
    return "\n".join([*result.findings, *result.warnings])


@pytest.mark.parametrize(("name", "door"), SLICE)
def test_a_source_passes_only_if_it_is_harmless(name, door):
    passed = BENCHMARK["passes"](name, door, np.random.default_rng(1))
    assert passed == BENCHMARK["CASES"][name].should_pass


@pytest.mark.parametrize(("low", "high"), [(0, 255), (1, 1000), (-2345, 9876), (-7100, -1203)])
def test_every_number_of_a_range_once_is_on_target_in_every_view_of_digits(low, high):
    views = Digits(low, high, np.arange(low, high + 1)).views()
    assert views
    assert [view.worst_part().distance for view in views] == pytest.approx([0] * len(views))


def test_a_number_with_no_digit_twice_is_sized_by_all_its_digits(rng):
    draws = [n for n in SIX_DIGITS.sample(rng, 3000) if len(set(str(n))) == 6]
    result = audit(SIX_DIGITS, draws, tolerance=0.1)
    assert result.tolerance_verdict == "beyond"
    assert result.distance == pytest.approx(1 - 9 * 9 * 8 * 7 * 6 * 5 / 900_000)
    assert "Repeated digits avoided" in said(result)


def test_the_digits_of_a_vast_range_are_tested(rng):
    space = Integers(0, 10**30)
    draws = space.sample(rng, 200)
    assert audit(space, draws).verdict == "no_bias_found"
    with_a_seven = [n - n % 1000 + 700 + n % 100 for n in draws]
    [share] = audit(space, with_a_seven).tests["digits.position"].effects
    assert (share.event, share.observed) == ("digit 3 from the end was '7'", 1)


def test_the_chances_of_ranks_and_suits_are_those_of_all_the_orders_and_hands():
    deck = ("AS", "AH", "AD", "2S", "2H", "3S", "4C")
    orders = np.array(list(itertools.permutations(range(len(deck)))))
    hands = np.array(list(itertools.combinations(range(len(deck)), 4)))
    rank, suit = card_traits(deck)
    for count in (rank.neighbours(orders), suit.neighbours(orders), rank.repeats(hands)):
        seen = Counter(count.counts.tolist())
        shares = [seen[number] / len(count.counts) for number in range(len(count.pmf))]
        assert count.pmf.tolist() == pytest.approx(shares)


def test_only_cards_have_ranks_and_suits():
    assert not card_traits(("cats", "cath", "dogs"))
    assert not card_traits(cards(13))
    assert len(card_traits(("ace of spades", "ace of hearts", "two of hearts"))) == 2


def test_single_cards_that_never_repeat_a_rank_are_found(rng):
    deck = Options(cards(52))
    draws = deck.sample(rng, 1500)
    kept = [next(same) for _, same in itertools.groupby(draws, key=lambda card: card[:-1])]
    assert audit(deck, draws).verdict == "no_bias_found"
    assert "going by the rank" in said(audit(deck, kept))


@pytest.mark.parametrize("back", [2, 3])
def test_a_player_that_copies_an_earlier_move_of_the_opponent_is_exploited(rng, back):
    against = Game().sample(rng, 600)
    moves = np.roll(against, back).tolist()
    result = audit(Game(), moves, contexts={"opponent": against}, tolerance=0.1)
    assert result.exploitability["low"] > 0.8
    assert result.tolerance_verdict == "beyond"


@pytest.mark.parametrize("step", [0.5, 0.25, 0.2, 0.005])
def test_rounding_to_a_step_is_no_bias(rng, step):
    result = audit(NORMAL, np.round(rng.normal(size=2000) / step) * step)
    assert result.verdict == "no_bias_found"
    assert f"rounded to steps of {step}," in said(result)


@pytest.mark.parametrize(
    ("space", "draw"),
    [
        (Distribution("uniform", (0, 100)), lambda x: round(x / 25) * 25),
        (Distribution("uniform", (0, 1000)), lambda x: round(x / 500) * 500),
        (Distribution(), lambda x: (int(x * 1000) + 0.5) / 1000),
        (Integers(0, 1000), lambda n: round(n / 5) * 5),
    ],
)
def test_a_few_round_values_or_one_last_digit_is_not_rounding(rng, space, draw):
    result = audit(space, list(map(draw, space.sample(rng, 1500))), tolerance=0.1)
    assert result.verdict == "biased"
    assert result.tolerance_verdict != "within"


@pytest.mark.parametrize("space", [NORMAL, SIX_DIGITS, Passwords(), Uuids(), Shuffle()], ids=repr)
def test_a_rare_slip_to_one_value_is_sized_by_its_share(rng, space):
    draws = space.sample(rng, 4000)
    draws[::500] = [draws[0]] * 8
    result = audit(space, draws, tolerance=0.1)
    assert (result.verdict, result.tolerance_verdict) == ("biased", "within")
    assert result.views["favoured"]["distance"] < 0.005


def test_a_small_pool_of_passwords_is_no_rare_slip(rng):
    pool = Passwords().sample(rng, 100_000)
    draws = [pool[index] for index in rng.integers(len(pool), size=3000)]
    assert audit(Passwords(), draws, tolerance=0.1).tolerance_verdict == "undecided"


def test_cutting_off_at_hundredths_is_found_and_is_small(rng):
    result = audit(Distribution(), rng.integers(100, size=20_000) / 100, tolerance=0.05)
    assert (result.verdict, result.tolerance_verdict) == ("biased", "within")


def test_a_fault_that_no_view_sees_blocks_a_pass_only_if_the_sample_lacks_it(rng):
    space = Shuffle(list("abcdefghij"))

    def split():
        orders = np.array(space.sample(rng, 9000))
        is_split = (np.diff(space.encode(orders.tolist())) != 1).all(axis=1)
        return list(map(tuple, orders[is_split][:3000].tolist()))

    new = audit(space, split(), against=space.sample(rng, 3000), tolerance=0.15)
    assert new.tolerance_verdict == "undecided"
    assert "found a fault that the sample lacks" in said(new)
    assert audit(space, split(), against=split(), tolerance=0.15).tolerance_verdict == "within"
