"""The blocks that open a report: its answer, a paper's claims, and what to do next."""

from collections.abc import Iterator
from dataclasses import replace

from fairdraw.report.answers.summary import Summary
from fairdraw.report.blocks.exhibits import table_of
from fairdraw.report.blocks.kinds import Block, Code, Paragraph, Tone


def lead(answers: Summary) -> Iterator[Block]:
    report, entries = answers.report, answers.entries
    yield Paragraph(" ".join(answers.lead), Tone.LEAD)
    if len(entries) == 1 and entries[0].gist and not report.fix:
        yield Paragraph(f"{entries[0].gist}.")
    if report.incomplete or report.unread:
        missing = "some calls, logs or saved replies are missing."
        yield Paragraph(missing, Tone.WARNING, label="This report is incomplete:")
    if answers.left_out:
        yield Paragraph(f"Shown below, but left out of these lines: {answers.left_out}.", Tone.NOTE)


def claims(answers: Summary) -> Iterator[Block]:
    for table in answers.report.claims:
        claim, answer, deciding_number = table.columns
        yield replace(table_of(table), main=answer, sentences=(claim, deciding_number), folds=True)


def next_step(answers: Summary) -> Iterator[Block]:
    if answers.advice:
        yield Paragraph(answers.advice, label="What to do next.")
    if answers.commands:
        yield Code(answers.commands, commands=True)
    for words, source in answers.report.fix.code if answers.report.fix else ():
        yield Paragraph(words)
        yield Code(source.split("\n"))
