"""Which replies go to a second reader, and what its readings add."""

from collections.abc import Sequence

from fairdraw.cells.reader_use import UNCLEAR
from fairdraw.errors import InputError
from fairdraw.formats.eval_log import SecondReading, Spec
from fairdraw.scorers.readers.quotes import confirmed, quotable
from fairdraw.stats.data.reading import Item, SecondOutcome, Unusable

_WORTH_ASKING = (*UNCLEAR, "refusal")  # A disclaimer may be followed by an answer.


def reader_of(value: object) -> str | None:
    """The value of the `reader` parameter, if nothing is wrong that shows without loading it."""
    if value is None:
        return None
    if not (isinstance(value, str) and all(value.partition("/"))):
        raise InputError(f"reader {value!r} needs its provider, as in reader=openai/gpt-4o-mini")
    if value.startswith("reference/"):
        raise InputError(f"{value} is simulated and can't read; name a language model as reader")
    return value


def unread(spec: Spec, items: Sequence[Item], text: str, prompt: str) -> str | None:
    """What a second reader is shown of a reply; None if the rules leave it nothing to do."""
    only = items[0] if len(items) == 1 else None
    unclear = isinstance(only, Unusable) and only.reason in _WORTH_ASKING
    return (
        quotable(spec.space, text, prompt) if unclear and not (spec.field or spec.pattern) else None
    )


def second_items(
    spec: Spec, items: tuple[Item, ...], asked: int | None, shown: str, second: SecondReading
) -> tuple[tuple[Item, ...], SecondOutcome]:
    """The second reader's draws if its quote bears them out, or else the rules' `items`."""
    if second.error is not None or not second.answer:
        return items, "none" if second.error is None else "failed"
    draws = confirmed(spec.space, shown, second.quote, second.answer, asked or 1)
    return (draws, "read") if draws else (items, "rejected")
