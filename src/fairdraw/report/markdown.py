"""summary.md: the report in short, for a pull request."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from fairdraw.redaction import redacted
from fairdraw.report.answers.changes import side_by_side
from fairdraw.report.answers.entries import Entry
from fairdraw.report.answers.provenance import provenance
from fairdraw.report.answers.summary import Summary, opening_tables
from fairdraw.report.answers.table import results_table
from fairdraw.report.contents import PaperTable, Report
from fairdraw.report.escaping import one_line, plain

# An underscore inside a word is no markup. The last two would start a bare link.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_BEFORE_LIST_MARKER = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")
_MOST_TABLES = 20
_MOST_ROWS = 200  # a comment on GitHub holds 65,536 characters


def markdown(report: Report, entries: Sequence[Entry], summary: Summary) -> str:
    return "\n\n".join(filter(None, _blocks(report, entries, summary))) + "\n"


def _blocks(report: Report, entries: Sequence[Entry], summary: Summary) -> Iterator[str]:
    yield f"## {report.question}"
    yield _text(" ".join(summary.lead))
    if report.incomplete or report.unread:
        yield "**This report is incomplete:** some calls, logs or saved replies are missing."
    if summary.left_out:
        yield f"Left out of these lines: {summary.left_out}."
    for table in opening_tables(report, summary):
        yield f"### {_text(table.title)}\n\n{_table(table)}"
        yield _text(table.note)
    if report.fix:
        yield _text(summary.advice)
        for words, source in report.fix.code:
            yield f"{_text(words)}\n\n{textwrap.indent(plain(redacted(source)), '    ')}"
    if entries:
        table = results_table(entries)
        yield "### Each cell" if opening_tables(report, summary) else ""
        yield _table(table)
        if len(entries) > _MOST_ROWS:
            yield f"These are the first {_MOST_ROWS} of {len(entries):,} cells; see results.csv."
        yield table.note
    for table in side_by_side(entries)[:_MOST_TABLES]:
        yield f"### {_text(table.title)}\n\n{_table(table)}"
    findings = []
    for profile in summary.profiles[:_MOST_ROWS]:
        examples = (entry for entry in profile.examples if entry.gist)
        findings += [f"{entry.source}, {entry.question}: {entry.gist}." for entry in examples]
        findings += [f"{profile.source}, {retrial.sentence}" for retrial in profile.retrials]
    yield _bullets("Findings", findings)
    warnings = (warning for entry in entries[:_MOST_ROWS] for warning in entry.audit.warnings)
    yield _bullets("Warnings", [*report.notes, *dict.fromkeys(warnings)])
    if summary.advice and not report.fix:
        yield f"### What to do next\n\n{_text(summary.advice)}"
        yield _code(summary.commands)
    yield _text(provenance(report))
    yield _code([report.command] if report.command else [])


def _table(table: PaperTable) -> str:
    rows = [table.columns, *table.rows[:_MOST_ROWS]]
    lines = [f"| {' | '.join(map(_text, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(table.columns) + "|", *lines[1:]])


def _bullets(title: str, sentences: Sequence[str]) -> str:
    items = "\n".join(f"- {_text(sentence)}" for sentence in sentences)
    return f"### {title}\n\n{items}" if items else ""


def _code(commands: Iterable[str]) -> str:
    """An indented block, which no text can close as it could a fence."""
    return "\n".join(f"    {one_line(command)}" for command in commands)


def _text(text: str) -> str:
    """Text that stays text on one line: no markup, no link, and no mention of an account."""
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", one_line(text)), quote=False)
    escaped = escaped.replace("@", "@\N{WORD JOINER}")
    return _BEFORE_LIST_MARKER.sub(r"\g<0>\\", escaped)
