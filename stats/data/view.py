"""A view: one way to sort a cell's draws into bins, whose counts are compared with the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fairdraw.stats.data.stream import Categories
from fairdraw.stats.numerics.arrays import Array


@dataclass(frozen=True, eq=False)
class View:
    """Each draw falls in a class, within a group that was known before it was drawn.

    By persona, say, the groups are the personas and the classes are yes and no. A bin is one class
    in one group, and its expected count adds up the target's chance of it over the draws.

    Attributes:
        name: Its key in a result's `views`.
        over: It in words, to follow "the distance over".
        codes: Each draw's class. With a column for each of `parts`, the worst column counts.
        chances: Each class's target chance; in a row for each draw, if they differ by draw.
        groups: Each draw's group; in a column for each class, if that differs by class.
        parts: For each column of `codes`, the words that complete `over`.
        comparisons: How many such views it was picked from, for looking the worst.
    """

    name: str
    over: str
    codes: Array
    chances: Array
    groups: Array | None = None
    parts: Sequence[str] = ()
    comparisons: int = 1

    @classmethod
    def of(cls, name: str, over: str, classes: Categories, groups: Array | None = None) -> Self:
        """Under a moving target, each class is counted apart where its chance is high and low."""
        if groups is None:
            groups = classes.bands
        elif classes.chances is not None:
            groups = 2 * groups[:, None] + (classes.chances > classes.probabilities + 1e-9)
        return cls(name, over, classes.codes, classes.each, groups)

    @cached_property
    def _starts(self) -> Array:
        """For each draw, the first bin of its group: in one column, or in one for each class."""
        groups = np.zeros(len(self.codes), np.int64) if self.groups is None else self.groups
        return np.asarray(groups.reshape(len(groups), -1) * self.chances.shape[-1])

    @cached_property
    def possible_bins(self) -> Array:
        """For each draw, the bin that each class would have put it in."""
        return np.asarray(self._starts + np.arange(self.chances.shape[-1]))

    @cached_property
    def bins(self) -> Array:
        """The bin that each draw fell in."""
        column = self.codes if self._starts.shape[1] > 1 else 0
        return np.asarray(self._starts[np.arange(len(self.codes)), column] + self.codes)

    @cached_property
    def expected(self) -> Array:
        if self.chances.ndim == self._starts.shape[1] == 1:
            sizes = np.bincount(self._starts[:, 0] // len(self.chances))
            return np.outer(sizes, self.chances).ravel()
        chances = np.broadcast_to(self.chances, self.possible_bins.shape)
        return np.bincount(self.possible_bins.ravel(), chances.ravel())

    @cached_property
    def observed(self) -> Array:
        return np.bincount(self.bins, minlength=len(self.expected))

    @cached_property
    def distance(self) -> float:
        return float(np.abs(self.observed - self.expected).sum() / (2 * len(self.codes)))

    @cached_property
    def variances(self) -> Array:
        """Each bin's variance, if the draws follow their targets."""
        chances = np.broadcast_to(self.chances, self.possible_bins.shape).ravel()
        return np.bincount(self.possible_bins.ravel(), chances * (1 - chances))

    def chance_of(self, chosen: Array) -> Array:
        """For each draw, the target's chance that it falls in one of the `chosen` bins."""
        if self.chances.ndim == self._starts.shape[1] == 1:
            by_group = chosen.reshape(-1, len(self.chances)) @ self.chances
            return np.asarray(by_group[self._starts[:, 0] // len(self.chances)])
        return np.asarray((chosen[self.possible_bins] * self.chances).sum(axis=1))

    def worst_part(self) -> Self:
        """The view of the one column that is furthest from the target."""
        if not self.parts:
            return self
        counts = np.array([(self.codes == code).sum(axis=0) for code in range(len(self.chances))])
        worst = int(np.abs(counts.T - len(self.codes) * self.chances).sum(axis=1).argmax())
        over, codes = self.over.format(self.parts[worst]), self.codes[:, worst].astype(np.int64)
        return replace(self, over=over, codes=codes, parts=(), comparisons=len(self.parts))
