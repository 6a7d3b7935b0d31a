"""Records are audited one field at a time. This shares out alpha, and joins the fields' audits."""

from collections.abc import Sequence
from dataclasses import replace

from fairdraw.stats.data.audit import Audit, Rules, Stop, ToleranceVerdict
from fairdraw.stats.data.notes import Finding, Note
from fairdraw.stats.spaces import Space

_VERDICTS = ("biased", "inconclusive", "no_bias_found")  # from worst to best


def rules_by_part(space: Space, rules: Rules) -> dict[str | None, Rules]:
    """Each part gets an equal share of alpha, and a tolerance only if it has a target."""
    shared = replace(rules, alpha=rules.alpha / len(space.parts))
    free = replace(shared, tolerance=None)
    return {name: shared if name in space.targeted_parts else free for name in space.parts}


def worst_first(audit: Audit) -> tuple[bool, bool, bool, int, float]:
    """A sort key: those that fail, then those that don't pass, each by verdict and distance."""
    fails, passes = audit.fails(), audit.shortfall() is None
    verdict, distance = _VERDICTS.index(audit.verdict), audit.distance or 0
    distance = audit.against["distance"] if audit.against else distance
    return not fails, passes, audit.tolerance is None, verdict, -distance


def combined(parts: Sequence[Audit]) -> Audit:
    """One audit for all of a cell's parts: the worst one's figures, and everyone's findings."""
    worst = min(parts, key=worst_first)
    if worst.field is None:
        return worst
    parts = sorted(parts, key=worst_first)
    tolerated = [part for part in parts if part.tolerance]
    pvalue = min((part.pvalue for part in parts if part.pvalue is not None), default=None)
    change = min((part.against["pvalue"] for part in parts if part.against), default=1.0)
    short: ToleranceVerdict = "undecided" if worst.shortfall() else "within"

    def named(part: Audit, notes: Sequence[Note]) -> list[Note]:
        return [Finding.IN_FIELD(field=part.field, note=note) for note in notes]

    return replace(
        worst,
        alpha=round(worst.alpha * len(parts), 15),
        verdict=min((part.verdict for part in parts), key=_VERDICTS.index),
        pvalue=pvalue and min(1.0, pvalue * len(parts)),
        tolerance=tolerated[0].tolerance if tolerated else None,
        tolerance_verdict=("beyond" if worst.fails() else short) if tolerated else None,
        change=worst.change
        and replace(
            worst.change,
            comparison=replace(worst.change.comparison, pvalue=min(1.0, change * len(parts))),
        ),
        dependent=any(part.dependent for part in parts),
        stop=stop_of(parts),
        tests={f"{part.field}.{name}": t for part in parts for name, t in part.tests.items()},
        finding_notes=[note for part in parts for note in named(part, part.finding_notes)],
        warning_notes=[note for part in parts for note in named(part, part.warning_notes)],
    )


def stop_of(parts: Sequence[Audit]) -> Stop | None:
    """Any one field can end the drawing for a fault, but a pass needs them all."""
    targeted = [part for part in parts if part.variety is None]
    if reason := next((p.stop for p in targeted if p.stop not in (None, Stop.WITHIN)), None):
        return reason
    enough = all(part.stop or part.verdict != "inconclusive" for part in parts)
    return Stop.WITHIN if targeted and enough and all(p.stop for p in targeted) else None
