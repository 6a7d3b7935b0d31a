"""The measures by which later papers judge a source. They describe, and decide no verdict."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Draw, Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.numerics.seeding import seeded
from fairdraw.stats.spaces import Distribution, TargetedSpace
from fairdraw.stats.tests.recency import switches_after_runs

FAIR_RUNS = 100
_PASS = 0.01
_REFERENCE_DRAWS = 1000
_LEAST_EXPECTED = 5


@dataclass(frozen=True)
class Draws:
    """One cell's draws in order, and how many of them each reply held."""

    space: TargetedSpace
    values: Sequence[Draw]
    lengths: tuple[int, ...]


def passes(cells: Sequence[Draws]) -> float:
    """How many distributions pass Zhao, Du and Wang's test, at p > 0.01."""
    return sum(_fit(cell) > _PASS for cell in cells)


def _fit(cell: Draws) -> float:
    """The p-value of a two-sample KS test or, if discrete, of chi-square with thin tails pooled."""
    from scipy import stats  # slow to import

    space, values = cell.space, np.asarray(cell.values, dtype=float)
    assert isinstance(space, Distribution)
    if not space.discrete:
        return float(stats.ks_2samp(values, _reference(space)).pvalue)
    tail = min(_LEAST_EXPECTED / len(values), 0.25)
    tops = np.arange(space.target.ppf(tail), space.target.isf(tail))
    counts = np.bincount(np.searchsorted(tops, values), minlength=len(tops) + 1)
    expected = len(values) * np.diff(space.target.cdf(tops), prepend=0, append=1)
    return float(stats.chisquare(counts, expected).pvalue)


@lru_cache(maxsize=64)
def _reference(space: Distribution) -> Array:
    return np.array(space.sample(seeded("reference draws"), _REFERENCE_DRAWS))


def share(cells: Sequence[Draws], option: int = 0) -> float:
    """The share of one option, by its place in the list."""
    return float(np.concatenate([_hits(cell, option) for cell in cells]).mean())


def requested(cells: Sequence[Draws]) -> float:
    """The probability that was asked for the first option."""
    (space,) = (cell.space for cell in cells)
    return next(iter(space.option_shares.values()))


def step_likeness(cells: Sequence[Draws]) -> float:
    """Yang and Zhang's S: 4 times the area between the requested and the delivered probability."""
    asked, delivered = np.array(sorted((requested([cell]), share([cell])) for cell in cells)).T
    return float(4 * np.trapezoid(np.abs(delivered - asked), asked))


def spread_of_sums(cells: Sequence[Draws]) -> float:
    """The standard deviation of the first option's count, among the replies of the usual length."""
    (cell,) = cells
    lengths = np.array(cell.lengths)
    sums = np.add.reduceat(_hits(cell, 0).astype(int), np.cumsum(lengths) - lengths)
    return float(sums[lengths == np.bincount(lengths).argmax()].std())


def deviation(cells: Sequence[Draws]) -> float:
    return float(np.concatenate([np.asarray(cell.values, dtype=float) for cell in cells]).std())


def switches(cells: Sequence[Draws], after: int) -> float:
    """How often a reply switches after this many equal draws; NaN if it never had as many."""
    (cell,) = cells
    starts = np.cumsum(cell.lengths) - cell.lengths
    replies = (
        cell.values[start : start + size] for start, size in zip(starts, cell.lengths, strict=True)
    )
    stream = Stream.of(Layout.of([Reading(tuple(reply)) for reply in replies]), cell.space)
    switched, chances = switches_after_runs(stream, stream.values)[after - 1]
    return switched / chances if chances else math.nan


def _hits(cell: Draws, option: int) -> Array:
    return np.asarray(cell.space.encode(cell.values) == option)


MEASURES: dict[str, Callable[..., float]] = {
    measure.__name__: measure
    for measure in (passes, share, requested, step_likeness, spread_of_sums, deviation, switches)
}


def fair_values(measure: Callable[[Sequence[Draws]], float], cells: Sequence[Draws]) -> Array:
    """The measure of many fair sources, each with as many and as long replies as the cells."""
    rng = seeded("fair sources")

    def fair(cell: Draws) -> Draws:
        return Draws(cell.space, cell.space.sample(rng, len(cell.values)), cell.lengths)

    return np.array([measure([fair(cell) for cell in cells]) for _ in range(FAIR_RUNS)])
