"""Every cell's result as one table of text."""

from collections.abc import Sequence

from fairdraw.report.answers.entries import Entry
from fairdraw.report.contents import PaperTable
from fairdraw.report.wording import (
    apart_of,
    change_of,
    dollars,
    exploitability_of,
    percent,
    score,
    spaced,
    variety_of,
)

_NOTE = (
    "Distance is the share of draws that would have to change to meet the target, with its 95% "
    "interval; Chance is what a fair source shows on average at that size. Distance ignores "
    "order, which the verdict covers. No bias found is not proof of fairness."
)


def results_table(entries: Sequence[Entry]) -> PaperTable:
    """A column that no cell has is left out."""
    rows = [_row(entry) for entry in entries]
    columns = [name for name in rows[0] if any(row[name] for row in rows)] if rows else []
    return PaperTable("Results", columns, [[row[name] for name in columns] for row in rows], _NOTE)


def _row(entry: Entry) -> dict[str, str]:
    audit = entry.audit
    verdict = spaced(entry.result.verdict)
    return {
        "Source": entry.source,
        "Question": entry.question + " (baseline)" * entry.cell.baseline,
        "Change": change_of(audit),
        "From the sample": apart_of(audit),
        "Exploitability": exploitability_of(audit),
        "Distance": "" if audit.variety else str(entry.main_figure or ""),
        "Effective answers": variety_of(audit),
        "Chance": entry.chance,
        "Tolerance": entry.tolerance,
        "Verdict": verdict + (f" ({entry.depends_on})" if audit.dependent else ""),
        "Draws": f"{audit.tally.draws:,}",
        "Usable": percent(audit.tally.usable),
        "Cost": "" if entry.result.cost is None else dollars(entry.result.cost),
        "Randomness": score(audit.randomness),
    }
