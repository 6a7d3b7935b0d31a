"""Hold draws against a sample, such as last month's run or people's answers.

The sample is the target, and has an uncertainty of its own. docs/methods/against.md has the method.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from fairdraw.stats import sizing
from fairdraw.stats.data.audit import LEAST_USABLE, Audit, Change, Rules, Stop, ToleranceVerdict
from fairdraw.stats.data.estimate import Distance
from fairdraw.stats.data.layout import Layout, looks_sorted
from fairdraw.stats.data.notes import NO_BIAS, Compared, Note, Undecided
from fairdraw.stats.data.reading import Reading, Unusable
from fairdraw.stats.data.stream import REST, Stream
from fairdraw.stats.distance import bounds
from fairdraw.stats.learners.compression import LEAST_DRAWS
from fairdraw.stats.spaces import OpenEnded, Options, Space, TargetedSpace
from fairdraw.stats.spaces.per_call import Given
from fairdraw.stats.spaces.per_call_views import LABELS
from fairdraw.stats.two_sample.side_views import SideView, side_views
from fairdraw.stats.two_sample.sides import Gap, Sides

LEAST_UNITS = 20  # long replies or packs, before a pass
_USABLE = Options(("a usable draw", "no usable draw"))
_PACKS_COST = 1.1
_MOST_GROWTH = 5  # times the size that a sample without error would need
_NOTABLE_REST = 0.1
_MOST_SHIFTS = 3
_CLEAR = 2.5  # standard errors, before a second outcome is said to have moved


@dataclass(frozen=True, eq=False)
class Sample:
    """Draws to compare with.

    Attributes:
        of_record: They are those of one field of records.
        withheld: What was not saved with them, by the name of its test, and whether the draws
            depended on it. That is `context.NAME`, or `labels` if their options are only numbered.
        by_place: The contexts whose values were looked up by their places in a list.
    """

    source: str
    readings: Sequence[Reading]
    of_record: bool = False
    withheld: Mapping[str, bool] = field(default_factory=dict)
    by_place: Sequence[str] = ()

    @cached_property
    def draws(self) -> int:
        return sum(len(reading.draws) for reading in self.readings)

    @cached_property
    def ordered(self) -> bool:
        """A sample that was saved as counts, or sorted, has no order to compare."""
        return any(len(r.items) > 1 for r in self.readings) or not looks_sorted(self.readings)


# Gives the sample for a record's field, or for the whole draw, given our own readings of it.
FindSample: TypeAlias = Callable[[str | None, Sequence[Reading]], Sample | Note]


@dataclass(frozen=True, eq=False)
class _Measured:
    view: SideView
    sides: Sides
    factor: int = 1  # it gets this many times less alpha

    @cached_property
    def pvalue(self) -> float:
        return min(1.0, self.factor * self.sides.pvalue(self.view.classes, far_tail=True))

    @cached_property
    def gap(self) -> Gap:
        return self.sides.gap(self.view.classes, whole=self.view.name == "outcomes")

    @cached_property
    def size(self) -> Distance:
        return self.gap.size(self.view.over, self.view.comparisons)


def _sides(space: Space, first: Sequence[Reading], second: Sequence[Reading]) -> Sides:
    """Both sides with every context beside its draw, since a saved one may keep either form."""

    def plain(reading: Reading) -> Reading:
        if not (reading.context or (reading.targets and isinstance(space, Given))):
            return reading
        own = reading.item_contexts or [{}] * len(reading.items)
        contexts = [{**(reading.context or {}), **context} for context in own]
        targets = None if isinstance(space, Given) else reading.targets
        return replace(reading, context=None, item_contexts=contexts, targets=targets)

    # Beside a sample, a field that depends on another is one more pair of fields.
    fixed = space.loosely if isinstance(space, Given) else space
    return Sides.of(fixed, list(map(plain, first)), list(map(plain, second)))


def _views(
    sides: Sides, readings: Sequence[Reading], sample: Sample, ordered: bool
) -> list[_Measured]:
    views = [_Measured(view, sides) for view in side_views(sides, ordered, sample.of_record)]
    if not sides.layout.usable.all():
        lost = iter(sides.layout.lost.astype(int).tolist())
        marked = (
            [replace(_marked(r, next(lost)), same_chat=r.same_chat) for r in own]
            for own in (readings, sample.readings)
        )
        usable = Sides.of(_USABLE, *marked)
        classes = _USABLE.categories(usable.stream.values)
        view = SideView("usable", "usable and unusable replies", classes, event="there was {}")
        views.append(_Measured(view, usable))
    # The outcomes get half of alpha, and the other views share the rest.
    first, *others = views
    shared = (replace(m, factor=2 * len(others) * m.view.comparisons) for m in others)
    return [replace(first, factor=2 if others else 1), *shared]


def _marked(reading: Reading, lost: int) -> Reading:
    usable, unusable = _USABLE.options
    return Reading((usable,) * len(reading.draws) + (unusable,) * lost)


def depends_on(audit: Audit, name: str) -> bool:
    """Whether the audit shows that draws depend on `context.NAME`, or on the options' `labels`."""
    tests = (audit.tests.get(key) for key in (name, f"{LABELS}.{name}"))
    return any(test and test.pvalue is not None and test.pvalue <= audit.alpha for test in tests)


def with_numbered_options(reading: Reading) -> Reading:
    """A reading whose calls' own options are called "place 1" and so on, whatever they said."""
    items, targets = [], []
    for item, target in zip(reading.items, reading.targets or (), strict=True):
        names = [f"place {place + 1}" for place in range(len(target.options))]
        items.append(item if isinstance(item, Unusable) else names[target.place(item)])
        targets.append(Options(names, target.weights))
    return replace(reading, items=tuple(items), targets=targets)


def _not_compared(audit: Audit, sample: Sample) -> dict[str, bool]:
    """What these draws were tested on and the sample lacks, and if either side depends on it."""
    return {
        "the options' text" if name == LABELS else name.removeprefix("context."): (
            mattered or depends_on(audit, name)
        )
        for name, mattered in sample.withheld.items()
        if name in audit.tests
    }


def compared(
    audit: Audit,
    space: Space,
    readings: Sequence[Reading],
    sample: Sample | Note,
    tolerance: float | None,
) -> Audit:
    """Add a comparison with the sample, or the note that says why there is none.

    The audit must have been made without the `tolerance`, which is now about the sample.
    """
    audit = replace(audit, change=Change(), tolerance=tolerance)
    audit = replace(audit, tolerance_verdict="undecided") if tolerance else audit
    if isinstance(sample, Note):
        return audit.noting(warnings=[sample])
    if min(audit.tally.draws, sample.draws) < LEAST_DRAWS:
        why = Compared.TOO_FEW(least=LEAST_DRAWS, ours=audit.tally.draws, theirs=sample.draws)
        return audit.noting(warnings=[why])
    if LABELS in sample.withheld:
        readings = list(map(with_numbered_options, readings))
    sides = _sides(space, readings, sample.readings)
    if sides.replies.min() < 2:
        return audit.noting(warnings=[Compared.ONE_REPLY()])

    ordered = sample.ordered and (audit.ordered or any(len(r.items) > 1 for r in readings))
    views, alpha = _views(sides, readings, sample, ordered), audit.alpha
    audit = audit.noting(warnings=[] if ordered else [Compared.NO_ORDER()])
    lacking = _not_compared(audit, sample)
    audit = audit.noting(
        warnings=[Compared.NOT_COMPARED(what=what, source=sample.source) for what in lacking]
    )
    outcomes = views[0]
    differing = [measured for measured in views if measured.pvalue <= alpha]
    shown = [measured for measured in views if measured.view.always or measured in differing]
    moved = _moved(space, readings, sample, alpha)
    could_tell = _trusted(audit) and sides.least_pvalue * outcomes.factor <= alpha
    could_tell &= outcomes.gap.unshared < 0.5 and not any(lacking.values())
    if differing and sample.by_place:
        names = ", ".join(sample.by_place)
        audit = audit.noting(warnings=[Compared.BY_PLACE(source=sample.source, names=names)])
    found = {"source": sample.source, "draws": sample.draws, "pvalue": min(m.pvalue for m in views)}
    found |= outcomes.size.as_keys("distance", "distance_")
    named = {f"against.{measured.view.name}": measured for measured in shown}
    audit = replace(
        audit,
        against=found | {"moved": moved},
        change=Change(
            bool(differing) or (False if could_tell else None),
            [*_side_by_side(views)],
            outcomes.size,
        ),
        by_view={
            **audit.by_view,
            **{
                n: replace(m.size, over=f"{m.view.over}, from the sample") for n, m in named.items()
            },
        },
    ).noting(warnings=_pooled(space, outcomes, tolerance))
    findings = list(_changes(outcomes, differing, sample.source, moved))
    if tolerance:
        verdict, note = _tolerance_verdict(audit, space, sample, views, shown)
        audit = replace(audit, tolerance_verdict=verdict)
        if verdict == "undecided":
            audit = audit.noting(warnings=[Compared.UNDECIDED(tolerance=tolerance, why=note)])
        else:
            findings.append(note)
    # That a bias could have gone unseen is beside the point here.
    others = [note for note in audit.finding_notes if note.kind not in NO_BIAS]
    return replace(audit, finding_notes=[*findings, *others])


def _trusted(audit: Audit) -> bool:
    return audit.stop is not Stop.BAD_SETUP and (audit.tally.usable or 0) >= LEAST_USABLE


def _tolerance_verdict(
    audit: Audit, space: Space, sample: Sample, views: list[_Measured], shown: list[_Measured]
) -> tuple[ToleranceVerdict, Note]:
    """The tolerance's verdict, and the reason for it. A pass needs all that are `shown`."""
    alpha, limit, sides = audit.alpha, audit.tolerance or 0, views[0].sides
    if over := [m for m in views if m.gap.low(alpha / m.factor / 2) > limit]:
        worst = views[0] if views[0] in over else max(over, key=lambda m: m.size.low)
        return "beyond", Compared.BEYOND(tolerance=limit, over=worst.view.over, size=worst.size)
    worst, (ours, theirs) = max(shown, key=lambda m: m.gap.high(alpha)), sides.draws.tolist()
    if not _trusted(audit):
        return "undecided", Compared.UNTRUSTED()
    for what, matters in _not_compared(audit, sample).items():
        if matters:
            return "undecided", Compared.UNSEEN(what=what)
    if views[0].gap.unshared > limit / 2:
        return "undecided", Compared.OTHER_ODDS(share=views[0].gap.unshared)
    if worst.gap.high(alpha) >= limit:
        worth = _worth_needed(space, sample, Rules(alpha, limit))
        if ours * theirs / (ours + theirs) < 0.9 * worth:
            needed = _rounded_up(2 * worth)
            return "undecided", Compared.TOO_SMALL(needed=needed, ours=ours, theirs=theirs)
        return "undecided", Undecided.TOO_NEAR(size=worst.size)
    if min(len(np.unique(sides.units[~sides.second])), sides.replies[1]) < LEAST_UNITS:
        return "undecided", Compared.TOO_FEW_UNITS(needed=LEAST_UNITS)
    return "within", Compared.WITHIN(tolerance=limit, over=worst.view.over, size=worst.size)


def _worth_needed(
    space: Space, sample: Sample, rules: Rules, rate: float = sizing.PASS_RATE
) -> float:
    """`sizing.draws_beside` for a source that is like the sample."""
    sides = _sides(space, sample.readings, sample.readings)
    gaps = [m.gap for m in _views(sides, sample.readings, sample, sample.ordered) if m.view.always]
    return sizing.draws_beside([(gap.weights, gap.shares[1]) for gap in gaps], rules, rate)


def _rounded_up(draws: float) -> int:
    return 50 * math.ceil(draws / 50)


def draws_to_match(
    space: Space, sample: Sample, rules: Rules, per_reply: int = 1
) -> tuple[int, Note | None]:
    """The draws to ask for, so that an unchanged source passes; and a warning, if it may not.

    It is never fewer than two equal samples would need, so that the new run can become the sample.
    """
    if not sample.draws:
        return 0, Compared.TOO_FEW(least=LEAST_DRAWS, ours=0, theirs=0)
    # Unusable replies add nothing, and long replies and packs can add less than they hold.
    cost = sum(len(r.items) for r in sample.readings) / sample.draws * _PACKS_COST
    cost *= sizing.LISTS_COST if per_reply > 1 else 1
    worth = _worth_needed(space, sample, rules)
    each = _rounded_up(max(2 * worth * cost, 1.5 * LEAST_UNITS * max(per_reply, rules.pack)))
    spare = 1 / worth - 1 / sample.draws
    if spare * _MOST_GROWTH * worth >= 1:
        return max(each, _rounded_up(cost / spare)), None
    hopeless = sample.draws < _worth_needed(space, sample, rules, rate=0.5)
    kind = Compared.HOPELESS if hopeless else Compared.SMALL
    words = {"source": sample.source, "draws": sample.draws, "tolerance": rules.tolerance}
    return _rounded_up(_MOST_GROWTH * worth * cost), kind(needed=each, **words)


def _changes(
    outcomes: _Measured, differing: list[_Measured], source: str, moved: str | None
) -> Iterator[Note]:
    """What changed. A view that only reflects a change in the outcomes is not named as well."""
    if not differing:
        yield Compared.UNCHANGED(source=source, size=outcomes.size)
    explained = outcomes.gap.distance if outcomes in differing else -1
    others = (m for m in differing if m is not outcomes and m.size.low > explained)
    clearest = sorted(others, key=lambda m: -m.size.low)[:2]
    for each in [outcomes] * (outcomes in differing) + clearest:
        words = {"source": source, "over": each.view.over, "size": each.size}
        shifts = list(_shifts(each))
        yield Compared.CHANGED(shifts=shifts, **words) if shifts else Compared.APART(**words)
    if moved:
        yield Compared.CLOSER() if moved == "closer" else Compared.FURTHER()


def _shifts(measured: _Measured) -> Iterator[Note]:
    """The bins whose shares moved most clearly, each with both shares."""
    gap, view, classes = measured.gap, measured.view, measured.view.classes
    mean = gap.counts.sum(axis=0) / np.maximum(gap.sizes.sum(axis=0), 1)[:, None]
    variance = mean * (1 - mean) * (1 / np.maximum(gap.sizes, 1)).sum(axis=0)[:, None]
    scores = (
        (gap.shares[0] - gap.shares[1]) / np.sqrt(variance + 1e-12) * (gap.weights > 0)[:, None]
    )
    clarity = scores if classes.size == 2 else np.abs(scores)  # of two, the rise says it all
    most = _MOST_SHIFTS if classes.size > 2 or classes.bands is not None else 1
    for rank, at in enumerate(np.argsort(-clarity, axis=None, kind="stable")[:most].tolist()):
        group, code = divmod(at, classes.size)
        if view.event and (not rank or clarity[group, code] > _CLEAR):
            where = classes.band_words[group] if classes.band_words else ""
            yield Compared.SHIFT(
                event=f"where {where}, " * bool(where) + view.event.format(classes.labels[code]),
                ours=gap.shares[0, group, code],
                theirs=gap.shares[1, group, code],
            )


def _moved(space: Space, readings: Sequence[Reading], sample: Sample, alpha: float) -> str | None:
    """Whether the draws are shown to be closer to the stated target, or further from it."""
    if not isinstance(space, TargetedSpace) or isinstance(space, Given):
        return None

    def interval(own: Sequence[Reading]) -> tuple[float, float]:
        stream = Stream.of(Layout.of(own), space)
        view, tail = space.outcomes(stream.values), alpha / 2
        low = bounds.least_distance(*bounds.counts_of(view, stream, tail), tail)
        return low, bounds.greatest_of(view, stream, tail)

    (low, high), (old_low, old_high) = interval(readings), interval(sample.readings)
    return "closer" if high < old_low else "further" if low > old_high else None


def _side_by_side(views: list[_Measured]) -> Iterator[tuple[str, float, float]]:
    """Each outcome's share on both sides, and those of repeats and of unusable replies."""
    by_name = {measured.view.name: measured.gap.counts for measured in views}
    totals = by_name["outcomes"].sum(axis=1)
    shares = totals / totals.sum(axis=1, keepdims=True)
    yield from zip(views[0].view.classes.labels, *shares.tolist(), strict=True)
    if (order := by_name.get("repeats", by_name.get("previous"))) is not None:
        same = order[..., 0].sum(axis=1) if "repeats" in by_name else np.trace(order, 0, 1, 2)
        ours, theirs = (same / order.sum(axis=(1, 2))).tolist()
        yield "(the same as the draw before)", ours, theirs
    if (usable := by_name.get("usable")) is not None:
        ours, theirs = (usable[:, 0, 1] / usable.sum(axis=(1, 2))).tolist()
        yield "(unusable)", ours, theirs


def _pooled(space: Space, outcomes: _Measured, limit: float | None) -> Iterator[Note]:
    classes = outcomes.view.classes
    shares = dict(zip(classes.labels, classes.probabilities.tolist(), strict=True))
    if isinstance(space, OpenEnded) and (rest := shares.pop(REST, 0)) > (limit or _NOTABLE_REST):
        yield Compared.POOLED(share=rest, named=shares)
