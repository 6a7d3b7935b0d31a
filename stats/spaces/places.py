"""Draws that each have a target of their own, as places in their call's list or range.

`encoded` makes an array with a record for each draw, and the other functions sort those records.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fairdraw.stats.data.stream import Categories
from fairdraw.stats.numerics.arrays import Array, cross_count, value_ids
from fairdraw.stats.numerics.seeding import seeded
from fairdraw.stats.spaces.integers import Integers
from fairdraw.stats.spaces.options import Options
from fairdraw.stats.tests.calibration import BANDS, bands

MOST_PLACES = 10  # a longer list, or a wider range, is cut into this many parts
_MOST_ODDS = 20  # different sets of chances that are kept apart


def encoded(pairs: Sequence[tuple[Any, Options | Integers]], strata: Sequence[str] | None) -> Array:
    """A record for each draw and its target. A stratum is by default the number of places.

    `alike` says that the call has the first call's options, and that each is a place of its own.
    """
    if not pairs:
        return np.zeros(0, _record(2))
    draws, targets = zip(*pairs, strict=True)
    codes, rows = zip(*map(_place, draws, targets), strict=True)
    sizes = np.array(list(map(len, rows)))
    values = np.zeros(len(pairs), _record(int(sizes.max())))
    values["place"], values["places"], values["draw"] = codes, sizes, draws
    values["target"] = np.fromiter(targets, object)
    values["chances"][offered(values)] = list(chain.from_iterable(rows))
    words = [
        f"there were {n}{' or more' * (n == MOST_PLACES)} to pick from"
        for n in range(MOST_PLACES + 1)
    ]
    values["stratum"] = strata or (np.array(words, object)[sizes] if np.ptp(sizes) else "")
    first = targets[0].options if isinstance(targets[0], Options) else ()
    if 0 < len(first) <= MOST_PLACES:
        values["alike"] = [isinstance(t, Options) and t.options == first for t in targets]
    return values


def _record(places: int) -> list[tuple[Any, ...]]:
    numbers = [("place", np.int64), ("places", np.int64), ("chances", float, (places,))]
    return [*numbers, ("alike", bool), ("stratum", object), ("draw", object), ("target", object)]


def _place(draw: Any, target: Options | Integers) -> tuple[int, Sequence[float]]:
    """A draw's place, and the chance of each place."""
    if isinstance(target, Integers):
        chances = _parts(target.size, None)
        return (draw - target.low) * len(chances) // target.size, chances
    index, weights = target.place(draw), target.weights or ()
    if len(weights) <= MOST_PLACES:
        return index, weights
    return index * MOST_PLACES // len(weights), _parts(len(weights), weights)


@lru_cache(maxsize=1024)
def _parts(size: int, weights: tuple[float, ...] | None) -> list[float]:
    count = min(size, MOST_PLACES)
    spans = pairwise((size * i + count - 1) // count for i in range(count + 1))
    return [sum(weights[a:b]) if weights else (b - a) / size for a, b in spans]


def offered(values: Array) -> Array:
    """For each draw, which places its call had."""
    return np.asarray(np.arange(values["chances"].shape[1]) < values["places"][:, None])


def _names(values: Array) -> Sequence[str] | None:
    """The options, if they are the places of every call."""
    return values["target"][0].options if len(values) and values["alike"].all() else None


def classes(values: Array) -> Categories:
    """The places. Each is counted apart in each stratum, and in each band of its own chance."""
    chances, size = values["chances"], values["chances"].shape[1]
    numbered = "place {}" if size < MOST_PLACES else "part {} of ten"
    names = _names(values) or [numbered.format(place + 1) for place in range(size)]
    if not len(values):
        return Categories(values["place"], np.full(size, 1 / size), names)
    strata = {name: i for i, name in enumerate(dict.fromkeys(values["stratum"].tolist()))}
    stratum = np.array(list(map(strata.get, values["stratum"].tolist())))
    band = bands(chances)
    moves = any(np.ptp(band[stratum == i], axis=0).any() for i in strata.values())
    words = [
        " and ".join(filter(None, [name, f"its chance was {chance}" * moves]))
        for name in strata
        for chance in BANDS
    ]
    groups = stratum[:, None] * len(BANDS) + band
    return Categories(values["place"], chances.mean(axis=0), names, False, chances, groups, words)


def by_likeliest(values: Array) -> Array:
    """Groups of calls with about the same odds: one likeliest place, with the same tenth chance."""
    chances = values["chances"]
    tenth = (chances.max(axis=1) * 10 - 1e-9).astype(np.int64)
    return np.asarray((values["places"] * MOST_PLACES + chances.argmax(axis=1)) * 10 + tenth)


def delivered(values: Array) -> Categories:
    """The places, with the shares that they really got at about the same odds as their chances."""
    groups, asked = value_ids(by_likeliest(values)), classes(values)
    table = cross_count(groups, asked.codes, (groups.max() + 1, asked.size))[groups]
    return replace(asked, chances=table / table.sum(axis=1, keepdims=True))


def levels(drawn: Categories, size: int) -> Categories:
    """`size` classes that are equally likely if each draw has its own chances, whatever those are.

    A draw's level is a random point in its own step of the distribution function.
    """
    chances, at = drawn.each, (np.arange(len(drawn.codes)), drawn.codes)
    points = chances.cumsum(axis=1)[at] - chances[at] * seeded("levels").random(len(drawn.codes))
    codes = np.clip(points * size, 0, size - 1).astype(np.int64)
    return Categories(codes, np.full(size, 1 / size), [f"level {i + 1}" for i in range(size)])


def like_odds(values: Array) -> tuple[Array, list[str]]:
    """A group for each set of chances, and words for it. If there are many, they are rounded."""
    chances, about = values["chances"].round(9), ""
    if value_ids(chances).max() >= _MOST_ODDS:
        steps, about = 10 if chances.shape[1] == 2 else 4, "about "
        chances = np.rint(chances * steps) / steps
    _, firsts, groups = np.unique(value_ids(chances), return_index=True, return_inverse=True)
    rows = (row[:size] for row, size in zip(chances[firsts], values["places"][firsts], strict=True))
    return groups, [f"the odds were {about}{', '.join(f'{p:.0%}' for p in row)}" for row in rows]
