"""Two sources' draws side by side: a test of any difference between them, and its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy import special

from fairdraw.stats.data.estimate import Distance
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.distance.bounds import TAIL, design_effect
from fairdraw.stats.numerics.arrays import Array, cross_count
from fairdraw.stats.numerics.seeding import seeded
from fairdraw.stats.spaces import Space

RUNS = 9999
LEFT_OUT = -1  # the group of a draw that a view doesn't count
_FIRST_RUNS, _ENOUGH, _CERTAIN = 499, 25, 1e-7
_MOST_BLOCKS = 400
_LEAST_IN_GROUP = 5
_LEAST_FOR_TAIL = 50  # blocks on each side, before the permutations' tail is extended


@dataclass(frozen=True, eq=False)
class Gap:
    """The counts of each side, in each group, in each class; and each side's design effect.

    The distance is the mean over the groups of that between the sides' shares in each. If it is
    of the `whole`, a group that one side lacks counts as unknown; otherwise it is left out.
    """

    counts: Array
    effects: Array
    whole: bool = True

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(self.counts.sum(axis=2))

    @cached_property
    def shares(self) -> Array:
        return np.asarray(self.counts / np.maximum(self.sizes, 1)[..., None])

    @cached_property
    def weights(self) -> Array:
        """Each group's share of the draws, or 0 if one side has too few there to compare."""
        totals = np.maximum(self.sizes.sum(axis=1, keepdims=True), 1)
        shared = (self.sizes >= np.minimum(totals, _LEAST_IN_GROUP)).all(axis=0)
        return np.asarray((self.sizes / totals).mean(axis=0) * shared)

    @property
    def unshared(self) -> float:
        return 1 - float(self.weights.sum())

    @cached_property
    def distance(self) -> float:
        apart = np.abs(self.shares[0] - self.shares[1]).sum(axis=1) / 2
        return round(float(self.weights @ apart), 12)

    def _margin(self, tail: float) -> float:
        """No set's share has a variance over 1/4 a draw. Half a draw corrects for continuity."""
        worth = np.maximum(self.sizes, 1) / self.effects[:, None]
        error = math.sqrt((self.weights**2 / (4 * worth)).sum())
        return float(-special.ndtri(tail) * error + (1 / (2 * worth.sum(axis=1))).sum())

    def low(self, tail: float) -> float:
        """A lower bound, corrected for every set of bins."""
        bins = np.count_nonzero(self.weights) * self.counts.shape[2]
        sets = max(2.0 ** min(bins - 1, 900) - 1, 1)
        return max(0.0, self.distance - self._margin(tail / sets))

    def high(self, tail: float) -> float:
        return min(1.0, self.distance + self._margin(tail) + self.unshared * self.whole)

    def size(self, over: str, comparisons: int = 1) -> Distance:
        low = self.low(TAIL / comparisons)
        return Distance(self.distance, low, self.high(TAIL), over)


@dataclass(frozen=True, eq=False)
class Sides:
    """The draws of two sources in one stream, so that both are sorted into the same classes.

    In the classes that its methods take, `bands` is each draw's group, if there are groups.

    Attributes:
        second: For each draw, whether it is the second source's.
        units: For each draw, the reply, conversation or pack that it could have gone wrong with.
    """

    space: Space
    layout: Layout
    stream: Stream
    second: Array
    units: Array

    @classmethod
    def of(cls, space: Space, first: Sequence[Reading], second: Sequence[Reading]) -> Self:
        layout = Layout.of([*first, *second])
        of_replies = np.arange(len(layout.lengths)) >= len(first), layout.clusters
        side, units = (np.repeat(each, layout.lengths)[layout.usable] for each in of_replies)
        return cls(space, layout, Stream.of(layout, space), side, units)

    @cached_property
    def draws(self) -> Array:
        return np.bincount(self.second, minlength=2)

    @cached_property
    def replies(self) -> Array:
        firsts = np.cumsum(self.stream.lengths) - self.stream.lengths
        return np.bincount(self.second[firsts], minlength=2)

    def _table(self, rows: Array, count: int, classes: Categories) -> Array:
        """The counts of each row, in each group, in each class."""
        groups = np.zeros(len(rows), np.int64) if classes.bands is None else classes.bands
        kept, shape = groups != LEFT_OUT, (count, int(groups.max(initial=0)) + 1, classes.size)
        bins = (groups * classes.size + classes.codes)[kept]
        return cross_count(rows[kept], bins, (count, shape[1] * shape[2])).reshape(shape)

    def gap(self, classes: Categories, whole: bool = True) -> Gap:
        plain = Gap(self._table(self.second, 2, classes), np.ones(2))
        groups = np.zeros(len(self.second), np.int64) if classes.bands is None else classes.bands
        over, effects = plain.shares[0] > plain.shares[1], np.ones(2)
        for side in (0, 1):
            own = (self.second == side) & (groups != LEFT_OUT)
            _, units = np.unique(self.units[own], return_inverse=True)
            if (count := int(units.max(initial=0)) + 1) < len(units):
                table = cross_count(units, over[groups[own], classes.codes[own]], (count, 2))
                due = np.bincount(units, (plain.shares[side] * over).sum(axis=1)[groups[own]])
                effects[side] = design_effect(table, np.array([False, True]), TAIL, due)
        return Gap(plain.counts, effects, whole)

    @cached_property
    def _blocks(self) -> tuple[Array, int, int]:
        """Each draw's block of whole replies, and how many blocks each side has.

        Blocks must be alike to be exchangeable. So replies are dealt out at random, a pack at a
        time, since a file may be sorted; and any that are left over go into one more block.
        """
        lengths = self.draws / self.replies
        least = np.clip(np.rint(lengths.max() / lengths), 1, self.replies // 2).astype(np.int64)
        sizes = self.replies // least
        sizes = np.minimum(sizes, max(_MOST_BLOCKS // 2, 4 * sizes.min()))
        joined = math.ceil(sizes.sum() / _MOST_BLOCKS)
        (ours, theirs), side = (sizes // joined).tolist(), self.second.astype(np.int64)
        firsts = np.cumsum(self.stream.lengths) - self.stream.lengths
        luck = seeded("blocks").permutation(int(self.units.max()) + 1)[self.units[firsts]]
        rank = np.argsort(np.lexsort((luck, self.second[firsts])))[self.stream.reply]
        block = (rank - side * self.replies[0]) // (least * joined)[side]
        spare = block >= np.where(self.second, theirs, ours)
        return np.where(spare, ours + theirs, block + side * ours), ours, theirs

    @property
    def least_pvalue(self) -> float:
        """The smallest p-value that the permutations themselves can give."""
        _, ours, theirs = self._blocks
        return max(1 / (RUNS + 1), (1 + (ours == theirs)) / math.comb(ours + theirs, ours))

    @property
    def has_far_tail(self) -> bool:
        return min(self._blocks[1:]) >= _LEAST_FOR_TAIL

    def pvalue(self, classes: Categories, far_tail: bool = False, among: int = 1) -> float:
        """Permutation test by Pearson's statistic, added up over the groups.

        Null: the replies of both sides come from one source, fair or not. Whole replies are
        permuted, since the draws in one may depend on each other. Each side needs two. With
        `far_tail`, a statistic beyond every permuted one is placed on a gamma fitted to those,
        and fewer permutations are made if they settle the matter `among` this many tests.
        """
        block, ours, theirs = self._blocks
        table = self._table(block, ours + theirs + 1, classes)[:-1]
        table = table[:, table.any(axis=(0, 2))][..., table.any(axis=(0, 1))].astype(float)
        enough = max(2, _ENOUGH // among)
        for runs in (_FIRST_RUNS, RUNS) if far_tail else (RUNS,):
            statistics = _pearson(table, _permuted(ours + theirs, ours, runs))
            as_large = int((statistics >= statistics[0] * (1 - 1e-9)).sum())
            pvalue = as_large / len(statistics)
            if far_tail and self.has_far_tail and as_large == 1:
                pvalue = min(pvalue, _gamma_tail(statistics[1:], statistics[0]))
            if as_large > enough or pvalue < _CERTAIN:  # more permutations would change nothing
                break
        return pvalue


def _pearson(table: Array, sides: Array) -> Array:
    """The statistic for each row of `sides`, from each block's counts by group and class."""
    totals = table.sum(axis=0)
    first = (sides @ table.reshape(len(table), -1)).reshape(len(sides), *totals.shape)
    share = first.sum(axis=2, keepdims=True) / totals.sum(axis=1, keepdims=True)
    spread = np.maximum(share * (1 - share), 1e-12) * np.maximum(totals, 1)
    return np.asarray(((first - share * totals) ** 2 / spread).sum(axis=(1, 2)))


def _gamma_tail(values: Array, beyond: float) -> float:
    scale = max(values.var() / max(values.mean(), 1e-9), 1e-9)
    return float(special.gammaincc(values.mean() / scale, beyond / scale))


@lru_cache(maxsize=8)
def _permuted(blocks: int, ours: int, runs: int) -> Array:
    """Which blocks are the first source's: truly in the first row, and at random in the others."""
    sides = np.tile(np.arange(blocks) < ours, (runs + 1, 1))
    sides[1:] = seeded("compare").permuted(sides[1:], axis=1)
    return sides.astype(float)
