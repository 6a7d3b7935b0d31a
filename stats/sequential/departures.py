"""Show a tolerance from a number that each reply gives: the most that it can be off the target.

That number is the reply's departure. It is the distance of the probabilities that the reply was
drawn from, where those are known. Where our code made the draw, it is 0 for a reply that carried
the draw out and 1 for any other. The mean departure is at least the distance in every view.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.sequential import bets

_MOST_REPLIES = 10**9


def departure_of(probabilities: ArrayLike, target: ArrayLike) -> Array:
    """The distance of each row of probabilities from the target. Any that is missing is off it."""
    return np.asarray(np.maximum(np.subtract(target, probabilities), 0).sum(axis=-1))


@dataclass
class MeanBet:
    """The bet of `bets`, that the mean of some numbers is under `limit`, as the numbers come in.

    Attributes:
        won: The mean has been shown to be under the limit. That is wrong at most `alpha` of the
            time, however the moment to stop is chosen.
    """

    limit: float
    alpha: float
    won: bool = False
    _log_wealth: Array = field(default_factory=lambda: np.log(bets.WEIGHTS))

    def add(self, numbers: ArrayLike) -> None:
        """Bet on each of some numbers from 0 to 1, in turn."""
        numbers = np.minimum(numbers, 1.0)
        if not len(numbers):
            return
        paths = self._log_wealth + bets.log_returns(numbers, self.limit).cumsum(axis=0)
        self._log_wealth = paths[-1]
        self.won |= bool(np.logaddexp.reduce(paths, axis=1).max() >= -math.log(self.alpha))

    def replies_to_win(self, share_of_ones: float = 0) -> int:
        """About how many more numbers win the bet, if this share are 1 and the others 0.

        With no ones, that is exactly the fewest that could.
        """
        if self.won:
            return 0
        after_zero, after_one = bets.log_returns(np.array([0.0, 1.0]), self.limit)
        growth = (1 - share_of_ones) * after_zero + share_of_ones * after_one

        def surplus(replies: float) -> float:
            log_wealth = special.logsumexp(self._log_wealth + replies * growth)
            return float(log_wealth + math.log(self.alpha))

        if surplus(_MOST_REPLIES) <= 0:
            return _MOST_REPLIES
        return max(1, math.ceil(optimize.brentq(surplus, 0, _MOST_REPLIES, xtol=1e-6)))
