"""One side of a comparison. What is worked out from it is kept, since it may meet many others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np

from fairdraw.stats.data.audit import LEAST_USABLE, Audit, Stop
from fairdraw.stats.data.layout import Layout, looks_sorted
from fairdraw.stats.data.notes import Note
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.spaces import Options, Space

USABILITY = Options(("a usable draw", "no usable draw"))


@dataclass(frozen=True, eq=False)
class Sample:
    """Draws to compare with others.

    Attributes:
        source: Their name, as findings give it.
        of_record: They are those of one field of records.
        withheld: What was not saved with them, by the name of its test, and whether the draws
            depended on it. That is `context.NAME`, or `labels` if their options are only numbered.
        by_place: The contexts whose values were looked up by their places in a list.
        order_known: Whether the replies are in the order in which they were drawn. None leaves
            that to be told from whether they look sorted.
        trusted: They stand for their source, as cached or mostly unusable replies don't.
    """

    source: str
    readings: Sequence[Reading]
    of_record: bool = False
    withheld: Mapping[str, bool] = field(default_factory=dict)
    by_place: Sequence[str] = ()
    order_known: bool | None = None
    trusted: bool = True
    _streams: dict[Space, Stream] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_audit(cls, audit: Audit, readings: Sequence[Reading], source: str = "") -> Self:
        """The readings that were audited, with what the audit knows about them."""
        trusted = audit.stop is not Stop.BAD_SETUP and (audit.tally.usable or 0) >= LEAST_USABLE
        return cls(
            source, readings, audit.field is not None, order_known=audit.ordered, trusted=trusted
        )

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.readings)

    @cached_property
    def usable_draws(self) -> list[Any]:
        return list(compress(self.layout.items, self.layout.usable))

    @property
    def draws(self) -> int:
        return len(self.usable_draws)

    @cached_property
    def ordered(self) -> bool:
        """Whether it has an order to compare. A long reply has one of its own; counts have none."""
        if self.layout.lengths.max(initial=0) > 1:
            return True
        return not looks_sorted(self.readings) if self.order_known is None else self.order_known

    @cached_property
    def clusters(self) -> Array:
        """For each draw, the reply, conversation or pack that it could have gone wrong with."""
        layout = self.layout
        of_draws = np.repeat(layout.clusters, layout.lengths)[layout.usable]
        return np.asarray(np.cumsum(np.diff(of_draws, prepend=-1) > 0) - 1)

    @property
    def cluster_count(self) -> int:
        return int(self.clusters[-1]) + 1 if self.draws else 0

    def stream_in(self, space: Space, variables: Sequence[str] = ()) -> Stream:
        """The draws as `space` encodes them.

        If that is the one target of calls that each brought their own, `variables` set those.
        """
        if space not in self._streams:
            layout = self.layout
            if layout.targets and not space.varies_by_call:
                layout = layout.for_fixed_target(variables)
            self._streams[space] = Stream.of(layout, space)
        return self._streams[space]

    @cached_property
    def lost_share(self) -> float:
        """The share of the draws that were asked for and not given. There must be a usable one."""
        lost = float(self.layout.lost.sum())
        return lost / (lost + self.draws)

    @cached_property
    def usability(self) -> "Sample":
        """The same replies as draws from `USABILITY`: one for each draw, given or lost."""
        usable, unusable = USABILITY.options
        losses = self.layout.lost.astype(int).tolist()
        readings = [
            Reading(
                (usable,) * len(reading.draws) + (unusable,) * lost,
                same_chat=reading.same_chat,
                same_pack=reading.same_pack,
            )
            for reading, lost in zip(self.readings, losses, strict=True)
        ]
        return replace(self, readings=readings)


# Gives the sample for a record's field, or for the whole draw, given our own readings of it.
FindSample: TypeAlias = Callable[[str | None, Sequence[Reading]], Sample | Note]
