"""Notice that a run has resumed, and tell a model that would otherwise repeat its first replies."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from inspect_ai.model import Model
from inspect_ai.solver import TaskState

from fairdraw.solvers.calling.providers import provider_of
from fairdraw.solvers.calling.state import state_of


@runtime_checkable
class Restartable(Protocol):
    """A provider whose random state starts over each time that it is loaded.

    Attributes:
        load_id: Tells this load's replies from those of any other.
    """

    load_id: str

    def resume(self) -> None:
        """Leave the stream of replies that an earlier load has already given."""


@dataclass
class ResumeWatch:
    """Sees each sample begin. Inspect begins a prompt's epochs in order, but skips logged ones."""

    _begun: Counter[tuple[Model, str | int]] = field(default_factory=Counter)

    def begin(self, model: Model, state: TaskState) -> None:
        if isinstance(model.api, Restartable):
            self._begun[model, state.sample_id] += 1
            if state.epoch > self._begun[model, state.sample_id]:
                model.api.resume()


def load_id_of(model: Model) -> str | None:
    """What tells this load's replies from another's, for a function or a server that may replay."""
    if isinstance(model.api, Restartable):
        return model.api.load_id
    return None if provider_of(model).in_process else state_of(model).load_id
