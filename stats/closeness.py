"""Add to an audit how far its draws are from the target, and whether that is close enough."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdraw.stats import distance, tolerance
from fairdraw.stats.containers.audit import Audit, ToleranceVerdict
from fairdraw.stats.containers.layout import Layout
from fairdraw.stats.containers.stream import Stream
from fairdraw.stats.findings import percent
from fairdraw.stats.score import LEAST_DRAWS
from fairdraw.stats.sizes import draws_to_show
from fairdraw.stats.spaces import Options, TargetedSpace
from fairdraw.stats.spaces.base import OUTCOMES


def with_distance(audit: Audit, space: TargetedSpace, stream: Stream) -> Audit:
    classes = space.summary(stream.values)
    table = distance.by_reply(stream, classes)
    found = distance.distance(table, classes.probabilities)
    return replace(
        audit,
        distance=found.estimate,
        distance_low=found.low,
        distance_high=found.high,
        distance_fair=found.fair,
        distance_over=space.summary_name,
        shares=distance.shares(table, classes) if isinstance(space, Options) else None,
    )


def with_tolerance(
    audit: Audit,
    space: TargetedSpace,
    layout: Layout,
    stream: Stream,
    *,
    early_stop: bool,
    flawed: bool,
) -> Audit:
    """Judge the audit's tolerance. `flawed` says that some test rejects, even if sidelined."""
    assert audit.tolerance is not None
    limit = f"the tolerance of {percent(audit.tolerance, 0.0001)}"
    found, futile = _by_shares(audit.tolerance, audit.alpha, space, layout, stream, early_stop)
    # What the audit says of a bias that could have gone unseen gives way to what is now known.
    others = audit.findings[1:] if audit.verdict == "no_bias_found" else audit.findings
    if found == "beyond" or audit.dependent:
        why = (
            f"the distance over {space.summary_name} is shown to be greater"
            if found == "beyond"
            else "whatever the shares, the draws are not independent"
        )
        return replace(
            audit,
            verdict="biased" if audit.verdict == "biased" else "inconclusive",
            tolerance_verdict="beyond",
            findings=[*others, f"Beyond {limit}: {why}"],
        )
    if doubt := _doubt(audit, space, layout, stream, found, flawed):
        futile |= found == "within" and len(stream) >= LEAST_DRAWS  # more draws would not help
        warning = f"Neither within nor beyond {limit}: {doubt}"
        return replace(audit, warnings=[*audit.warnings, warning], futile=futile)
    finding = f"Within {limit}: the distance over {space.summary_name} is shown to be less"
    warnings = [*audit.warnings, *_could_be_missing(space, audit.tolerance)]
    return replace(
        audit, tolerance_verdict="within", findings=[finding, *others], warnings=warnings
    )


def _could_be_missing(space: TargetedSpace, limit: float) -> Iterator[str]:
    """A warning, if a rare option is so rare that the tolerance doesn't protect it."""
    if isinstance(space, Options) and np.ptp(space.probabilities) > 1e-12:
        shares = zip(space.probabilities.tolist(), space.options, strict=True)
        share, option = min(pair for pair in shares if pair[0])
        if share < limit:
            yield (
                f"A source that never gave {option} would be within this tolerance too; "
                f"to rule that out, set one under {percent(share, 0.0001)}"
            )


def _by_shares(
    limit: float,
    alpha: float,
    space: TargetedSpace,
    layout: Layout,
    stream: Stream,
    early_stop: bool,
) -> tuple[ToleranceVerdict, bool]:
    """What the shares alone show, and whether drawing on would be futile."""
    classes = space.summary(stream.values)
    if early_stop:
        test, replies = tolerance.SequentialTolerance(limit, alpha), len(layout.lengths)
        test.look(layout, stream, classes, [*tolerance.looks(replies), replies])
        return test.verdict, test.futile
    table, lost = distance.by_reply(stream, classes), tolerance.lost_draws(layout).sum()
    return tolerance.at_fixed_size(table, classes.probabilities, lost, limit, alpha), False


def _doubt(
    audit: Audit,
    space: TargetedSpace,
    layout: Layout,
    stream: Stream,
    found: ToleranceVerdict,
    flawed: bool,
) -> str | None:
    """Why the draws can't be called within their tolerance, if they can't."""
    assert audit.tolerance is not None
    lost = tolerance.lost_draws(layout).sum()
    if len(stream.lengths) == 1 and stream.many_per_reply:
        return "one reply can't show how replies differ, so ask for many"
    share = lost / (lost + len(stream))
    # An early `within` stands only while the replies that came after it allow it too.
    if found == "within" and max(share, audit.distance or 0) < audit.tolerance:
        if len(stream) < LEAST_DRAWS:
            return f"it takes at least {LEAST_DRAWS} draws"
        # Bins show a shift or a wrong shape. No summary shows what else is wrong with a draw.
        measured = space.summary_name == OUTCOMES or (
            space.summary(stream.values).ranges and audit.distance_low
        )
        if flawed and not measured:
            return f"the draws have a fault that a distance over {space.summary_name} can't measure"
        return None
    if share >= audit.tolerance / 2:
        return f"{percent(share)} of the draws were lost, and could all have been one answer"
    per_reply = round(len(stream) / len(stream.lengths))
    needed = draws_to_show(space, audit.tolerance, audit.alpha, per_reply)
    if len(stream) < needed:
        return f"even a fair source takes about {needed:,} draws to show that it is within"
    return "the distance is too near to it to tell at this size"
