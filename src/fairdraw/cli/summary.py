"""Render a report's blocks in the terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from fairdraw.cli.tables import print_table
from fairdraw.cli.terminal import plain
from fairdraw.report.answers.summary import summary
from fairdraw.report.blocks.kinds import Bullets, Code, Paragraph, Table, Tone, in_sequence
from fairdraw.report.blocks.outline import Form, outline
from fairdraw.report.contents import Report

_STYLES = {Tone.LEAD: "bold", Tone.NOTE: "dim", Tone.WARNING: "yellow"}
_MOST_ROWS = 120
_ROWS_OF_LONGER_TABLE = 40


def show(report: Report, screen: Console) -> None:
    sections = outline(summary(report), Form.TERMINAL)
    blocks = in_sequence(block for section in sections for block in section.blocks)
    printable = [block for block in blocks if isinstance(block, Paragraph | Bullets | Table | Code)]
    for place, block in enumerate(printable):
        if place:
            screen.print()
        match block:
            case Paragraph():
                text = Text.assemble((f"{block.label} " if block.label else "", "bold"))
                screen.print(text.append(plain(block.text)), style=_STYLES.get(block.tone))
            case Bullets():
                _show_bullets(block, screen)
            case Table():
                _show_table(block, screen)
            case Code():
                for line in block.lines:
                    screen.print(plain(f"    {line}"), soft_wrap=True)


def _show_bullets(block: Bullets, screen: Console) -> None:
    if block.title:
        subtitle = f" ({plain(block.subtitle)})" if block.subtitle else ""
        screen.print(Text.assemble((plain(block.title), "bold"), (subtitle, "dim")))
    for item in block.items:
        bullets(screen, "!" if item.tone is Tone.WARNING else "-", [str(item)])


def _show_table(table: Table, screen: Console) -> None:
    screen.print(plain(table.title), style="bold")
    shown = table.rows
    if table.may_be_cut and len(shown) > _MOST_ROWS:
        shown = shown[:_ROWS_OF_LONGER_TABLE]
    print_table(
        screen,
        table.columns,
        [list(map(str, row.texts)) for row in shown],
        names=table.names,
        ends_in_sentence=table.columns[-1] in table.sentences,
    )
    if len(shown) < len(table.rows):
        more = len(table.rows) - len(shown)
        screen.print(f"and {more:,} more, in --json and the report", style="dim")
    for line in table.legend:
        screen.print(plain(line), style="dim")


def bullets(screen: Console, mark: str, sentences: Iterable[str]) -> None:
    """Print each sentence after `mark`, with its further lines indented."""
    for text in sentences:
        lines = Text(plain(text)).wrap(screen, screen.width - 4)
        for index, line in enumerate(lines):
            start = "    " if index else f"  {mark} "
            screen.print(start + line.plain.rstrip(), style="yellow" if mark == "!" else None)
