"""What a report's comparisons with a sample showed, in words, and what to do about it."""

from collections import Counter
from collections.abc import Sequence

from fairdraw.report.answers.entries import Entry
from fairdraw.report.contents import Report
from fairdraw.report.gate import accept
from fairdraw.report.wording import apart_of, change_of


def changes(entries: Sequence[Entry]) -> str:
    """The cells' comparisons, summed up in words."""
    if len(entries) == 1:
        audit = entries[0].audit
        compared = audit.change and audit.change.distance
        size = f", {apart_of(audit)} from the sample" if compared else ""
        return "; ".join(filter(None, [change_of(audit) + size, entries[0].tolerance]))
    outcomes = Counter(change_of(entry.audit) for entry in entries)
    outcomes += Counter(entry.tolerance for entry in entries if entry.tolerance)
    return "; ".join(f"{name} in {n:,} of {len(entries):,} cells" for name, n in outcomes.items())


def advice_on_change(report: Report, entries: Sequence[Entry]) -> str:
    if any(entry.fails for entry in entries):
        return f"If the change was not meant, find what caused it. {accept(report)}."
    if any(entry.audit.shortfall() for entry in entries):
        return (
            "A comparison is undecided, which is not a pass. Its cell's warnings say what it lacks."
        )
    if all(entry.audit.tolerance for entry in entries):
        return "Nothing needs doing: every cell is shown to be within its tolerance of the sample."
    return (
        "Finding no change is not a pass. To show that any change is small, run it again with a "
        "tolerance, such as -T tolerance=0.1."
    )
