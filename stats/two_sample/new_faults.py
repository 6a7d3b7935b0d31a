"""Faults that new draws show and their sample doesn't. The views need not see every one."""

from collections.abc import Iterator

from fairdraw.stats.data.audit import Audit
from fairdraw.stats.data.evidence import Test
from fairdraw.stats.data.notes import Compared, Note
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.distance import bounds
from fairdraw.stats.two_sample.comparing import TwoSampleTest
from fairdraw.stats.two_sample.sides import Sides

# The gap between these two p-values keeps a weak fault that both sides have from seeming new.
_SHOWN = 1e-7
_NOT_SHOWN = 0.005


def large_new_fault(audit: Audit, comparison: TwoSampleTest, tolerance: float) -> Note | None:
    """A new fault that is not shown to be under the tolerance, if the audited draws have one."""
    if not any(_pvalue(test) < _SHOWN for test in audit.tests.values()):
        return None
    sides = comparison.sides
    new, _ = _equally_long(sides)
    for test in _new_faults(sides):
        views = list(test.views()) if test.views else []
        if not views:
            return Compared.NEW_UNSIZED_FAULT(test=test.name)
        for view in views:
            high = _greatest_change(view, new, comparison)
            if high >= tolerance:
                return Compared.NEW_WIDE_FAULT(test=test.name, over=view.over, high=high)
    return None


def _equally_long(sides: Sides) -> list[Stream]:
    """As many draws of each side, so that a test has the same power in both."""
    return [stream.head(min(sides.draws)) for stream in sides.streams]


def _new_faults(sides: Sides) -> Iterator[Test]:
    new, old = (
        {item.name: item for item in sides.space.examine(stream) if isinstance(item, Test)}
        for stream in _equally_long(sides)
    )
    for name, test in new.items():
        if name not in old or (test.needs_order and not sides.ordered):
            continue  # the sample could not have shown it
        if _pvalue(test) < _SHOWN and _pvalue(old[name]) > _NOT_SHOWN:
            yield test


def _pvalue(test: Test) -> float:
    """The p-value as the verdict takes it; 1 if the test stays out of the verdict."""
    if test.pvalue is None or not test.in_verdict:
        return 1.0
    return max(test.pvalue, test.guarded or 0.0)


def _greatest_change(view: View, new: Stream, comparison: TwoSampleTest) -> float:
    """An upper bound on a fault: from the sample if its view was compared, else from the target."""
    for compared in comparison.views:
        if compared.view.name == view.name:
            return compared.gap.high(comparison.alpha)
    return bounds.greatest_of(view, new, comparison.alpha)
