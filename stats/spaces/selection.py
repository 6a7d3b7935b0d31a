"""Subsets of a list."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairdraw.stats.data.evidence import Evidence, needs_order, sized_by
from fairdraw.stats.data.odds import labels
from fairdraw.stats.data.reading import Draw
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.learners.compression import Code, code_lengths, part_learner, uniform_code
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.numerics.bits import uniform_bits
from fairdraw.stats.spaces.base import TargetedSpace, named, positions
from fairdraw.stats.spaces.cards import CARDS, card_traits
from fairdraw.stats.spaces.shuffle import MARKS
from fairdraw.stats.tests import frequency, order
from fairdraw.stats.tests.counting import share_series, share_test, total_test
from fairdraw.stats.tests.parts import PartCount
from fairdraw.stats.tests.repetition import recurrence
from fairdraw.stats.tests.subsets import examine_pairs, overlap_pmf, subset_ranks


@dataclass(frozen=True)
class Selection(TargetedSpace):
    """An unordered set of `k` of `items`, each such set equally likely."""

    items: Sequence[str]
    k: int

    kind = "selection"

    def __post_init__(self) -> None:
        self._settle(items=labels("items", self.items, 200, MARKS))
        if not 1 <= self.k < len(self.items):
            raise ValueError(
                f"k must be from 1 to {len(self.items) - 1} for {len(self.items)} items, "
                f"not {self.k}"
            )

    def as_draw(self, value: object) -> object:
        return tuple(sorted(value, key=str)) if isinstance(value, set | frozenset) else value

    def contains(self, draw: object) -> bool:
        return isinstance(draw, tuple) and len(draw) == len(set(draw) & set(self.items)) == self.k

    def sample(self, rng: np.random.Generator, count: int) -> list[Draw]:
        orders = rng.permuted(np.tile(np.arange(len(self.items)), (count, 1)), axis=1)
        return named(self.items, np.sort(orders[:, : self.k], axis=1))

    def wording(self) -> dict[str, str]:
        items = ", ".join(self.items)
        return {
            "items": items,
            "k": str(self.k),
            "draw": f"a selection of {self.k} different entries from this list, every such set "
            f"equally likely: {items}",
            "form": "the selected entries on one line, separated by commas",
        }

    def encode(self, draws: Sequence[Any]) -> Array:
        return np.sort(positions(self.items, draws, self.k), axis=1)

    @property
    def summary_name(self) -> str:
        return "the earliest listed item that was picked"

    def categories(self, values: Array) -> Categories:
        n, k = len(self.items), self.k
        firsts = [math.comb(n - 1 - i, k - 1) / math.comb(n, k) for i in range(n - k + 1)]
        return Categories(values[:, 0], np.array(firsts), self.items[: n - k + 1])

    def _picked(self, values: Array) -> Array:
        picked = np.zeros((len(values), len(self.items)), dtype=np.int64)
        np.put_along_axis(picked, values, 1, axis=1)
        return picked

    @property
    def equally_likely(self) -> int:
        return math.comb(len(self.items), self.k)

    def extra_views(self, stream: Stream) -> list[View]:
        return [self._items_view(stream.values), *super().extra_views(stream)]

    def finer_views(self, stream: Stream) -> list[View]:
        return [count.view() for count in self._card_repeats(stream.values)]

    def _card_repeats(self, values: Array) -> list[PartCount]:
        traits = card_traits(tuple(self.items)) if self.k > 1 else ()
        return [trait.repeats(values) for trait in traits]

    def _items_view(self, values: Array) -> View:
        chances = np.array([len(self.items) - self.k, self.k]) / len(self.items)
        picked = Categories(self._picked(values), chances, ("left out", "picked"))
        return View("items", "whether {} is picked", picked, event="", parts=self.items)

    def code(self, stream: Stream) -> Code:
        n, picked = len(self.items), self._picked(stream.values)
        needed = self.k - (picked.cumsum(axis=1) - picked)
        chance = needed / (n - np.arange(n))
        bits = code_lengths(np.where(picked, chance, 1 - chance))
        by_item = part_learner("the favoured items", picked, bits, 2, needed * n + np.arange(n))
        return uniform_code(stream, math.comb(n, self.k), first=by_item)

    def examine(self, stream: Stream) -> Iterator[Evidence]:
        values, n, k, count = stream.values, len(self.items), self.k, len(stream)
        picked = self._picked(values)
        hits = picked.sum(axis=0)
        worst = share_test(
            "items",
            hits,
            count,
            k / n,
            lambda i: f"{self.items[i]} was picked",
            faults=("Avoided item", "Favourite item"),
            family="frequency",
        )
        # Picks within a draw exclude one another, which shrinks Pearson's statistic by `scale`.
        rarer, each = (hits, k) if 2 * k <= n else (count - hits, n - k)
        scale = (n - 1) / (n - each)
        pearson = frequency.pearson(
            "chi_square", rarer, count * each / n, n - 1, worst.effects, worst.fault, scale=scale
        )
        yield from sized_by(lambda: [self._items_view(values).worst_part()], [worst, pearson])
        yield share_series("Frequencies", "item", list(self.items), hits, count, k / n)

        for name, places, part in (
            ("list_half", np.arange(n // 2), "the first half of the list"),
            ("list_ends", np.array([0, n - 1]), "the two ends of the list"),
        ):
            yield total_test(
                name,
                int(hits[places].sum()),
                overlap_pmf(n, k, len(places)),
                count,
                f"picks came from {part}",
                faults=("List-position bias", "List-position bias"),
                family="list_position",
            )
        if k > 1:
            chance = k * (k - 1) / (n * (n - 1))
            implied = np.minimum(np.outer(hits, hits) / count**2 * chance / (k / n) ** 2, 1)
            verb = "were picked together"
            yield from examine_pairs(picked.T @ picked, count, chance, self.items, verb, implied)
            ways = [math.comb(k - 1, j) * math.comb(n - k + 1, k - j) for j in range(k)]
            yield total_test(
                "list_neighbours",
                int((np.diff(values, axis=1) == 1).sum()),
                np.array([way / math.comb(n, k) for way in ways]),
                count,
                "picked pairs were neighbours in the list",
                faults=("Neighbours avoided", "Neighbours favoured"),
            )
        for repeats in self._card_repeats(values):
            yield repeats.test(CARDS)
        at = stream.after(1)
        yield needs_order(total_test)(
            "carried_over",
            int((picked[at] * picked[at - 1]).sum()),
            overlap_pmf(n, k, k),
            len(at),
            "picks were in the previous selection too",
            faults=("Unlike the previous selection", "Like the previous selection"),
            implied=len(at) * float(((hits / count) ** 2).sum()),
        )
        chance = 1 / math.comb(n, k)
        yield recurrence("repeated_draws", values, chance, "selections", fewer="Repeats avoided")
        yield from order.examine_part_order(stream, self.summary(values), self.summary_name)

    def bits(self, values: Array) -> Array:
        n = len(self.items)
        return uniform_bits(subset_ranks(values, n)[:, None], [math.comb(n, self.k)])
