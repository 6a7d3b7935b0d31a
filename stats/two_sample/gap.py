"""The distance between two samples in one view, and its confidence bounds."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from fairdraw.stats.data.estimate import Distance
from fairdraw.stats.distance.bounds import TAIL
from fairdraw.stats.numerics.arrays import Array

_LEAST_IN_GROUP = 5  # draws on each side, before a group is compared


@dataclass(frozen=True, eq=False)
class Gap:
    """The mean, over a view's groups, of the distance between two samples' shares in each.

    Attributes:
        counts: The draws of each side, in each group, in each class.
        design_effects: For each side, how many draws say as much as one independent draw.
        unshared_counts: A group that one side lacks could be wholly different, and so raises the
            upper bound. Otherwise it is left out.
    """

    counts: Array
    design_effects: Array
    unshared_counts: bool = False

    @cached_property
    def sizes(self) -> Array:
        """The draws of each side in each group."""
        return np.asarray(self.counts.sum(axis=2))

    @cached_property
    def shares(self) -> Array:
        """`counts` as shares of each side's draws in each group."""
        return np.asarray(self.counts / np.maximum(self.sizes, 1)[..., None])

    @cached_property
    def weights(self) -> Array:
        """Each group's share of the draws, or 0 if one side has too few there to compare."""
        totals = self.sizes.sum(axis=1, keepdims=True)
        is_shared = (self.sizes >= np.minimum(totals, _LEAST_IN_GROUP)).all(axis=0)
        return np.asarray((self.sizes / totals).sum(axis=0) / 2 * is_shared)

    @property
    def unshared(self) -> float:
        """The share of the draws that are in groups which could not be compared."""
        return 1 - float(self.weights.sum())

    @cached_property
    def distance(self) -> float:
        by_group = np.abs(self.shares[0] - self.shares[1]).sum(axis=1) / 2
        return round(float(self.weights @ by_group), 12)

    @cached_property
    def _effective_sizes(self) -> Array:
        return np.asarray(np.maximum(self.sizes, 1) / self.design_effects[:, None])

    @cached_property
    def standard_error(self) -> float:
        """The most that any set of bins could have: no share's variance is over 1/4 a draw."""
        return math.sqrt((self.weights**2 / (4 * self._effective_sizes)).sum())

    @cached_property
    def continuity_correction(self) -> float:
        """Half a draw on each side."""
        return float((1 / (2 * self._effective_sizes.sum(axis=1))).sum())

    def _margin(self, tail: float) -> float:
        return float(-special.ndtri(tail) * self.standard_error + self.continuity_correction)

    def low(self, tail: float) -> float:
        """A lower bound, corrected for every set of bins."""
        bins = np.count_nonzero(self.weights) * self.counts.shape[2]
        sets = max(2.0 ** min(bins - 1, 900) - 1, 1)
        return max(0.0, self.distance - self._margin(tail / sets))

    def high(self, tail: float) -> float:
        """An upper bound."""
        unknown = self.unshared if self.unshared_counts else 0
        return min(1.0, self.distance + self._margin(tail) + unknown)

    def estimate(self, over: str, comparisons: int = 1) -> Distance:
        """The distance with its 95% interval, if the view was picked from this many."""
        return Distance(self.distance, self.low(TAIL / comparisons), self.high(TAIL), over)
