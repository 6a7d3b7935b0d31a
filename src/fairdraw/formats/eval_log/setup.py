"""How a sample was really asked: the protocol, and the settings that were sent."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from fairdraw.formats.stored import Stored

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
EFFORT = ("reasoning_effort", "reasoning_tokens")  # the settings that say how much to think
ARGUMENT = "model."  # starts the name of a setting that is an argument of the provider


class Setup(Stored):
    """How a sample was asked.

    Attributes:
        messages: A digest of the exact prompt.
        settings: The tool and sampling settings in force.
        dropped: Settings that were asked for, but that the provider never sent.
        seed: The seed that the sample's own seeds came from.
        cautions: Ways in which the setup may have changed the draws.
        raw_logprobs: Its logprobs are those at temperature 1, whatever the cell's.
        pack: How many chats it held, if that is fewer than its spec's `pack`.
        in_process: No server was involved, so the replies in one response are independent.
        load_id: Tells one load of a model from another. Between two, a user's function or a server
            may have started over from the same seed.
        place_in_load: Orders that load's samples by when their first requests were sent.
    """

    protocol: str = "custom"
    messages: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    dropped: dict[str, Any] = Field(default_factory=dict)
    seed: int | None = None
    cautions: tuple[str, ...] = ()
    raw_logprobs: bool = False
    pack: int | None = None
    in_process: bool = False
    load_id: str | None = None
    place_in_load: int = 0


def effort_in(settings: Mapping[str, Any]) -> str | None:
    """How much these settings let a model think: a level such as "low", or else a budget."""
    level, tokens = map(settings.get, EFFORT)
    return level or (f"{tokens:,} tokens" if tokens else None)
