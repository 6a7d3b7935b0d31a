"""One scored epoch of one prompt, and the cell that its draws belong to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from fairdraw.schema import KEY, Setup, Spec, effort_in
from fairdraw.scorers.score_format import from_metadata
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.scores.readout import Probe
from fairdraw.stats.spaces import Space


@dataclass(frozen=True)
class Cell:
    """One model version, space, exact prompt, protocol, `per_reply` and set of settings.

    Two cells are equal exactly when their draws may be joined.

    Attributes:
        messages: A digest of the exact prompt.
        group: For saved replies, the value of each column that they were grouped by.
        field: For records, the field that `space` is the space of.
        swept: The columns of `group` that set a parameter such as `p`. They say what was asked,
            where the others say who answered.
    """

    task: str
    space: Space
    prompt: str | None = None
    messages: str = ""
    model: str | None = None
    model_version: str | None = None
    protocol: str | None = None
    per_reply: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    group: Mapping[str, str] = field(default_factory=dict, hash=False)
    params: Mapping[str, Any] = field(default_factory=dict, compare=False)
    baseline: bool = field(default=False, compare=False)
    swept: Collection[str] = field(default=(), compare=False)
    field: str | None = None

    @property
    def temperature(self) -> float | None:
        return self.settings.get("temperature")

    @property
    def effort(self) -> str | None:
        return effort_in(self.settings)

    @property
    def simulated(self) -> bool:
        return (self.model or "").startswith(("reference/", "mockllm/"))

    @property
    def source(self) -> str:
        """Who gave the draws, for display."""
        group = " ".join(f"{k}={v}" for k, v in self.group.items() if k not in self.swept)
        name = group or self.model or "saved replies"
        return f"{name} (simulated)" if self.simulated else name


@dataclass(frozen=True)
class Origin:
    """Where in which log a sample is, and all that it takes to ask for it again.

    `config` holds Inspect's generation settings, and `sandbox` is as --sandbox takes it.
    """

    file: str
    sample: str | int
    epoch: int
    task: str
    arguments: Mapping[str, Any]
    base_url: str | None = None
    model_args: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)
    sandbox: str | None = None


@dataclass(frozen=True, eq=False)
class Epoch:
    """A scored sample.

    Attributes:
        number: Its epoch, counting from 1.
        failed: Its calls that failed after others had given replies.
        error: Why one of them failed.
        run: Names the run that it belongs to; a run's retries and top-ups share the name.
        planned: The epochs that the run was to have, if known.
        wanted: The chats that the run was to hold for its prompt, if known.
        topped_up: Its run was given more epochs after it had a result.
        probe: What a read-out found, in place of readings.
        text: The prompt, for display.
        drawn: When its sample finished, if known.
    """

    spec: Spec
    setup: Setup
    number: int
    readings: Sequence[Reading]
    failed: int = 0
    error: str | None = None
    model: str | None = None
    run: str = ""
    planned: int | None = None
    wanted: int | None = None
    topped_up: bool = False
    probe: Probe | None = None
    tokens_used: int | None = None
    cost: float | None = None
    text: str = ""
    drawn: datetime | None = None
    origin: Origin | None = None

    @classmethod
    def of(
        cls, spec: Spec, value: object, metadata: Mapping[str, Any] | None, **known: Any
    ) -> Self:
        """From the value and metadata of one of our scores."""
        metadata = metadata or {}
        setup = Setup.model_validate(metadata[KEY])
        failed, error = metadata["failed"], metadata.get("error")
        read = from_metadata(value, metadata)
        readings, probe = ([], read) if isinstance(read, Probe) else (read, None)
        return cls(spec, setup, metadata["epoch"], readings, failed, error, probe=probe, **known)

    @property
    def chats(self) -> int:
        """How many chats it began."""
        return self.setup.pack or self.spec.pack

    @cached_property
    def by_version(self) -> dict[str | None, list[Reading]]:
        found: dict[str | None, list[Reading]] = {self.probe.call.version: []} if self.probe else {}
        for reading in self.readings:
            found.setdefault(reading.version, []).append(reading)
        return found

    def cell(self, version: str | None) -> Cell:
        spec, setup = self.spec, self.setup
        return Cell(
            spec.task,
            spec.space,
            spec.prompt,
            setup.messages,
            self.model,
            version,
            setup.protocol,
            spec.per_reply,
            setup.settings,
            params=spec.params,
            baseline=spec.baseline,
        )
