"""What `fairdraw run` adds to the metadata of a log, so that a later run can take its job up."""

from collections.abc import Mapping
from typing import Any, Self

from fairdraw.formats.stored import Stored, stored_as


class JobRecord(Stored):
    """The job that a log belongs to. A log from `inspect eval` has only the defaults.

    Attributes:
        key: The job's id: a digest of all that it asks, and of whom.
        study: The built-in study that the job is a part of.
        sample_tolerance: The tolerance of a run with --against.
        chats: The chats that were asked for on each prompt. The first release didn't record them.
        topped_up: `chats` was raised after the job had a result.
    """

    key: str = stored_as("fairdraw_job", "")
    study: str | None = stored_as("fairdraw_study", None)
    sample_tolerance: float | None = stored_as("fairdraw_sample_tolerance", None)
    chats: int | None = stored_as("fairdraw_chats", None)
    topped_up: bool = stored_as("fairdraw_topped_up", False)

    @classmethod
    def of(cls, metadata: Mapping[str, Any] | None) -> Self:
        """The record in a log's metadata, which may also hold keys of the user's own."""
        return cls.model_validate(metadata or {}, by_name=False)

    def metadata(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


def chats_if_unrecorded(planned_epochs: int, pack: int, wanted_now: int) -> int:
    """The `chats` of a log that doesn't record them.

    Its planned epochs include any that made up for failed calls, so they may overstate its size.
    """
    return min(planned_epochs * pack, wanted_now)


def protocol_key(name: str, settings: Mapping[str, object]) -> str:
    """A protocol as it is spelled inside a job's key, such as `OneShot()`.

    The spelling is part of the format: under another, no stored job would be found again.
    """
    title = "WithTool" if name == "tool" else name.title().replace("_", "")
    arguments = ", ".join(f"{key}={value!r}" for key, value in settings.items())
    return f"{title}({arguments})"
