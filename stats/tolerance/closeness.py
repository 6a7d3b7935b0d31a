"""Add to an audit how far its draws are from the target, and whether that is close enough."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from fairdraw.stats.data.audit import Audit, Rules, Stop
from fairdraw.stats.data.estimate import Distance
from fairdraw.stats.data.evidence import Test
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.notes import NO_BIAS, Caution, Finding, Note, Undecided
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.distance import bounds
from fairdraw.stats.learners.compression import LEAST_DRAWS
from fairdraw.stats.sequential import probabilities
from fairdraw.stats.sequential.anytime import looks
from fairdraw.stats.sizing import EXAMPLES, draws_to_show, replies_to_show
from fairdraw.stats.spaces import Options, PerCall, TargetedSpace
from fairdraw.stats.tolerance.equivalence import Look, Shown
from fairdraw.stats.views.listing import views_of_fault

_IN_FLIGHT = 1.5  # after a decision to stop, the calls under way add up to half as many again
_CERTAIN = 1e-6  # a p-value that no fair source will give
_LASTING = (Undecided.UNSIZED_FAULT, Undecided.LARGE_FAULT)

Faults: TypeAlias = Sequence[tuple[Test, Sequence[View]]]  # each with the views that size it
Sizes: TypeAlias = Mapping[View, Distance]


def with_distance(audit: Audit, space: TargetedSpace, stream: Stream) -> Audit:
    classes = space.summary(stream.values)
    table = bounds.by_reply(stream, classes)
    found = bounds.distance(table, classes.probabilities, space.summary_name)
    if classes.chances is not None:
        view = View.of("outcomes", space.summary_name, classes)
        fair = np.sqrt(2 / np.pi * view.variances).sum() / (2 * len(stream))
        found = replace(bounds.of_view(view, stream), fair=round(float(fair), 12))
    return replace(
        audit,
        off_target=found,
        shares=bounds.shares(table, classes) if isinstance(space, Options | PerCall) else None,
    )


def with_views(
    audit: Audit,
    space: TargetedSpace,
    layout: Layout,
    stream: Stream,
    rules: Rules,
    failed: Sequence[Test],
) -> Audit:
    """Measure every view, and judge any tolerance. `failed` are the tests that found a fault."""
    look = Look(space, layout, stream, rules)
    named = [test for test in failed if not test.catch_all] or failed
    faults = [(test, views_of_fault(space, stream, test)) for test in named]
    views = [*look.views, *(view for _, own in faults for view in own)]
    sizes = {view: bounds.of_view(view, stream) for view in views}
    # Where views share a name, the one that is shown to be furthest off speaks for it.
    shown = {view.name: view for view in views}
    shown |= {view.name: view for view in sorted(views, key=lambda v: sizes[v].low)}
    audit = replace(audit, by_view={name: sizes[view] for name, view in shown.items()})
    if rules.tolerance is not None:
        audit = _with_tolerance(audit, look, faults, sizes)

    # The outcomes give the distance, unless another view is shown to be further off than that.
    furthest = max(sizes.values(), key=lambda size: size.low)
    if furthest.low > (audit.distance or 0):
        return replace(audit, off_target=replace(furthest, fair=audit.distance_fair))
    return audit


def _with_tolerance(audit: Audit, look: Look, faults: Faults, sizes: Sizes) -> Audit:
    limit, layout = look.tolerance, look.layout
    shown = _at_any_look(look, probabilities_count=not faults)
    if layout.probabilities and not probabilities.match_draws(layout, look.classes, audit.alpha):
        audit = audit.noting(warnings=[Caution.PROBABILITIES_DISAGREE()])
    # What the audit says of a bias that could have gone unseen gives way to what is now known.
    others = [note for note in audit.finding_notes if note.kind not in NO_BIAS]
    if shown.stop is Stop.BEYOND or any(look.is_beyond(v) for _, own in faults for v in own):
        by_outcomes = shown.stop is Stop.BEYOND and shown.view.name == "outcomes"
        worst = look.views[0] if by_outcomes else max(sizes, key=lambda view: sizes[view].low)
        finding = Finding.BEYOND(tolerance=limit, over=worst.over, size=sizes[worst])
        return replace(audit, finding_notes=others).beyond(finding)

    if shown.stop is not Stop.WITHIN:
        why: Note | None = _not_shown(look, shown.view)
    else:
        why = _veto(look, faults) or _too_early(look, shown)
    if why:
        futile = shown.stop if shown.stop is Stop.TOO_MANY_LOST else audit.stop
        stop = Stop.FAULT if why.kind in _LASTING else futile
        return replace(audit, stop=stop).in_doubt(Caution.UNDECIDED(tolerance=limit, why=why))

    worst = max(sizes, key=lambda view: sizes[view].high)
    finding = Finding.WITHIN(tolerance=limit, over=worst.over, size=sizes[worst])
    if shown.by_probabilities:
        finding = Finding.WITHIN_BY_PROBABILITIES(tolerance=limit, replies=len(layout.lengths))
    return replace(
        audit,
        tolerance_verdict="within",
        stop=Stop.WITHIN,
        finding_notes=[finding, *others],
        warning_notes=[*audit.warning_notes, *_could_be_missing(look.space, limit)],
    )


def _at_any_look(look: Look, probabilities_count: bool) -> Shown:
    """What the draws show now or, under early stopping, showed when the stop was decided.

    An earlier pass stands only while no view's estimate has since reached the tolerance.
    """
    shares = look.shares()
    now, replies = look.shown(shares, probabilities_count), len(look.layout.lengths)
    if now.stop in (Stop.WITHIN, Stop.BEYOND) or not look.rules.early_stop:
        return now
    off = max(view.distance for view in look.views) >= look.tolerance
    if not (look.nearly_beyond() if off else shares is Stop.WITHIN):
        return now
    for end in reversed(looks(replies, after=int(replies / _IN_FLIGHT))):
        layout = look.layout.head(end)
        if layout.usable.any():
            earlier = replace(look, layout=layout, stream=Stream.of(layout, look.space))
            shown = earlier.shown(None if off else shares, probabilities_count=False)
            if shown.stop is (Stop.BEYOND if off else Stop.WITHIN):
                return shown
    return now


def _veto(look: Look, faults: Faults) -> Note | None:
    """A fault that rules out a pass: if there is one, a fault that more draws would not mend."""
    return min(_vetoes(look, faults), key=lambda why: why.kind not in _LASTING, default=None)


def _vetoes(look: Look, faults: Faults) -> Iterator[Note]:
    """The faults that are not shown to be small.

    A fault of order or context must also be smaller than the rarest outcome's share. Picking the
    lowest 1% of ids is only 2% off, yet it decides every one of the picks.
    """
    for test, own in faults:
        if not own:
            yield Undecided.UNSIZED_FAULT(test=test.name)
        limit = min(look.tolerance, look.classes.rarest) if test.dependence else look.tolerance
        for view in (view for view in own if view.name != "outcomes"):
            if (high := look.bound(view)) >= limit:
                hopeless = view.distance >= limit and (test.pvalue or 0) < _CERTAIN
                kind = Undecided.LARGE_FAULT if hopeless else Undecided.WIDE_FAULT
                yield kind(test=test.name, over=view.over, high=high, limit=limit)


def _too_early(look: Look, shown: Shown) -> Note | None:
    """Why a pass by the views is not one yet, or is one no longer."""
    if len(look.stream) < LEAST_DRAWS:
        return Undecided.TOO_FEW_DRAWS(least=LEAST_DRAWS)
    if len(look.layout.lengths) < look.rules.least_replies:
        return Undecided.CONTEXTS_UNTRIED(least=look.rules.least_replies)
    drifted = max(_lost_share(look), look.views[0].distance) >= look.tolerance
    return _not_shown(look, look.views[0]) if drifted and not shown.by_probabilities else None


def _lost_share(look: Look) -> float:
    lost = look.layout.lost.sum()
    return float(lost / (lost + len(look.stream)))


def _not_shown(look: Look, view: View) -> Note:
    """The likeliest reason why `view` is not shown to be within the tolerance."""
    stream, units, lost = look.stream, int(look.layout.units[-1]) + 1, _lost_share(look)
    per_reply = round(len(stream) / len(stream.lengths))
    groups = (
        len(np.unique(v.groups // 2 if v.groups.ndim > 1 else v.groups))
        for v in look.views
        if v.name.startswith("context.") and v.groups is not None
    )
    targets = tuple(look.layout.targets[:: len(look.layout.targets) // EXAMPLES + 1])
    rules = replace(look.rules, groups=tuple(groups), cells=1, pack=1, targets=targets)
    if lost >= look.tolerance / 2:
        return Undecided.LOST(share=lost)
    packed = round(len(stream) / units / per_reply)
    needed = draws_to_show(look.space, rules, per_reply, lost=lost)
    if per_reply * packed > 1 and (packed == 1 or len(stream) >= needed):
        least = replies_to_show(look.space, replace(rules, pack=packed), per_reply, lost=lost)
        if units < least:
            kind = Undecided.TOO_FEW_PACKS if packed > 1 else Undecided.TOO_FEW_REPLIES
            return kind(needed=least, units=units)
    if len(stream) + look.layout.lost.sum() < needed:
        return Undecided.TOO_SMALL(needed=needed)
    return Undecided.TOO_NEAR(over=view.over, size=bounds.of_view(view, stream))


def _could_be_missing(space: TargetedSpace, limit: float) -> Iterator[Note]:
    """A warning, if a rare option is so rare that the tolerance doesn't protect it."""
    if isinstance(space, Options) and np.ptp(space.probabilities) > 1e-12:
        shares = zip(space.probabilities.tolist(), space.options, strict=True)
        share, option = min(pair for pair in shares if pair[0])
        if share < limit:
            yield Caution.RARE_OPTION(option=option, share=share)
