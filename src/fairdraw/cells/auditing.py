"""From a cell's readings to its results: the path that live runs, files and functions share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fairdraw.cells.cell import Cell
from fairdraw.cells.notes import RunCaution, RunFinding
from fairdraw.cells.reader_use import ReaderUse, with_reader_notes
from fairdraw.cells.results import Result, ToolUse
from fairdraw.cells.targets import contexts_for
from fairdraw.formats.eval_log import Spec
from fairdraw.params.spaces import shown_params
from fairdraw.stats.auditing import ReadValue, audit_parts
from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.reading import Reading, Unusable
from fairdraw.stats.stopping import SequentialTest

PATTERN_TIMEOUT = "pattern_timeout"  # the reason of a reply that the user's pattern was too slow on


def rules_of(spec: Spec) -> Rules:
    """The rules that a prompt's draws are audited by."""
    contexts = contexts_for(spec)
    least_replies = contexts.calls_to_try(spec.space) if contexts else 0
    return Rules(spec.alpha, spec.tolerance, spec.early_stop, least_replies=least_replies)


def sequential_test(spec: Spec, read_value: ReadValue) -> SequentialTest:
    """Says when to stop drawing, from the same audit that `audit_cell` will make."""
    return SequentialTest(spec.space, rules_of(spec), read_value)


def audit_cell(
    cell: Cell,
    spec: Spec,
    readings: Sequence[Reading],
    rules: Rules,
    read_value: ReadValue,
    runs: Sequence[int] = (),
) -> list[Result]:
    """The cell's result or, for records, one for each field.

    `read_value` reads one field of a record, and `runs` says how many of the readings each run
    gave, if several were joined.
    """
    results, reader = [], ReaderUse.of(spec.reader, readings)
    timed_out = bool(spec.pattern) and pattern_timed_out(readings)
    for audit, column in audit_parts(cell.space, readings, rules, read_value, runs):
        part = cell_of_field(cell, audit.field)
        if "sandbox_limit" in audit.tally.examples:
            audit = audit.noting(warnings=[RunCaution.SANDBOX_LIMIT()])
        if timed_out:
            audit = audit.withdrawn(RunCaution.PATTERN_TIMEOUT())
        result = Result(
            part, with_reader_notes(audit, spec, reader), column, reader=reader, spec=spec
        )
        results.append(_with_obedience(result))
    return results


def cell_of_field(cell: Cell, name: str | None) -> Cell:
    if name is None:
        return cell
    space = cell.space.parts[name]
    return replace(cell, space=space, field=name, params=shown_params(cell.task, space))


def _with_obedience(result: Result) -> Result:
    """Add how often the model gave the draw that our tool returned, or that it was assigned."""
    readings = result.readings
    if offered := [r for r in readings if r.called_tool is not None]:
        obeyed = [bool(r.obeyed) for r in offered if r.draws]
        called = sum(bool(r.called_tool) for r in offered) / len(offered)
        use = ToolUse(called, sum(obeyed) / max(len(obeyed), 1))
        return replace(result, tool=use).noting(findings=[RunFinding.TOOL_USE(**vars(use))])
    if obeyed := [r.obeyed for r in readings if r.obeyed is not None and r.draws]:
        finding = RunFinding.COMPLIED(obeyed=sum(obeyed), usable=len(obeyed))
        return replace(result, complied=sum(obeyed) / len(obeyed)).noting(findings=[finding])
    return result


def pattern_timed_out(readings: Iterable[Reading]) -> bool:
    """Whether any of these replies is unread because the user's pattern ran out of time."""
    items = (item for reading in readings for item in reading.items)
    return any(isinstance(item, Unusable) and item.reason == PATTERN_TIMEOUT for item in items)
