"""How early stopping tells a sample which of its chats are to be assigned an outcome on purpose.

Inspect asks the early-stopping hook about a sample in the task that then runs it, so the hook sets
a context variable that the solver reads.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

from fairdraw.stats.data.reading import Draw


class PlannedTrial(NamedTuple):
    """The draw to assign, and the context whose target it belongs to."""

    draw: Draw
    context: dict[str, str] | None


# One entry for each chat of the sample, with None for an ordinary one. Any others are ordinary too.
planned_trials = ContextVar[Sequence[PlannedTrial | None]]("planned_trials", default=())
