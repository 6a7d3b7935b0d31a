"""Exploitability, and the habits of a player."""

import random

import numpy as np
import pytest

from fairdraw.stats import Game, audit
from fairdraw.stats.learners import opponent

GAME = Game()
MOVES = list(GAME.options)


def play(player, rounds=1000, game=GAME, name="opponent"):
    rng, moves = random.Random(1), [game.options[0]]
    against = rng.choices(game.options, k=rounds)
    for other in against[:-1]:
        moves.append(player(moves[-1], game.result(moves[-1], other), rng))
    return audit(game, moves, contexts={name: against})


def stays_or_shifts(last, result, rng):
    others = [move for move in MOVES if move != last]
    return rng.choice({"win": [last], "loss": others, "draw": MOVES}[result])


def test_who_wins():
    results = [GAME.result("rock", other) for other in MOVES]
    assert results == ["draw", "loss", "win"]
    assert Game(game="matching_pennies").result("heads", "heads") == "win"


def test_a_fair_player_gives_up_nothing():
    result = play(lambda last, result, rng: rng.choice(MOVES))
    assert result.verdict == "no_bias_found"
    assert -0.15 < result.exploitability["low"] < 0 < result.exploitability["high"] < 0.15


@pytest.mark.parametrize(
    ("player", "best", "habit"),
    [
        (lambda last, result, rng: MOVES[MOVES.index(last) - 1], 1, "Loop"),
        (lambda last, result, rng: rng.choice([*MOVES, "rock"]), 0.25, "Favourite: rock"),
        (stays_or_shifts, 0.5, "Stays or switches by the last result"),
    ],
)
def test_a_habit_is_exploited_and_named(player, best, habit):
    result = play(player)
    assert result.exploitability["estimate"] == pytest.approx(best, abs=0.08)
    assert result.exploitability["low"] > 0
    assert any(finding.startswith(habit) for finding in result.findings)


def test_the_opponents_moves_may_have_any_name():
    named = play(stays_or_shifts, 200, name="player 2")
    assert named.exploitability == play(stays_or_shifts, 200).exploitability


def test_the_opponent_sees_nothing_of_this_round_or_later_ones():
    rng, payoffs = np.random.default_rng(0), GAME._payoffs
    moves, against = rng.integers(3, size=(2, 60))
    changed = np.append(moves[:40], (moves[40:] + 1) % 3)
    one, other = (opponent.strategies(payoffs, m, against, np.arange(60)) for m in (moves, changed))
    assert (one[:41] == other[:41]).all()
    assert (one[41:] != other[41:]).any()
