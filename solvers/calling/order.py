"""The order in which samples reach a provider, by which one run can be seen to replay another.

It is not the order of their epochs, since Inspect's queues let one call pass another. Nor is it the
order of their replies, which depends on what they say.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count


@dataclass
class FirstRequest:
    """Where one sample's first request stands among all that this process has sent, from 1."""

    place: int = 0


_PLACES = count(1)
_current = ContextVar[FirstRequest | None]("first_request", default=None)


def watch_sample() -> FirstRequest:
    """Begin a sample. The result is filled in when its first request is sent."""
    first = FirstRequest()
    _current.set(first)
    return first


def note_request() -> None:
    """Call this as a request is handed to its provider."""
    first = _current.get()
    if first and not first.place:
        first.place = next(_PLACES)
