"""Two samples laid end to end, so that the draws of both are sorted into the same bins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fairdraw.stats.data.stream import Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.distance.bounds import TAIL, design_effect
from fairdraw.stats.numerics.arrays import Array, cross_count
from fairdraw.stats.spaces import Space
from fairdraw.stats.two_sample.gap import Gap
from fairdraw.stats.two_sample.permutation import Blocks
from fairdraw.stats.two_sample.sample import Sample


@dataclass(frozen=True, eq=False)
class Sides:
    """Two samples, and each one's stream in the space that they are compared in."""

    space: Space
    samples: tuple[Sample, Sample]
    streams: tuple[Stream, Stream]

    @classmethod
    def of(cls, asked: Space, first: Sample, second: Sample) -> Self:
        """Two samples of draws that were `asked` for from one space."""
        space = asked.comparison_space
        variables = space.variables
        space = space.common_target([*first.layout.targets, *second.layout.targets]) or space
        streams = first.stream_in(space, variables), second.stream_in(space, variables)
        return cls(space, (first, second), streams)

    @cached_property
    def stream(self) -> Stream:
        """The draws of both sides."""
        first, second = self.streams
        values = self.space.concatenate(first.values, second.values)
        of_record = any(sample.of_record for sample in self.samples)
        return first.joined(second, values, by_draw=of_record)

    @property
    def draws(self) -> list[int]:
        return [len(stream) for stream in self.streams]

    @property
    def replies(self) -> list[int]:
        """How many usable replies each side has. A conversation counts as one."""
        return [len(stream.lengths) for stream in self.streams]

    @property
    def ordered(self) -> bool:
        """Whether both sides have an order to compare."""
        return all(sample.ordered for sample in self.samples)

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks.of(self.streams, [sample.clusters for sample in self.samples])

    def split(self, of_both: Array) -> tuple[Array, Array]:
        """Each side's part of an array that has an entry for every draw of both."""
        first, _ = self.draws
        return of_both[:first], of_both[first:]

    def gap(self, view: View) -> Gap:
        """The distance between the sides in a view of their joined stream."""
        shape = view.groups.size if view.groups else 1, view.classes.size
        bins_by_side = self.split(view.bins)
        counts = [np.bincount(bins, minlength=shape[0] * shape[1]) for bins in bins_by_side]
        gap = Gap(np.reshape(counts, (2, *shape)), np.ones(2), view.is_outcomes)
        if all(sample.cluster_count == sample.draws for sample in self.samples):
            return gap
        effects = [self._design_effect(gap, side, bins) for side, bins in enumerate(bins_by_side)]
        return Gap(gap.counts, np.array(effects), view.is_outcomes)

    def _design_effect(self, gap: Gap, side: int, bins: Array) -> float:
        """One side's design effect, for the set of bins in which the first side is ahead."""
        sample = self.samples[side]
        if sample.cluster_count == sample.draws:
            return 1.0
        is_ahead = gap.shares[0] > gap.shares[1]
        table = cross_count(sample.clusters, is_ahead.ravel()[bins], (sample.cluster_count, 2))
        share_by_group = (gap.shares[side] * is_ahead).sum(axis=1)
        expected = np.bincount(sample.clusters, share_by_group[bins // is_ahead.shape[1]])
        return design_effect(table, np.array([False, True]), TAIL, expected)
