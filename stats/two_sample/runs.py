"""A cell may join several runs. Their pooled draws must not pass for a run that would not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import chain

from fairdraw.stats.data.audit import Audit, Rules
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.notes import Caution, Finding, Note, Undecided
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.sizing import draws_to_show
from fairdraw.stats.spaces import Space, TargetedSpace
from fairdraw.stats.tolerance.equivalence import EquivalenceTest
from fairdraw.stats.two_sample.compare import compare

_MOST_COMPARED = 10
_LENIENT_ALPHA = 0.1


def with_runs(
    audit: Audit,
    space: Space,
    runs: Sequence[Sequence[Reading]],
    rules: Rules,
    audit_alone: Callable[[Sequence[Reading], Rules], Audit],
) -> Audit:
    """Test whether the runs differ. If they do, a pass needs each of them to pass alone."""
    if difference := _difference(space, runs, rules.alpha):
        audit = audit.noting(findings=[difference])
    if not isinstance(space, TargetedSpace) or not rules.tolerance or audit.fails():
        return audit
    shared = replace(rules, alpha=rules.alpha / len(runs), least_replies=0)
    places = {"runs": len(runs), "tolerance": rules.tolerance}
    if difference:
        alone = [audit_alone(run, replace(rules, least_replies=0)) for run in runs]
        for number, (run, own) in enumerate(zip(runs, alone, strict=True), start=1):
            if own.fails() and audit_alone(run, shared).fails():
                return _without_pass(audit).beyond(Finding.RUN_BEYOND(run=number, **places))
        passes = [own.tolerance_verdict == "within" for own in alone]
    else:
        passes = [_looks_within(space, run, rules) for run in runs]
    if audit.tolerance_verdict != "within" or all(passes):
        return audit
    why = Undecided.RUN_NOT_WITHIN(run=passes.index(False) + 1, **places)
    return _without_pass(audit).in_doubt(Caution.UNDECIDED(why=why, **places))


def _without_pass(audit: Audit) -> Audit:
    passed = (Finding.WITHIN, Finding.WITHIN_BY_PROBABILITIES)
    notes = [note for note in audit.finding_notes if note.kind not in passed]
    return replace(audit, tolerance_verdict="undecided", finding_notes=notes)


def _difference(space: Space, runs: Sequence[Sequence[Reading]], alpha: float) -> Note | None:
    """Compare each of the largest runs with all the others."""
    places = nlargest(_MOST_COMPARED, range(len(runs)), key=lambda place: len(runs[place]))
    places = places if len(runs) > 2 else [1]
    found = {
        place: difference
        for place in places
        if (difference := compare(space, runs[place], [*chain(*runs[:place], *runs[place + 1 :])]))
    }
    place = min(
        found, key=lambda place: (found[place].pvalue, -found[place].distance.low), default=None
    )
    if place is None or (pvalue := found[place].pvalue * len(places)) > alpha:
        return None
    size = found[place].distance
    return Finding.RUNS_DIFFER(runs=len(runs), run=place + 1, pvalue=pvalue, size=size)


def _looks_within(space: TargetedSpace, run: Sequence[Reading], rules: Rules) -> bool:
    """Whether a run's own shares are within at 90% confidence, if it is large enough to tell.

    The test of a difference misses one run that is just over the tolerance too often.
    """
    lenient = Rules(_LENIENT_ALPHA, rules.tolerance)
    layout = Layout.of(run)
    stream = Stream.of(layout, space)
    if len(stream) < draws_to_show(space, lenient, rate=0.5):
        return True
    look = EquivalenceTest(space, layout, stream, lenient)
    return look.upper_bound(look.views.outcomes) < look.tolerance
