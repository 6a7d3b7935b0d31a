"""Which replies go to a second reader, what its readings add, and what the result says of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from fairdraw.errors import InputError
from fairdraw.schema import SecondReading, Spec
from fairdraw.scorers.notes import RunCaution
from fairdraw.scorers.readers.quotes import confirmed, quotable
from fairdraw.stats.data.audit import Audit
from fairdraw.stats.data.notes import Caution
from fairdraw.stats.data.reading import Item, Reading, SecondOutcome, Unusable

# After other reasons the rules did understand the reply: it is cut off, say, or out of range.
_UNCLEAR = ("no_answer", "ambiguous", "no_tag")
_WORTH_ASKING = (*_UNCLEAR, "refusal")  # A disclaimer may be followed by an answer.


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


@dataclass(frozen=True)
class ReaderUse:
    """What a second reader did for a cell.

    Attributes:
        replies: How many it was given.
        draws: How many it supplied.
        rejected: The replies for which its quote did not bear out its answer.
        failed: The replies for which its call failed.
    """

    model: str
    replies: int
    draws: int
    rejected: int
    failed: int

    @classmethod
    def of(cls, model: str | None, readings: Sequence[Reading]) -> Self | None:
        if model is None:
            return None
        counts = Counter(r.second_reading for r in readings if r.second_reading)
        draws = sum(len(r.items) for r in readings if r.second_reading == "read")
        return cls(model, counts.total(), draws, counts["rejected"], counts["failed"])


def with_reader_notes(audit: Audit, spec: Spec, use: ReaderUse | None) -> Audit:
    """The audit, saying what its second reader did or, where one might help, suggesting it."""
    notes = list(audit.warning_notes)
    if use:
        note = RunCaution.READER(model=use.model, supplied=use.draws, draws=audit.tally.draws)
        if use.rejected:
            note = RunCaution.READER_REJECTED(said=note, replies=use.rejected)
        if use.failed:
            note = RunCaution.READER_FAILED(said=note, replies=use.failed)
        notes.append(note)
    elif not (spec.field or spec.pattern) and any(
        reason in audit.tally.unusable for reason in _UNCLEAR
    ):
        lost = Caution.LOST_REPLIES
        notes = [RunCaution.TRY_READER(lost=n) if n.kind is lost else n for n in notes]
    return replace(audit, warning_notes=notes)
