"""Rows that were sorted after they were drawn."""

from dataclasses import replace

from fairdraw.cells.notes import RunCaution
from fairdraw.stats.data.audit import Audit, Stop


def as_sorted(result: Audit) -> Audit:
    """An audit without the order can find a bias, but passes nothing: the order may be real."""
    if result.verdict != "biased":
        return result.withdrawn(RunCaution.SORTED())
    if result.tolerance_verdict == "within":
        result = result.with_tolerance_verdict("undecided")
    return replace(result, stop=Stop.BAD_SETUP).noting(warnings=[RunCaution.SORTED()])
