"""The blocks that close a report: its notes, its cost, and how it was made."""

from collections.abc import Iterator

from fairdraw.report.answers.provenance import provenance
from fairdraw.report.answers.summary import Summary
from fairdraw.report.blocks import cells, findings, sources
from fairdraw.report.blocks.kinds import Block, Bullets, Code, Item, Paragraph, Tone
from fairdraw.report.wording import cost_of


def notes_in_short(answers: Summary) -> Iterator[Block]:
    """All that is routine, once, and then what --verbose would add."""
    items = [
        *_of_report(answers),
        *findings.routine_notes(answers, in_full=False),
        # Below a grid there is no room for the pairs, and nothing is claimed of them.
        *([] if cells.has_grid(answers) else sources.not_compared(answers)),
        *_cost(answers),
    ]
    listed = cells.listed_in_short(answers)
    if len(listed) < len(answers.entries) or len(listed) > cells.MOST_WITH_STATISTICS:
        more = "each result's interval, entropy, Markov test, NIST tests and findings"
        items.append(Item(f"--verbose adds {more}", Tone.NOTE))
    elif answers.leaderboard or len(answers.entries) > findings.FEW_CELLS:
        items.append(Item("--verbose adds each result's interval and findings", Tone.NOTE))
    if items:
        yield Bullets(items)


def notes_in_full(answers: Summary) -> Iterator[Block]:
    items = [*_of_report(answers), *findings.routine_notes(answers, in_full=True)]
    if items:
        yield Bullets(items)


def _of_report(answers: Summary) -> list[Item]:
    """The report's own notes, which are warnings if it lacks replies or has stale ones."""
    report = answers.report
    tone = Tone.WARNING if report.incomplete or report.unread or report.stale else Tone.NOTE
    return [Item(note, tone) for note in report.notes]


def cost(answers: Summary) -> Iterator[Block]:
    for item in _cost(answers):
        yield Paragraph(item.text)


def _cost(answers: Summary) -> list[Item]:
    spent = cost_of(answers.report.results)
    return [Item(spent, Tone.NOTE)] if spent else []


def how_it_was_made(answers: Summary) -> Iterator[Block]:
    yield Paragraph(provenance(answers.report), Tone.NOTE)
    if answers.report.command:
        yield Code([answers.report.command], commands=True)
