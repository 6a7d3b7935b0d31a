"""The gate behind `--fail-on-bias`, for every command. Missing evidence never passes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import headline
from fairdraw.formats.snapshot import SNAPSHOT
from fairdraw.report.contents import Report
from fairdraw.report.wording import share
from fairdraw.stats.data.audit import Audit
from fairdraw.stats.spaces import Options


class Status(IntEnum):
    """The commands' exit statuses. Bad usage or input gives 2."""

    PASSED = 0
    FAILED = 1
    UNDECIDED = 3


@dataclass(frozen=True)
class Gate:
    status: Status
    reason: str


def gate(report: Report) -> Gate:
    """Judge each cell by its tolerance or, if it has none, by its verdict."""
    results = headline(report.results)
    audits = [result.audit for result in results]
    # A record's fields have split alpha between them already, so together they count as one.
    count = len({_whole(result.cell) for result in results})
    tolerated = [audit for audit in audits if audit.tolerance is not None]
    plain = [audit for audit in audits if audit.tolerance is None]
    cells = f"of {len(audits)} gated {'cell' if len(audits) == 1 else 'cells'}"
    corrected = ", corrected for their number" if len(audits) > 1 else ""
    if report.against:
        return _on_change(report, audits, count, cells)
    if beyond := sum(audit.fails() for audit in tolerated):
        return Gate(Status.FAILED, f"Gate failed: beyond the tolerance in {beyond} {cells}")
    if biased := sum(audit.fails(count) for audit in plain):
        return Gate(Status.FAILED, f"Gate failed: bias in {biased} {cells}{corrected}")
    if gap := next(_gaps(report, audits, count), None):
        return Gate(Status.UNDECIDED, f"Gate undecided: {gap}")
    if not plain:
        return Gate(Status.PASSED, f"Gate passed: within the tolerance in {len(audits)} {cells}")
    reason = f"Gate passed: bias was found in none {cells}{corrected}"
    # The replies that were lost could all have been off target.
    highs = [1 - (1 - a.distance_high) * (a.tally.usable or 0) for a in plain if a.distance_high]
    if highs:
        reason += (
            f". A distance of up to {share(max(highs))} is still possible; "
            "-T tolerance sets a limit that must be shown to hold"
        )
    if lows := [a.variety["effective_low"] or 1 for a in plain if a.variety]:
        reason += f". As few as {min(lows):,.0f} effective answers are still possible"
    return Gate(Status.PASSED, reason)


def _on_change(report: Report, audits: list[Audit], count: int, cells: str) -> Gate:
    """Beside a sample, what fails is a change: beyond the tolerance or, with none, of any size."""
    limited = all(audit.tolerance for audit in audits)
    if failed := sum(audit.fails(count) for audit in audits):
        what = "a change beyond the tolerance" if limited else "a change"
        return Gate(Status.FAILED, f"Gate failed: {what} in {failed} {cells}. {accept(report)}")
    if gap := next(_gaps(report, audits, count), None):
        return Gate(Status.UNDECIDED, f"Gate undecided: {gap}")
    if limited:
        passed = f"within the tolerance of the sample in {len(audits)} {cells}"
        return Gate(Status.PASSED, f"Gate passed: {passed}")
    high = max(audit.against["distance_high"] for audit in audits if audit.against)
    return Gate(
        Status.PASSED,
        f"Gate passed: a change was found in none {cells}. One of up to {share(high)} is still "
        "possible; -T tolerance sets a limit that must be shown to hold",
    )


def accept(report: Report) -> str:
    return (
        f"To accept the new behaviour, use the {SNAPSHOT} that --out writes for this run in place "
        f"of {report.against}"
    )


def _whole(cell: Cell) -> Cell:
    """The same for all the fields of a record, whatever their spaces."""
    return replace(cell, space=Options(), field=None) if cell.field else cell


def _gaps(report: Report, audits: list[Audit], count: int) -> Iterator[str]:
    """What keeps the evidence from being enough for a pass."""
    if report.unread:
        yield "some logs or saved replies are missing or were not read"
    if report.incomplete:
        yield "some calls failed or were not made"
    if report.stale:
        yield (
            "the run reused draws that are over a day old, and the model may have changed since. "
            "Leave out --log-dir to draw afresh, or gate those draws with `fairdraw report`"
        )
    if not audits:
        yield "no cell has draws"
    yield from filter(None, (audit.shortfall(count) for audit in audits))
