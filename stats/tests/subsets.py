"""What selections and assignments share: both are made of subsets of a list."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fairdraw.stats.data.evidence import Evidence
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.tests.counting import share_grid, share_test


def subset_ranks(members: Array, n: int) -> Array:
    """Number rows of rising indices below n, so that a uniform subset gets a uniform number."""
    k = members.shape[1]
    ways = np.array([[math.comb(i, j + 1) for j in range(k)] for i in range(n)], dtype=object)
    return np.asarray(ways[members, np.arange(k)].sum(axis=1))


def overlap_pmf(n: int, k: int, marked: int) -> Array:
    """How many of `marked` given items fall in a uniform subset of k out of n."""
    ways = [math.comb(marked, j) * math.comb(n - marked, k - j) for j in range(k + 1)]
    return np.array([way / math.comb(n, k) for way in ways])


def examine_pairs(
    together: Array, count: int, chance: float, items: Sequence[str], verb: str, implied: Array
) -> Iterator[Evidence]:
    """Exact test of every pair of items, from a table of how often each two were `together`.

    Null: each pair has the fair `chance`, or the one `implied` by the items' own frequencies.
    """
    first, second = np.triu_indices(len(items), 1)
    yield share_test(
        "pairs",
        together[first, second],
        count,
        chance,
        lambda i: f"{items[first[i]]} and {items[second[i]]} {verb}",
        faults=("Pair kept apart", "Pair kept together"),
        allowed=(implied[first, second],),
    )
    shown = np.where(np.eye(len(items), dtype=bool), np.nan, together)
    yield share_grid("Pairs", ("item", list(items)), ("item", list(items)), shown, count, chance)
