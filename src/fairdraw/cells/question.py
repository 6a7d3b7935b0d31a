"""What a cell's source was asked. Cells are set beside one another only if that is the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fairdraw.stats.spaces import Space


@dataclass(frozen=True)
class Question:
    """All that a cell is, except who answered. Two sources are tested as a pair if theirs match.

    Attributes:
        per_reply: How many draws a reply was asked for; see `asked_per_reply`.
        wording: A digest of the exact prompt.
        settings: Those that had an effect, and that don't only describe the source's engine.
        field: For records, the field that `space` is the space of.
    """

    task: str
    space: Space
    prompt: str | None
    protocol: str | None
    per_reply: int | None
    wording: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    field: str | None = None

    def in_any_setup(self) -> Self:
        """The question, whatever its exact wording and settings.

        Rankings go by this, since providers don't all take the same settings. So does a comparison
        with a sample, whose purpose is to show what a new wording or setting changed.
        """
        return replace(self, wording="", settings={})

    def under_any_protocol(self) -> Self:
        """The question, whichever way it was put, by which a remedy is matched with a failure.

        A protocol adds words and settings of its own, so only the temperature is kept.
        """
        temperature = {name: v for name, v in self.settings.items() if name == "temperature"}
        return replace(self, protocol=None, per_reply=None, wording="", settings=temperature)

    def setup_differences(self, other: Self) -> list[str]:
        """The names of the settings in which two questions differ, and "wording" if that does."""
        names = sorted({*self.settings, *other.settings})
        differing = [name for name in names if self.settings.get(name) != other.settings.get(name)]
        if self.wording != other.wording:
            differing.append("wording")
        return differing


def asked_per_reply(protocol: str | None, per_reply: int | None) -> int | None:
    """The draws asked for in a reply. It is None for saved lists, whose length is only a guess."""
    return per_reply if protocol or per_reply == 1 else None
