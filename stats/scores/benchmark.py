"""The benchmark's score: how little a cell's draws tell about one another, from 0 to 100.

A distance from the target shrinks as draws are added, even for a fair source. This score doesn't:
each draw is only ever held against 19 others, so more draws only narrow its interval.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.data.reading import Draw
from fairdraw.stats.numerics.seeding import seeded
from fairdraw.stats.spaces import Space

BLOCK, LEAST_BLOCKS = 20, 5
_STANDARD_ERRORS, _FAIR_BLOCKS = 2, 100
_Outcome = tuple[int, float]  # a class of whole outcomes, with its probability


@dataclass(frozen=True)
class Score:
    """An estimate and its standard error. A fair source averages 100, so it may be over that."""

    value: float
    error: float

    @classmethod
    def of_cell(cls, space: Space, draws: Sequence[Draw | None]) -> Self:
        """From independent calls, with None for each unusable one. A last part block is unused."""
        outcomes, likeliest = _outcomes(space, [draw for draw in draws if draw is not None])
        in_turn = iter(outcomes)
        calls = [None if draw is None else next(in_turn) for draw in draws]
        blocks = (calls[end - BLOCK : end] for end in range(BLOCK, len(calls) + 1, BLOCK))
        means = np.array([_credit(list(filter(None, b)), likeliest) / BLOCK for b in blocks])
        error = float(means.std(ddof=1)) / math.sqrt(len(means))
        return cls(100 * max(0.0, float(means.mean())), 100 * error)

    @classmethod
    def if_fair(cls, space: Space, calls: int) -> Self:
        """What a fair source scores on average, with the error that it has at this size."""
        return cls(100, _fair_spread(space) / math.sqrt(calls // BLOCK))

    @classmethod
    def mean(cls, cells: Sequence[Self]) -> Self:
        total, error = sum(c.value for c in cells), math.hypot(*(c.error for c in cells))
        return cls(total / len(cells), error / len(cells))

    @property
    def margin(self) -> float:
        return _STANDARD_ERRORS * self.error

    @property
    def estimate(self) -> Estimate:
        """The score, and the two ends of its 95% interval, each held to between 0 and 100."""
        reach = self.margin
        value, low, high = np.clip([self.value, self.value - reach, self.value + reach], 0, 100)
        return Estimate(float(value), float(low), float(high))

    def beats(self, other: Self) -> bool:
        """Nothing is better than fair, so what is over 100 wins nothing."""
        gap = min(self.value, 100) - other.value
        return gap > _STANDARD_ERRORS * math.hypot(self.error, other.error)


@cache
def _fair_spread(space: Space) -> float:
    """The standard deviation of a fair source's score on one block."""
    draws = space.sample(seeded("fair score"), BLOCK * _FAIR_BLOCKS)
    return Score.of_cell(space, draws).error * math.sqrt(_FAIR_BLOCKS)


def _credit(block: Sequence[_Outcome], likeliest: float) -> float:
    """The total credit of a block's usable draws.

    The outcomes that are over their target among the other draws are a bet on this one. A draw gets
    1, less that bet's winnings, which are scaled so that a constant source gets 0 at most.
    """
    counts, others, total = Counter(block), len(block) - 1, 0.0
    for own, times in counts.items():
        backed = [o for o, n in counts.items() if n - (o == own) > others * o[1] + 1e-9]
        winnings = (own in backed) - sum(chance for _, chance in backed)
        total += times * (1 - winnings / (1 - likeliest))
    return total


def _outcomes(space: Space, draws: Sequence[Draw]) -> tuple[list[_Outcome], float]:
    """Each draw's whole outcome, and the probability of the space's likeliest."""
    target = space.targeted
    assert target is not None
    whole = target.whole_outcomes(target.encode(draws))
    outcomes = zip(whole.codes.tolist(), whole.chances[whole.codes].tolist(), strict=True)
    return list(outcomes), target.greatest_chance
