"""The gate behind `--fail-on-bias`, for every command. Missing evidence never passes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import headline
from fairdraw.formats.snapshot import SNAPSHOT
from fairdraw.report.contents import Report
from fairdraw.stats.data.audit import Audit
from fairdraw.stats.data.formatting import percent
from fairdraw.stats.spaces import Options

_SET_A_LIMIT = "-T tolerance sets a limit that must be shown to hold"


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
    beyond = sum(audit.fails() for audit in tolerated)
    if beyond:
        return Gate(Status.FAILED, f"Gate failed: beyond the tolerance in {beyond} {cells}")
    biased = sum(audit.fails(count) for audit in plain)
    if biased:
        return Gate(Status.FAILED, f"Gate failed: bias in {biased} {cells}{corrected}")
    gap = next(_gaps(report, audits, count), None)
    if gap:
        return Gate(Status.UNDECIDED, f"Gate undecided: {gap}")
    if not plain:
        return Gate(Status.PASSED, f"Gate passed: within the tolerance in {len(audits)} {cells}")
    passed = f"Gate passed: bias was found in none {cells}{corrected}"
    return Gate(Status.PASSED, ". ".join([passed, *_still_possible(plain)]))


def _still_possible(audits: list[Audit]) -> Iterator[str]:
    """How large a fault could remain in cells where none was found."""
    # The replies that were lost could all have been off target.
    highs = [1 - (1 - a.off_target.high) * (a.tally.usable or 0) for a in audits if a.off_target]
    if highs:
        yield f"A distance of up to {percent(max(highs))} is still possible; {_SET_A_LIMIT}"
    lows = [audit.answers.effective.low for audit in audits if audit.answers]
    if lows:
        yield f"As few as {min(lows):,.0f} effective answers are still possible"


def _on_change(report: Report, audits: list[Audit], count: int, cells: str) -> Gate:
    """Beside a sample, what fails is a change: beyond the tolerance or, with none, of any size."""
    limited = all(audit.tolerance for audit in audits)
    failed = sum(audit.fails(count) for audit in audits)
    if failed:
        what = "a change beyond the tolerance" if limited else "a change"
        return Gate(Status.FAILED, f"Gate failed: {what} in {failed} {cells}. {accept(report)}")
    gap = next(_gaps(report, audits, count), None)
    if gap:
        return Gate(Status.UNDECIDED, f"Gate undecided: {gap}")
    if limited:
        passed = f"within the tolerance of the sample in {len(audits)} {cells}"
        return Gate(Status.PASSED, f"Gate passed: {passed}")
    high = max(a.change.distance.high for a in audits if a.change and a.change.distance)
    return Gate(
        Status.PASSED,
        f"Gate passed: a change was found in none {cells}. One of up to {percent(high)} is still "
        f"possible; {_SET_A_LIMIT}",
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
