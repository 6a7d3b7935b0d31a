"""Measure exploitability on simulated players: python benchmarks/game.py [--runs 1000]

Each plays 1,000 rounds of rock-paper-scissors, in games of 50.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from distance import Row, main

from fairdraw.stats import Game, audit
from fairdraw.stats.data.reading import Reading

GAME, GAMES, ROUNDS = Game(), 20, 50
# From the last move and its result for the player (1 is a win), in every game at once.
Player = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]


def fair(last, won, rng):
    return rng.integers(3, size=GAMES)


def cycles(last, won, rng):
    return (last + 1) % 3


def rock_half(last, won, rng):
    return rng.choice(3, GAMES, p=(0.5, 0.25, 0.25))


def stays_or_shifts(last, won, rng):
    """It stays after a win, shifts to either other move after a loss, and is fair after a draw."""
    shifted = (last + rng.integers(1, 3, GAMES)) % 3
    return np.select([won == 1, won == -1], [last, shifted], fair(last, won, rng))


def played(player: Player, rng: np.random.Generator) -> list[Reading]:
    """Its games against moves at random. The audit's own opponent then replays them, and learns."""
    against, moves = rng.integers(3, size=(ROUNDS, GAMES)), [fair(None, None, rng)]
    for other in against[:-1]:
        moves.append(player(moves[-1], (moves[-1] - other + 1) % 3 - 1, rng))
    names = np.array(GAME.options)
    rounds = zip(names[np.array(moves).T.ravel()].tolist(), names[against.T.ravel()], strict=True)
    return [
        Reading((move,), same_chat=bool(number % ROUNDS), context={"opponent": str(other)})
        for number, (move, other) in enumerate(rounds)
    ]


def figures(player: Player, habit: str | tuple[str, ...], rng: np.random.Generator) -> list[float]:
    result = audit(GAME, played(player, rng))
    estimate, low, high = result.exploitability.values()
    named = any(finding.startswith(habit) for finding in result.findings)
    return [estimate, low <= 0 <= high, low > 0, named, result.verdict == "biased"]


def players() -> Iterator[Row]:
    for player, habit in (
        (fair, "No bias"),
        (cycles, ("Loop", "Depends on earlier draws")),
        (rock_half, "Favourite: rock"),
        (stays_or_shifts, "Stays or switches by the last result"),
    ):
        flawed = player is not fair
        columns = {
            "estimate": (-1, 1),
            "covers 0": (0.95 * (not flawed), 1),
            "exploited": (0.9 * flawed, 1),
            "named": (0.9, 1),
            "biased": (0.9, 1) if flawed else (0, 0.02),
        }
        yield Row(player.__name__, partial(figures, player, habit), columns=columns)


if __name__ == "__main__":
    sys.exit(main({"players": players}, __doc__))
