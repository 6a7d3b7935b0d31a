"""The views on which a source is compared with a sample.

Classes come from both sides' draws together, so that neither side is favoured by the choice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import Any

import numpy as np

from fairdraw.stats.data.features import Form, numbered
from fairdraw.stats.data.stream import Categories
from fairdraw.stats.data.view import View
from fairdraw.stats.numerics.arrays import Array, value_ids
from fairdraw.stats.spaces import Distribution, Integers, PerCall, TargetedSpace, places
from fairdraw.stats.spaces.base import OUTCOMES
from fairdraw.stats.spaces.per_call_views import LABELS, extra_views, recurring_labels
from fairdraw.stats.two_sample.sides import LEFT_OUT, Sides
from fairdraw.stats.views.dependence import MOST_CLASSES, MOST_VALUES, QUARTERS

_MOST_GROUPS = 20  # of a context, in a view that must be within the tolerance
_FEW = 4  # classes in such a view; and groups, if the context is another field of a record
_MOST_BINS = 400
_LIKE_ODDS = 0.03  # the most that two sides' mean chances may differ by, in one group


@dataclass(frozen=True, eq=False)
class SideView:
    """One way to sort both sides' draws. `View` explains the fields that it shares.

    Attributes:
        always: A pass needs it within the tolerance. Otherwise, only if the sides differ in it.
        event: What to say of a class, whose label goes in the braces; "" if they have no names.
    """

    name: str
    over: str
    classes: Categories
    always: bool = True
    event: str = "{} came up"
    comparisons: int = 1


def side_views(sides: Sides, ordered: bool, of_record: bool) -> list[SideView]:
    """Every view of two sides. The first is that of the outcomes."""
    space, stream = sides.space, sides.stream
    outcomes = _outcomes(sides)
    views = [outcomes, *_finer(sides, outcomes.classes)]
    if not isinstance(space, PerCall):
        if isinstance(space, TargetedSpace):
            views += [
                _worst_part(sides, view)
                for view in space.extra_views(stream)
                if view.name in ("parity", "pairs", "items")
            ]
        return [*views, *_of_dependence(sides, outcomes.classes, ordered, of_record)]
    plain, odds = _of(outcomes.classes.codes, outcomes.classes.labels), _odds_groups(sides)
    views += (_also_by(view, *odds) for view in _of_dependence(sides, plain, ordered, of_record))
    if labels := recurring_labels(stream.values):
        labels = labels.merged(MOST_CLASSES)
        own = _of_dependence(sides, _of(labels.codes, labels.labels), ordered, of_record)
        views += (replace(view, name=f"{LABELS}.{view.name}") for view in own)
    return views


def _of_dependence(
    sides: Sides, classes: Categories, ordered: bool, of_record: bool
) -> Iterator[SideView]:
    stream = sides.stream
    if ordered and all((stream.depth[sides.second == side] > 0).any() for side in (0, 1)):
        yield from _of_order(sides, classes)
    for name, texts in stream.contexts.items():
        if all((texts[sides.second == side] != "").any() for side in (0, 1)):
            yield from _of_context(sides, classes, name, texts.tolist(), of_record)


def _odds_groups(sides: Sides) -> tuple[Array, list[str]]:
    """The fewest groups of calls in which both sides were asked for about the same odds."""
    chances = sides.stream.values["chances"]
    likeliest = chances.argmax(axis=1)
    for own in (likeliest == place for place in np.unique(likeliest)):
        ours, theirs = chances[own & ~sides.second], chances[own & sides.second]
        if len(ours) and len(theirs) and np.abs(ours.mean(0) - theirs.mean(0)).max() > _LIKE_ODDS:
            return _like_odds(sides)
    return likeliest, [f"place {i + 1} was the likeliest" for i in range(likeliest.max() + 1)]


def _like_odds(sides: Sides) -> tuple[Array, list[str]]:
    groups = places.like_odds(sides.stream.values)
    return groups.codes, list(map(groups.words, range(groups.size)))


def _also_by(view: SideView, odds: Array, odds_words: list[str]) -> SideView:
    classes, count = view.classes, len(odds_words)
    if count == 1 or classes.bands is None:
        return view
    groups = np.where(classes.bands == LEFT_OUT, LEFT_OUT, classes.bands * count + odds)
    words = [" and ".join(pair) for pair in product(classes.band_words, odds_words)]
    return replace(view, classes=_grouped(classes, groups, words))


def _of(codes: Array, labels: Sequence[str], ranges: bool = False) -> Categories:
    codes = codes.astype(np.int64)
    return Categories(codes, np.bincount(codes, minlength=len(labels)) / len(codes), labels, ranges)


def _fewer(classes: Categories, most: int) -> Categories:
    """Numbers go into ranges; of other outcomes, the commonest are kept apart."""
    return classes.merged(most) if classes.ranges else classes.commonest(most)


def _grouped(classes: Categories, groups: Array, words: Sequence[str]) -> Categories:
    return replace(classes, bands=groups, band_words=words)


def _each_draw(sides: Sides) -> Categories:
    """A class for each different draw."""
    space, layout = sides.space, sides.layout
    if not isinstance(space, TargetedSpace):
        return space.categories(sides.stream.values)
    _, firsts, codes = np.unique(value_ids(sides.stream.values), True, True)
    draws: list[Any] = list(compress(layout.items, layout.usable))
    names = [draws[first] for first in firsts.tolist()]
    labels = [f"{name:.6g}" if type(name) is float else space.write_one(name) for name in names]
    return _of(codes, labels, isinstance(space, Integers | Distribution))


def _outcomes(sides: Sides) -> SideView:
    space, over, event = sides.space, OUTCOMES, "{} came up"
    if isinstance(space, Integers | Distribution) or not isinstance(space, TargetedSpace):
        classes = _each_draw(sides)
    else:
        summary, over = space.summary(sides.stream.values), space.summary_name
        classes = _of(summary.codes, summary.labels)
        event = event if over == OUTCOMES else f"{over} was {{}}"
        if isinstance(space, PerCall):
            classes = _grouped(classes, *_like_odds(sides))
    if classes.size > MOST_CLASSES:
        over = "ten ranges" if classes.ranges else f"the nine commonest of {over}, and the rest"
    return SideView("outcomes", over, _fewer(classes, MOST_CLASSES), event=event)


def _finer(sides: Sides, outcomes: Categories) -> Iterator[SideView]:
    """What the outcomes' ten classes lump together."""
    space, values = sides.space, sides.stream.values
    if isinstance(space, PerCall):
        for view in extra_views(values, with_repeats=False):
            yield SideView(view.name, view.over, view.classes.as_drawn().commonest(16))
        return
    each = replace(_each_draw(sides), ranges=False)
    if each.size <= outcomes.size:
        return
    if outcomes.ranges:
        yield SideView("favourites", "the nine commonest values", each.commonest(MOST_CLASSES))
    over = f"the {min(each.size, MOST_VALUES)} commonest outcomes"
    yield SideView("each_outcome", over, each.commonest(MOST_VALUES), always=False)
    if isinstance(space, Integers):
        digits = space.last_digits(values)
        yield SideView("last_digit", "the last digits", _of(digits.codes, digits.labels), False)


def _worst_part(sides: Sides, view: View) -> SideView:
    """A view of compound draws: of its parts, the one in which the sides differ most."""
    columns, labels = view.codes.reshape(len(sides.second), -1), [""] * len(view.chances)
    hits = (columns == code for code in range(len(labels)))
    apart = sum(np.abs(h[sides.second].mean(axis=0) - h[~sides.second].mean(axis=0)) for h in hits)
    worst = int(np.argmax(apart))
    over = view.over.format(view.parts[worst]) if view.parts else view.over
    return SideView(view.name, over, _of(columns[:, worst], labels), True, "", columns.shape[1])


def _of_order(sides: Sides, classes: Categories) -> Iterator[SideView]:
    def given_last(counted: Categories, last: Categories) -> Categories:
        groups = np.where(sides.stream.depth > 0, np.roll(last.codes, 1), LEFT_OUT)
        return _grouped(counted, groups, [f"the draw before was {label}" for label in last.labels])

    halves = classes.merged(2)
    yield SideView("previous", f"{OUTCOMES}, given the draw before", given_last(halves, halves))
    if classes.size > 2:
        same = _of(classes.codes != np.roll(classes.codes, 1), ["the same again", "another"])
        yield SideView("repeats", "repeats of the draw before", given_last(same, classes))
    place = np.arange(len(sides.second)) - sides.second * sides.draws[0]
    quarter = place * QUARTERS // sides.draws[sides.second.astype(np.int64)]
    by_quarter = _grouped(halves, quarter, [f"the run was in quarter {i}" for i in "1234"])
    yield SideView("quarter", f"{OUTCOMES} in each quarter of the run", by_quarter, always=False)


def are_ids(texts: Sequence[str]) -> bool:
    """Whether a context's values are no numbers and hardly recur, so no two sides share them."""
    values = list(dict.fromkeys(texts))
    return len(values) > len(texts) / 2 and not Form.of(values).numeric


def _of_context(
    sides: Sides, classes: Categories, name: str, texts: list[str], of_record: bool
) -> Iterator[SideView]:
    known = np.array([bool(text) for text in texts])
    if name in sides.space.read_contexts:  # it names an outcome, such as a quiz's longest option
        keys = sides.space.categories(sides.stream.values)
        other = np.array(keys.labels)[keys.codes] != np.array(texts)
        right = _of(other, [f"the {name} option", "another option"])
        right = _grouped(right, np.where(known, 0, LEFT_OUT), [""])
        yield SideView(f"context.{name}", f"the {name} option", right, event="{} was right")
        return
    values, codes = numbered(texts)
    if (form := Form.of(values)).numeric:
        order = np.argsort(form.sort_keys(values), kind="stable")
        values, codes = [values[i] for i in order.tolist()], np.argsort(order)[codes]
    elif are_ids(texts):
        return
    groups = _of(codes, values, form.numeric)

    def view(most: int, counted: Categories, always: bool) -> SideView:
        fewer = _fewer(groups, most)
        words = [f"{name} was {label}" for label in fewer.labels]
        grouped = _grouped(counted, np.where(known, fewer.codes, LEFT_OUT), words)
        key = f"context.{name}" + ".finely" * (not always)
        return SideView(key, f"{OUTCOMES}, given {name}", grouped, always)

    most = _FEW if of_record or groups.size > _MOST_GROUPS else _MOST_GROUPS
    if groups.size > 1:
        yield view(most, _fewer(classes, _FEW), always=True)
    if groups.size > 1 and (groups.size > most or classes.size > _FEW):
        fine = MOST_CLASSES if groups.ranges else min(MOST_VALUES, _MOST_BINS // classes.size)
        yield view(fine, classes, always=False)
