"""The blocks that close a report: its notes, its cost, and how it was made."""

from collections.abc import Iterable, Iterator

from fairdraw.report.answers.provenance import provenance
from fairdraw.report.answers.summary import Summary
from fairdraw.report.blocks.cells import shared_by_all
from fairdraw.report.blocks.kinds import Block, Bullets, Code, Item, Paragraph, Tone
from fairdraw.report.wording import cost_of


def cost(answers: Summary) -> Iterator[Block]:
    spent = cost_of(answers.report.results)
    if spent:
        yield Paragraph(spent)


def notes(answers: Summary) -> Iterator[Block]:
    return _warnings(answers.report.notes)


def notes_and_shared_warnings(answers: Summary) -> Iterator[Block]:
    """The report's notes, after the warnings that `cells.findings` leaves to be said once."""
    return _warnings([*shared_by_all(answers), *answers.report.notes])


def notes_and_every_warning(answers: Summary) -> Iterator[Block]:
    of_cells = [warning for entry in answers.entries for warning in entry.audit.warnings]
    return _warnings([*answers.report.notes, *dict.fromkeys(of_cells)])


def _warnings(sentences: Iterable[str]) -> Iterator[Block]:
    items = [Item(sentence, Tone.WARNING) for sentence in sentences]
    if items:
        yield Bullets(items)


def how_it_was_made(answers: Summary) -> Iterator[Block]:
    yield Paragraph(provenance(answers.report), Tone.NOTE)
    if answers.report.command:
        yield Code([answers.report.command], commands=True)
