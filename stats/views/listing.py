"""The views that a cell's draws are measured on, and the one that gives a size to each fault."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fairdraw.stats.data.evidence import Test
from fairdraw.stats.data.features import Form, features, numbered
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.numerics.arrays import Array, value_ids
from fairdraw.stats.spaces import PerCall, TargetedSpace
from fairdraw.stats.spaces.base import OUTCOMES
from fairdraw.stats.spaces.labels import LABELS, labels_in
from fairdraw.stats.tests.calibration import by_target
from fairdraw.stats.tests.context import few_classes

QUARTERS = 4
MOST_CLASSES = 10  # of the draws, in a view by context
MOST_VALUES = 100  # of a context, that each get a group; more go into quarters
MOST_FIELD_VALUES = 8  # the same for the other fields of a record
_MOST_BINS = 300  # in the view by the last few draws
_FINER_RANGES = 50


def views_of(space: TargetedSpace, stream: Stream, ordered: bool) -> list[View]:
    """Every view that must be within a tolerance. The first is that of the outcomes."""
    classes = space.summary(stream.values)
    views = [View.of("outcomes", space.summary_name, classes)]
    views += [view.worst_part() for view in space.views(stream.values)]
    if space.summary_name != OUTCOMES and space.equally_likely:
        views.append(_seen_before(stream, space.equally_likely))
    if space.certain:
        return views
    views += _of_dependence(stream, classes, _words_for(space, classes), ordered)
    if isinstance(space, PerCall) and (labels := labels_in(stream.values)):
        own = _of_dependence(stream, labels.merged(QUARTERS), "the labels", ordered)
        views += [replace(view, name=f"{LABELS}.{view.name}") for view in own]
    return views


def _of_dependence(stream: Stream, classes: Categories, what: str, ordered: bool) -> Iterator[View]:
    """The views by order and by context. `what` is the classes in words."""
    halves = classes.merged(2)
    if ordered or stream.many_per_reply:
        yield _by_earlier(stream, halves, [1], "previous", f"{what}, given the draw before")
    if ordered:
        quarter = np.arange(len(stream)) * QUARTERS // len(stream)
        yield View.of("quarter", f"{what} in each quarter of the run", halves, quarter)
    for name, texts in stream.contexts.items():
        most = MOST_FIELD_VALUES if name in stream.by_draw else MOST_VALUES
        each, groups = _by_context(texts.tolist(), most)
        if groups.any():
            over = f"{what} for each {each} of {name}"
            yield View.of(f"context.{name}", over, classes.merged(MOST_CLASSES), groups)


def _words_for(space: TargetedSpace, classes: Categories) -> str:
    return OUTCOMES if classes.ranges else space.summary_name


def _seen_before(stream: Stream, outcomes: int) -> View:
    """Whether each draw is one that came earlier. This shows favourites that bins would hide."""
    new = np.zeros(len(stream), dtype=bool)
    new[np.unique(value_ids(stream.values), return_index=True)[1]] = True
    chance = (new.cumsum() - new) * (1 / outcomes)
    chances = np.stack([chance, 1 - chance], axis=1)
    return View("seen_before", "repeated and new values", new.astype(np.int64), chances)


def _by_earlier(
    stream: Stream, classes: Categories, lags: Sequence[int], name: str, over: str
) -> View:
    """Groups by the classes of the draws `lags` places back. Draws after a break form one too."""
    history = sum(np.roll(classes.codes, lag) * classes.size**i for i, lag in enumerate(lags))
    pastless = stream.depth < max(lags)
    if pastless.sum() > max(lags):  # the few that open the run would only add noise by themselves
        history = np.where(pastless, 0, history + 1)
    return View.of(name, over, classes, np.asarray(history))


def _by_context(texts: Sequence[str], most: int) -> tuple[str, Array]:
    """A group for each value if they are few and recur, or else for each quarter of their range."""
    values, codes = numbered(texts)
    if len(values) <= min(most, len(texts) / 2):
        return "value", codes
    keys = Form.of(values).sort_keys(values)[codes]
    cuts = np.quantile(keys, np.arange(1, QUARTERS) / QUARTERS, method="lower")
    return "quarter of the values", np.searchsorted(cuts, keys)


def views_of_fault(space: TargetedSpace, stream: Stream, test: Test) -> list[View]:
    """The views that say how large the fault is that `test` found. Some faults have none."""
    classes = space.summary(stream.values)
    what, name = _words_for(space, classes), test.name.removeprefix("context.")
    if name != test.name:
        return list(_by_each_feature(space, stream, name, what))
    if isinstance(space, PerCall) and name in (LABELS, "last_digit", "seen_before"):
        return [view for view in space.views(stream.values) if view.name == name]
    if name.startswith(f"{LABELS}."):
        return []
    if name == "each_target":
        return list(filter(None, [by_target(classes)]))
    if not (test.dependence or test.catch_all) and space.summary_name == OUTCOMES:
        return [View.of("outcomes", OUTCOMES, classes)]
    if test.family in ("frequency", "range") or name in ("centre", "spread"):
        if classes.ranges:
            finer = space.categories(stream.values).merged(_FINER_RANGES)
            return [View.of("ranges", f"{finer.size} ranges", finer)]
        return [view.worst_part() for view in space.views(stream.values) if view.name == "items"]
    states = classes if classes.size <= 16 else classes.merged(4)
    if name == "loop":
        lag = int(test.statistic or 0)
        view = _by_earlier(stream, states, [lag], "lag", f"{what}, given the draw {lag:,} before")
        return [replace(view, comparisons=len(stream))]
    if test.family in ("repeats", "markov", "order") or name in ("repeats", "serial_correlation"):
        depth = max(n for n in (1, 2, 3) if states.size ** (n + 1) <= _MOST_BINS)
        over = f"{what}, given the {'draw' if depth == 1 else f'{depth} draws'} before"
        return [_by_earlier(stream, states, range(1, depth + 1), "earlier", over)]
    return []


def _by_each_feature(space: TargetedSpace, stream: Stream, name: str, what: str) -> Iterator[View]:
    """A view for each grouping that the test of a context tried."""
    moving = isinstance(space, PerCall)
    classes = space.summary(stream.values) if moving else space.categories(stream.values)
    classes = few_classes(classes)
    for feature in features(name, stream.contexts[name].tolist()):
        over = f"{what} for each {'range' if feature.ranges else 'value'} of {feature.name}"
        yield View.of(f"context.{name}", over, classes, feature.groups)
