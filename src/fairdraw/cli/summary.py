"""A report as the terminal shows it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from fairdraw.cells.bench import in_bench
from fairdraw.cells.cell import Cell
from fairdraw.cells.notes import RunFinding
from fairdraw.cells.results import Result
from fairdraw.cli.tables import print_table
from fairdraw.cli.terminal import plain
from fairdraw.redaction import brief
from fairdraw.report.answers.changes import side_by_side
from fairdraw.report.answers.entries import entries_of
from fairdraw.report.answers.leaderboard import leaderboard
from fairdraw.report.answers.measures import SCORE
from fairdraw.report.answers.ranking_tables import ranking_tables
from fairdraw.report.cell_names import cell_names, facets, labelled
from fairdraw.report.contents import Pair, PaperTable, Report, shared_warnings
from fairdraw.report.wording import (
    apart_of,
    change_of,
    cost_of,
    dollars,
    exploitability_of,
    score,
    share,
    share_of,
    span,
    usable_of,
    variety_of,
)
from fairdraw.stats.data.notes import NO_BIAS, Finding
from fairdraw.stats.data.sentences import sentence

_IN_TITLE = ("prompt", "T", "per_reply")
_MOST_FINDINGS = 5
_FEW_CELLS = 4
_MOST_ROWS = 40
_MOST_PAIRS = 10
_FROM_SAMPLE = (
    "from sample: the share of draws that would have to change to match {}. Any tolerance is on "
    "that; the columns after it are about the stated target."
)
_EXPLOITABILITY = "exploitability: what a learning opponent wins a round. A fair player gives up 0."
_ANSWERS = "answers: how many equally likely ones would repeat as often, with its 95% interval."


def show(report: Report, screen: Console) -> None:
    entries = entries_of(report.results)
    board = leaderboard(report, entries)
    for table in [*report.claims, *(ranking_tables(board) if board else ())]:
        _show_table(table, screen)
        screen.print()
    cells = report
    if board and board.measure is SCORE and board.ranked:
        cells = replace(report, results=[r for r in report.results if not in_bench(r)])
        screen.print("The benchmark's cells are in --json and the report.\n", style="dim")
    everywhere = _show_cells(cells, screen) if cells.results else []
    for table in [*(side_by_side(entries) if report.against else []), *report.paper_tables]:
        screen.print()
        _show_table(table, screen)
    if spent := cost_of(report.results):
        screen.print(plain(f"\n{spent}"))
    if closing := [*everywhere, *report.notes]:
        screen.print()
        bullets(screen, "!", closing)


def _show_table(table: PaperTable, screen: Console) -> None:
    screen.print(plain(table.title), style="bold")
    shown = table.rows[:_MOST_ROWS] if len(table.rows) > 3 * _MOST_ROWS else table.rows
    print_table(screen, table.columns, shown)
    if more := len(table.rows) - len(shown):
        screen.print(f"and {more:,} more, in --json and the report", style="dim")
    if table.note:
        screen.print(plain(table.note), style="dim")


def _show_cells(report: Report, screen: Console) -> list[str]:
    """Show the table and the findings. Warnings that every cell has are returned instead."""
    results = report.results
    title, columns, names = _names([result.cell for result in results])
    screen.print(plain(title), style="bold")
    figures = [_figures(result, bool(report.against)) for result in results]
    unknown = ("", "-") if all(result.audit.variety for result in results) else ("",)
    shown = [
        name
        for name in figures[0]
        if any(cell_figures[name] not in unknown for cell_figures in figures)
    ]
    rows = (
        [*row, *(cell_figures[name] for name in shown)]
        for row, cell_figures in zip(names, figures, strict=True)
    )
    print_table(screen, [*columns, *shown], rows, names=len(columns))
    if report.against:
        screen.print(plain(_FROM_SAMPLE.format(report.against)), style="dim")
    if legend := _legend(results):
        screen.print(plain(legend), style="dim")
    if any(result.readout and result.readout.distance_low is not None for result in results):
        screen.print(
            "A read-out's range is how far its unexplored replies could move it.", style="dim"
        )
    if any(result.audit.variety for result in results):
        screen.print(_ANSWERS, style="dim")
    if any(result.audit.exploitability for result in results):
        screen.print(_EXPLOITABILITY, style="dim")
    if any(result.cell.baseline for result in results):
        screen.print("* A baseline: the prompt doesn't ask for randomness.", style="dim")

    everywhere = shared_warnings(results) if len(results) > 1 else []
    labels = {r.cell: ", ".join(filter(None, row)) for r, row in zip(results, names, strict=True)}
    for result in results:
        warnings = [warning for warning in result.audit.warnings if warning not in everywhere]
        if result.failed and result.audit.tally.replies:
            why = f". One said: {brief(result.error)}" if result.error else ""
            warnings.append(f"{result.failed:,} calls failed; they are not counted as replies{why}")
        findings = _findings(result, short=len(results) > _FEW_CELLS)
        if findings or warnings:
            screen.print(plain(f"\n{labels[result.cell]}").rstrip(), style="bold")
            bullets(screen, "-", findings)
            bullets(screen, "!", warnings)
    _show_comparisons(report, labels, screen)
    return everywhere


def _names(cells: Sequence[Cell]) -> tuple[str, list[str], list[list[str]]]:
    """A title for what all the cells share, columns for the rest, and each cell's row."""
    names = cell_names(cells)
    parts = {
        "source": [names[cell].source for cell in cells],
        "task": [cell.task for cell in cells],
        "protocol": [cell.protocol or "" for cell in cells],
        "with": [names[cell].variant + "*" * cell.baseline for cell in cells],
    }
    settings = [[labelled(facets(cell), [key]) for cell in cells] for key in _IN_TITLE]
    shared = [values[0] for values in (*parts.values(), *settings) if len(set(values)) == 1]
    columns = [column for column, values in parts.items() if len(set(values)) > 1]
    rows = [[parts[column][index] for column in columns] for index in range(len(cells))]
    return ", ".join(part for part in shared if part not in ("", "per_reply 1")), columns, rows


def _findings(result: Result, short: bool) -> list[str]:
    """A cell's strongest findings. If `short`, leave out those that only say all is well."""
    notes = result.audit.finding_notes
    if short and result.audit.verdict == "no_bias_found":
        obeyed = [RunFinding.TOOL_USE] if result.tool and result.tool.followed == 1 else []
        notes = [note for note in notes if note.kind not in (*NO_BIAS, Finding.WITHIN, *obeyed)]
    findings = list(map(sentence, notes))
    if (more := len(findings) - _MOST_FINDINGS) > 1:
        findings[_MOST_FINDINGS:] = [f"and {more} more findings, in --json and the report"]
    return findings


def _show_comparisons(report: Report, labels: Mapping[Cell, str], screen: Console) -> None:
    if not report.comparisons:
        return
    tested = [pair for pair in report.comparisons if pair.differ is not None]
    differences = [_difference(pair, labels) for pair in tested if pair.differ]
    counts = (
        [f"Pairs of sources that differ: {len(differences)} of {len(tested)}"] if tested else []
    )
    if untested := len(report.comparisons) - len(tested):
        counts.append(f"Pairs of sources that could not be compared: {untested}")
    screen.print("", *counts, sep="\n", style="bold")
    if (more := len(differences) - _MOST_PAIRS) > 1:
        differences[_MOST_PAIRS:] = [f"and {more:,} more, in --json and the report"]
    bullets(screen, "-", differences)


def _difference(pair: Pair, labels: Mapping[Cell, str]) -> str:
    aspect, apart = pair.comparison.aspect, pair.comparison.distance
    assert aspect is not None
    assert apart is not None
    return (
        f"{labels[pair.first.cell]}: its {aspect.value} differ from those of "
        f"{_other(pair, labels)} (p = {pair.comparison.pvalue:.2g}); they are "
        f"{share(apart.value)} apart ({span(apart.low, apart.high)}) over {apart.over}"
    )


def _other(pair: Pair, labels: Mapping[Cell, str]) -> str:
    """The name of a pair's second source, in full if only its version or effort differs."""
    first, second = pair.first.cell, pair.second.cell
    if second.source != first.source:
        return second.source
    twin = second.model_version != first.model_version
    return f"version {second.model_version}" if twin else labels[second]


def bullets(screen: Console, mark: str, sentences: Iterable[str]) -> None:
    for text in sentences:
        lines = Text(plain(text)).wrap(screen, screen.width - 4)
        for index, line in enumerate(lines):
            start = "    " if index else f"  {mark} "
            screen.print(start + line.plain.rstrip(), style="yellow" if mark == "!" else None)


def _figures(result: Result, beside_sample: bool) -> dict[str, str]:
    """A cell's figures by column. A column that is empty for every cell is left out."""
    audit = result.audit
    return {
        "change": change_of(audit),
        "from sample": apart_of(audit),
        **({"tolerance": audit.tolerance_verdict or ""} if beside_sample else {}),
        "exploitability": exploitability_of(audit),
        "distance": share_of(result.distance),
        "answers": variety_of(audit),
        "tolerance": audit.tolerance_verdict or "",
        "verdict": result.verdict,
        "draws": f"{audit.tally.draws:,}" if result.sampled else "-",
        "usable": usable_of(audit),
        "cost": "" if result.cost is None else dollars(result.cost),
        "randomness": "-" if audit.randomness is None else score(audit.randomness),
    }


def _legend(results: Sequence[Result]) -> str:
    """The note under the table: what a distance is, and how large chance alone makes it."""
    fair = [r.audit.distance_fair for r in results if r.audit.distance_fair is not None]
    if not fair:
        return ""
    over = {result.audit.distance_over for result in results} - {None}
    summary = f" (over {next(iter(over))})" if len(over) == 1 else ""
    usual = share(fair[0]) if share(min(fair)) == share(max(fair)) else span(min(fair), max(fair))
    return (
        f"distance: the share of draws that would have to change{summary}, with its 95% interval.\n"
        f"Chance alone gives about {usual} at {'this size' if len(fair) == 1 else 'these sizes'}."
    )
