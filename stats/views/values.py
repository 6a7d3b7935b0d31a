"""Views of a draw's own value that several spaces share: ranges, last digits and new values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairdraw.stats.data.stream import Categories, span
from fairdraw.stats.data.view import OUTCOMES, OUTCOMES_VIEW, View
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.views.dependence import MOST_CLASSES

_FINE_RANGES = 50
_STRETCHES = 50
_LEAST_IN_RANGE = 10  # draws of two samples together


def last_digit(digits: Categories, over: str = "the last digits") -> View:
    return View("last_digit", over, digits)


def fine_ranges(bins: Categories) -> View:
    """Up to 50 ranges of a number, about equally likely, from finer `bins`."""
    ranges = bins.merged(_FINE_RANGES)
    return View("ranges", f"{ranges.size} ranges", ranges)


def seen_before(is_repeat: Array, chance: Array, chance_of_each: ArrayLike) -> View:
    """Whether each draw is one that came earlier. This shows favourites that bins would hide.

    Args:
        chance: For each draw, the target's chance of all the values that came before it.
        chance_of_each: The target's chance of any one value.
    """
    classes = Categories.of_event(is_repeat, chance, "an earlier value", "a new value")
    if_fair = 1 - (1 - np.asarray(chance_of_each)) ** np.arange(len(chance))
    chances_if_fair = np.column_stack([if_fair, 1 - if_fair])
    return View("seen_before", "repeated and new values", classes, chances_if_fair=chances_if_fair)


def favoured_values(ids: Array, chances: ArrayLike) -> View:
    """Whether each draw's value had come up more than its share, in earlier stretches of the run.

    This has only two classes, however many values there are, and so gives a narrow bound.

    Args:
        ids: A small number for each draw, which equal draws share.
        chances: The target's chance of each id, or of any one.
    """
    counts = np.zeros(ids.max() + 1)
    of_id = np.broadcast_to(chances, counts.shape)
    hits, chance = np.zeros(len(ids), dtype=bool), np.zeros(len(ids))
    for stretch in np.array_split(np.arange(len(ids)), _STRETCHES):
        is_favoured = counts > counts.sum() * of_id
        hits[stretch], chance[stretch] = is_favoured[ids[stretch]], of_id[is_favoured].sum()
        counts += np.bincount(ids[stretch], minlength=len(counts))
    classes = Categories.of_event(hits, np.minimum(chance, 1), "a favoured value", "another")
    return View("favoured", "the values that earlier draws favoured", classes)


def pooled_ranges(numbers: Array, write: Callable[[Any], str]) -> View:
    """The outcomes of two samples of numbers: each value, or up to ten equally full ranges.

    The target's own bins could hold both samples in one. `write` gives a number's label.
    """
    values, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    if len(values) <= MOST_CLASSES:
        each_value = Categories.observed(codes, list(map(write, values.tolist())), ranges=True)
        return View(OUTCOMES_VIEW, OUTCOMES, each_value)

    most = min(max(len(numbers) // _LEAST_IN_RANGE, 2), MOST_CLASSES)
    middles = (np.cumsum(counts) - counts / 2) / len(numbers)
    _, firsts, range_of_value = np.unique(
        (middles * most).astype(np.int64), return_index=True, return_inverse=True
    )
    lasts = np.append(firsts[1:], len(values)) - 1
    ends = zip(values[firsts].tolist(), values[lasts].tolist(), strict=True)
    labels = [span(write(first), write(last)) for first, last in ends]
    ranges = Categories.observed(range_of_value[codes], labels, ranges=True)
    return View(OUTCOMES_VIEW, f"{ranges.size} ranges", ranges)
