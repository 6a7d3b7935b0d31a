"""Tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fairdraw.cli.terminal import plain
from fairdraw.report.cell_names import grouped

_STYLES = {"biased": "bold red", "inconclusive": "yellow"}
_STYLES |= {"beyond": "bold red", "undecided": "yellow", "within": "bold green"}
_RIGHT_ALIGNED = ("draws", "usable", "randomness", "calls/draw", "tokens/draw")
_GAP = "  "


def print_table(
    screen: Console,
    columns: Sequence[str],
    rows: Iterable[Sequence[str]],
    names: int = 1,
    *,
    ends_in_sentence: bool = False,
) -> None:
    """Print a line for each row, and never cut a name or a figure.

    The first `names` columns name a row. If the table is too wide for the screen, they move out of
    it, from the left, and become headings over the rows that share them. A last column of
    sentences that doesn't fit goes under each row.
    """
    lines = [[" ".join(plain(text).split()) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(columns, *lines, strict=True)]
    if ends_in_sentence and sum(widths) + len(_GAP) * len(widths) > screen.width:
        columns, widths, names = columns[:-1], widths[:-1], 0
    needs = [sum(width + len(_GAP) for width in widths[n:]) - len(_GAP) for n in range(names)]
    headings = next((n for n, needed in enumerate(needs) if needed <= screen.width), names)

    def print_line(row: Sequence[str], style: str = "") -> None:
        cells = [Text(text, style=_STYLES.get(text, style)) for text in row[: len(columns)]]
        for cell, column, width in zip(cells, columns, widths, strict=True):
            cell.align("right" if column in _RIGHT_ALIGNED else "left", width)
        line = Text(_GAP).join(cells[headings:])
        line.rstrip()
        screen.print(line, soft_wrap=True)
        for text in filter(None, row[len(columns) :]):
            for part in Text(text).wrap(screen, screen.width - 4):
                screen.print(f"    {part.plain.rstrip()}", style="dim")

    by_heading = grouped(lines, lambda line: ", ".join(filter(None, line[:headings])))
    print_line(columns, "dim")
    for heading, group in by_heading.items():
        if heading:
            screen.print(f"\n{heading}", style="bold", soft_wrap=True)
        for line in group:
            print_line(line)
