"""What places hide when a target differs by call: labels, last digits and values that recur."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from fairdraw.stats.data.stream import Categories
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.spaces.integers import Integers
from fairdraw.stats.spaces.options import Options
from fairdraw.stats.spaces.places import MOST_PLACES

LABELS = "labels"
_REST = "a rarer label"
_MOST_LABELS = 100
_LEAST_OFFERS = 10
_ALWAYS_RECURS = 0.2  # of the calls


class Finer(NamedTuple):
    """Another way to class the draws. `name` and `over` are those of its view."""

    name: str
    over: str
    classes: Categories


def finer(values: Array) -> Iterator[Finer]:
    """Those that suit the draws that `places.encoded` gave."""
    if values["alike"].all():
        return
    targets, draws = values["target"].tolist(), values["draw"].tolist()
    if all(isinstance(target, Integers) for target in targets):
        yield Finer("last_digit", "the last digits", _last_digits(targets, draws))
        if any(target.size > MOST_PLACES for target in targets):
            yield Finer("seen_before", "repeated and new values", _seen_before(targets, draws))
    elif all(isinstance(target, Options) for target in targets):
        if labels := _recurring(targets):
            yield Finer(LABELS, "the labels", _by_label(targets, draws, labels))
        if any(len(target.options) > MOST_PLACES for target in targets):
            yield Finer(
                "last_digit", "the last digits of the places", _place_digits(targets, draws)
            )


def _classes(codes: Sequence[int], chances: Any, labels: Sequence[str]) -> Categories:
    each = np.asarray(chances, dtype=float)
    return Categories(np.array(codes), each.mean(axis=0), labels, chances=each)


def _last_digits(targets: Sequence[Integers], draws: Sequence[int]) -> Categories:
    ends = {target: target.last_digits(target.encode([])) for target in set(targets)}
    chances = [ends[target].probabilities for target in targets]
    return _classes([abs(draw) % 10 for draw in draws], chances, ends[targets[0]].labels)


def _seen_before(targets: Sequence[Integers], draws: Sequence[int]) -> Categories:
    seen, new, chances = list[int](), [], []
    for draw, target in zip(draws, targets, strict=True):
        chance = (bisect_right(seen, target.high) - bisect_left(seen, target.low)) / target.size
        chances.append((chance, 1 - chance))
        at = bisect_left(seen, draw)
        new.append(int(seen[at : at + 1] != [draw]))
        if new[-1]:
            seen.insert(at, draw)
    return _classes(new, chances, ("an earlier value", "a new value"))


def _place_digits(targets: Sequence[Options], draws: Sequence[Any]) -> Categories:
    codes = [target.place(draw) % 10 for draw, target in zip(draws, targets, strict=True)]
    chances = [[sum((t.weights or ())[start::10]) for start in range(10)] for t in targets]
    return _classes(codes, chances, [f"a place that ends in {(i + 1) % 10}" for i in range(10)])


def _by_label(targets: Sequence[Options], draws: Sequence[Any], labels: list[str]) -> Categories:
    column, rest = {label: i for i, label in enumerate(labels)}, len(labels)
    chances, codes = np.zeros((len(targets), rest + 1)), []
    for row, (draw, target) in enumerate(zip(draws, targets, strict=True)):
        codes.append(column.get(target.options[target.place(draw)], rest))
        for label, weight in zip(target.options, target.weights or (), strict=True):
            chances[row, column.get(label, rest)] += weight
    names = [*labels, _REST] if chances[:, rest].any() or rest in codes else labels
    return _classes(codes, chances[:, : len(names)], names)


def _recurring(targets: Sequence[Options]) -> list[str]:
    """The labels that are offered often, and against more than one set of rivals.

    The two answers of one pair don't count, unless it makes up much of the run: a judge may well
    prefer the better one, in whichever place it stands.
    """
    lists = [target.options for target in targets]
    offers = Counter(chain.from_iterable(lists))
    often = {label: times for label, times in offers.items() if times >= _LEAST_OFFERS}
    sets = Counter(chain.from_iterable(set(map(frozenset, lists)))) if often else Counter()
    enough = _ALWAYS_RECURS * len(targets)
    recurring = (label for label, times in often.items() if sets[label] > 1 or times >= enough)
    return nlargest(_MOST_LABELS, recurring, key=often.__getitem__)


def labels_in(values: Array) -> Categories | None:
    """The labels in at most ten classes, to hold against the order and the context."""
    found = (each.classes for each in finer(values) if each.name == LABELS)
    return next((classes.merged(MOST_PLACES) for classes in found if classes.size > 1), None)
