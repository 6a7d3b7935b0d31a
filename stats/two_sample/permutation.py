"""The permutation test of whether two samples differ in a view.

Null: the replies of both sides come from one source, fair or not. Whole replies are permuted,
since the draws in one may depend on each other. The statistic is Pearson's, added up over the
view's groups.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from fairdraw.stats.data.stream import Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.numerics.arrays import Array, cross_count, value_ids
from fairdraw.stats.numerics.seeding import seeded

CERTAIN = 1e-7  # a p-value that is not made any finer
_SCREENING_RUNS, _FIRST_RUNS, _MOST_RUNS = 99, 499, 9999
_MOST_BLOCKS = 400
_LEAST_FOR_TAIL = 50  # blocks on each side, before the permutations' tail is extended
_MOST_ENUMERATED = 20_000  # different ways to deal the blocks, in an exact test
_MOST_KINDS = 40  # of blocks, in an exact test


@dataclass(frozen=True, eq=False)
class Blocks:
    """Both sides' replies, in at most 400 blocks of about equal size, which the test permutes.

    Attributes:
        of_draws: Each draw's block. The draws that were left over are in one more, the last.
        first: How many blocks the first side has; `second` says the same of the other.
    """

    of_draws: Array
    first: int
    second: int

    @classmethod
    def of(cls, streams: Sequence[Stream], clusters: Sequence[Array]) -> Self:
        """From each side's stream, which needs two replies, and each of its draws' clusters.

        Blocks must be alike to be exchangeable. So short replies are put together to match long
        ones, and they are dealt out at random, a pack at a time, since a file may be sorted.
        """
        replies = [len(stream.lengths) for stream in streams]
        lengths = [len(stream) / count for stream, count in zip(streams, replies, strict=True)]
        matching = [
            min(round(max(lengths) / length), count // 2)
            for length, count in zip(lengths, replies, strict=True)
        ]
        available = [count // each for count, each in zip(replies, matching, strict=True)]
        used = [min(count, max(_MOST_BLOCKS // 2, 4 * min(available))) for count in available]
        joined = math.ceil(sum(used) / _MOST_BLOCKS)
        first, second = (count // joined for count in used)

        cluster_counts = [int(own[-1]) + 1 for own in clusters]
        lots = np.split(_lots(sum(cluster_counts)), cluster_counts[:1])
        of_draws = []
        for side, (start, count) in enumerate([(0, first), (first, second)]):
            stream = streams[side]
            openings = np.cumsum(stream.lengths) - stream.lengths
            ranks = np.argsort(np.argsort(lots[side][clusters[side][openings]], kind="stable"))
            blocks = ranks[stream.reply] // (matching[side] * joined)
            of_draws.append(np.where(blocks < count, start + blocks, first + second))
        return cls(np.concatenate(of_draws), first, second)

    @property
    def _count(self) -> int:
        return self.first + self.second

    @property
    def _are_many(self) -> bool:
        return min(self.first, self.second) >= _LEAST_FOR_TAIL

    @property
    def least_pvalue(self) -> float:
        """The p-value of two sides that are as different as can be."""
        mirror_images = 2 if self.first == self.second else 1
        return mirror_images / math.comb(self._count, self.first)

    def can_reach(self, view: View, level: float) -> bool:
        """Whether any draws could have given the test of this view a p-value of `level`."""
        if self.least_pvalue > level:
            return False
        if self._are_many or level >= 1 / (_MOST_RUNS + 1):
            return True
        if view.groups is None and view.classes.size == 2 and len(self.of_draws) == self._count:
            return True  # single flips of a coin are of only two kinds
        return _Kinds.of(self._table(view), self.first) is not None

    def pvalue(self, view: View, level: float) -> float:
        """The test's p-value, which is only as fine as it need be to compare with `level`.

        Few blocks are dealt out in every possible way. Otherwise they are permuted at random, and
        a statistic beyond every permuted one is placed on a gamma distribution fitted to those.
        """
        table = self._table(view)
        # Once more permutations than this reach the statistic, the p-value is well over the level.
        enough = min(max(round(5000 * level), 2), 25)
        if level < 1 / (_MOST_RUNS + 1):
            statistics = self._statistics(table, _SCREENING_RUNS)
            as_large = _as_large(statistics).sum()
            if as_large > enough or self.least_pvalue > level:
                return float(as_large / len(statistics))
        if not self._are_many:
            kinds = _Kinds.of(table, self.first)
            if kinds is not None:
                return kinds.exact_pvalue(table)

        for runs in (_FIRST_RUNS, _MOST_RUNS):
            statistics = self._statistics(table, runs)
            as_large = _as_large(statistics).sum()
            pvalue = float(as_large / len(statistics))
            if self._are_many and as_large == 1:
                pvalue = min(pvalue, _gamma_tail(statistics[1:], statistics[0]))
            is_out_of_reach = not self._are_many and level < 1 / (_MOST_RUNS + 1)
            if as_large > enough or pvalue < CERTAIN or is_out_of_reach:
                break
        return pvalue

    def _table(self, view: View) -> Array:
        """The draws of each block, in each group, in each class. Empty ones are left out."""
        groups, classes = view.groups.size if view.groups else 1, view.classes.size
        table = cross_count(self.of_draws, view.bins, (self._count + 1, groups * classes))
        table = table[:-1].reshape(self._count, groups, classes)
        totals = table.sum(axis=0)
        return np.asarray(table[:, totals.any(axis=1)][..., totals.any(axis=0)], dtype=np.float32)

    def _statistics(self, table: Array, runs: int) -> Array:
        """The observed statistic, and then that of each random permutation."""
        dealt = _permutations(self._count, self.first, runs)
        return _pearson(dealt @ table.reshape(len(table), -1), table)


@dataclass(frozen=True, eq=False)
class _Kinds:
    """Blocks sorted by their counts, for an exact test.

    The statistic depends only on how many blocks of each kind a side has. For single flips of a
    coin, the test is Fisher's.

    Attributes:
        examples: One block of each kind.
        sizes: How many blocks are of each kind.
        dealt: How many blocks the first side gets.
    """

    examples: Array
    sizes: Sequence[int]
    dealt: int

    @classmethod
    def of(cls, table: Array, dealt: int) -> Self | None:
        """The kinds of the table's blocks; None if there are too many ways to deal them."""
        _, examples, sizes = np.unique(value_ids(table), return_index=True, return_counts=True)
        if len(sizes) > _MOST_KINDS:
            return None
        ways = np.ones(1)  # by the number of blocks that are dealt
        for size in sizes.tolist():
            ways = np.convolve(ways, np.ones(size + 1))
        return cls(examples, sizes.tolist(), dealt) if ways[dealt] <= _MOST_ENUMERATED else None

    def exact_pvalue(self, table: Array) -> float:
        """The chance of a statistic as large, from the multivariate hypergeometric law."""
        deals, ways = self._deals()
        counts = table.reshape(len(table), -1)
        observed = counts[: self.dealt].sum(axis=0, keepdims=True)
        statistics = _pearson(np.vstack([observed, deals @ counts[self.examples]]), table)
        return min(1.0, float(ways[_as_large(statistics)[1:]].sum() / ways.sum()))

    def _deals(self) -> tuple[Array, Array]:
        """A row for each number of each kind that the first side could get, and its ways."""
        deals, ways, left = np.zeros((1, 0), dtype=np.int64), np.ones(1), sum(self.sizes)
        for size in self.sizes:
            left -= size
            totals = deals.sum(axis=1, keepdims=True) + np.arange(size + 1)
            rows, taken = np.nonzero((totals <= self.dealt) & (totals + left >= self.dealt))
            deals = np.column_stack([deals[rows], taken])
            ways = ways[rows] * special.binom(size, np.arange(size + 1))[taken]
        return deals, ways


def _pearson(firsts: Array, table: Array) -> Array:
    """The statistic for each row of `firsts`, which holds the first side's count in each bin."""
    totals = table.sum(axis=0, dtype=float)
    firsts = firsts.reshape(len(firsts), *totals.shape).astype(float)
    in_group = np.einsum("rgc->rg", firsts)
    group_totals = totals.sum(axis=1)
    share = in_group / group_totals
    # Each group's sum of (count - share * total)^2 / total, over its classes.
    squares = np.einsum("rgc,gc->rg", firsts**2, 1 / np.maximum(totals, 1)) - in_group * share
    spread = share * (1 - share)
    terms = np.divide(squares, spread, out=np.zeros_like(squares), where=spread > 0)
    return np.asarray(terms.sum(axis=1))


def _as_large(statistics: Array) -> Array:
    """Which statistics are at least the first, allowing for rounding errors."""
    return np.asarray(statistics >= statistics[0] - 1e-7 * (1 + abs(statistics[0])))


def _gamma_tail(values: Array, beyond: float) -> float:
    scale = max(values.var() / max(values.mean(), 1e-9), 1e-9)
    return float(special.gammaincc(values.mean() / scale, beyond / scale))


@lru_cache(maxsize=64)
def _lots(count: int) -> Array:
    """A seeded order for this many clusters."""
    return seeded("blocks").permutation(count)


@lru_cache(maxsize=16)
def _permutations(blocks: int, dealt: int, runs: int) -> Array:
    """Which blocks are the first side's: truly in the first row, and at random in the others."""
    is_first = np.tile(np.arange(blocks) < dealt, (runs + 1, 1))
    is_first[1:] = seeded("compare").permuted(is_first[1:], axis=1)
    return is_first.astype(np.float32)
