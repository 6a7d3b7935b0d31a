"""The views that hold draws against their order and their context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from fairdraw.stats.data.features import Form, are_ids, features, numbered
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import OUTCOMES, Aspect, Groups, View

QUARTERS = 4
MOST_CLASSES = 10  # of the draws, in a view by context; and in any view of two samples
MOST_VALUES = 100  # of a context, that each get a group; more go into quarters
MOST_FIELD_VALUES = 8  # the same for the other fields of a record
_MOST_STATES = 16  # classes that are kept apart in the view by the last few draws
_MOST_BINS = 300  # in that view

# Two samples are both uncertain, so a view that they must be close in has fewer bins.
_MOST_SHARED_VALUES = 20
_FEW = 4
_MOST_FINE_BINS = 400


@dataclass(frozen=True, eq=False)
class DependenceViews:
    """Makes the views of some classes of draws, grouped by what came before or with each draw.

    Attributes:
        words: The classes in words, such as "the first card".
        prefix: What goes before each view's name.
        strata: Further groups, within which two samples were asked for about the same odds.
    """

    stream: Stream
    classes: Categories
    words: str = OUTCOMES
    prefix: str = ""
    strata: Groups | None = None

    def required(self, ordered: bool) -> Iterator[View]:
        """The views that a pass needs. `ordered` says that the order of the replies is known."""
        if self._draws_have_order(ordered):
            yield self.by_previous_draw()
        if ordered and not self.stream.is_joined:
            yield self.by_quarter()
        for name in self.stream.contexts:
            yield from self.by_context(name)

    def finer(self, ordered: bool) -> Iterator[View]:
        """The views that count only where a fault, or a difference, is found in them."""
        if self._draws_have_order(ordered):
            yield from self.of_repeats()
        if self.stream.is_joined:
            if ordered:  # two runs' quarters need not line up, so a pass doesn't wait for them
                yield self.by_quarter()
            for name in self.stream.contexts:
                yield from self._by_context_finely(name)

    def _draws_have_order(self, ordered: bool) -> bool:
        """A long reply has an order of its own, but it takes two samples' orders to compare."""
        return ordered or (self.stream.many_per_reply and not self.stream.is_joined)

    def _view(
        self, name: str, over: str, aspect: Aspect, classes: Categories, groups: Groups
    ) -> View:
        """A view in whose groups errors at different odds can't cancel."""
        if self.strata is not None:
            groups = groups.crossed(self.strata)
        elif classes.chances is not None:
            is_high = classes.chances > classes.probabilities + 1e-9
            groups = Groups(2 * groups.codes[:, None] + is_high)
        return View(self.prefix + name, over, classes, groups, aspect)

    # By order.

    def by_previous_draw(self) -> View:
        """The two halves of the classes, given the half that the draw before fell in."""
        halves = self.classes.merged(2)
        groups = self._histories(halves, [1], "the draw before was")
        over = f"{self.words}, given the draw before"
        return self._view("previous", over, Aspect.REPEATS, halves, groups)

    def by_earlier_draws(self) -> list[View]:
        """The classes, given as many of the last three draws as leave the bins few enough."""
        states = self._states
        depth = max(n for n in (1, 2, 3) if states.size ** (n + 1) <= _MOST_BINS)
        draws, verb = ("draw", "was") if depth == 1 else (f"{depth} draws", "were")
        groups = self._histories(states, range(1, depth + 1), f"the {draws} before {verb}")
        over = f"{self.words}, given the {draws} before"
        return [self._view("earlier", over, Aspect.REPEATS, states, groups)]

    def of_repeats(self) -> list[View]:
        """`by_earlier_draws`, and whether each draw's class is that of the draw before."""
        classes = self.classes
        if classes.size <= 2:  # the views by earlier draws say it all
            return self.by_earlier_draws()
        before = np.roll(classes.codes, 1)
        if classes.chances is None:
            chance = classes.probabilities[before]
        else:
            chance = classes.chances[np.arange(len(before)), before]
        repeats = Categories.of_event(classes.codes == before, chance, "the same again", "another")
        if self.stream.is_joined:
            repeats = repeats.as_drawn()
        groups = self._histories(classes.merged(MOST_CLASSES), [1], "the draw before was")
        over = "repeats of the draw before"
        if self.words != OUTCOMES:
            over += f", going by {self.words}"
        view = self._view("repeats", over, Aspect.REPEATS, repeats, groups)
        return [*self.by_earlier_draws(), view]

    def by_draw_at_lag(self, lag: int) -> View:
        """The classes, given the draw `lag` places back."""
        groups = self._histories(self._states, [lag], f"the draw {lag:,} before was")
        over = f"{self.words}, given the draw {lag:,} before"
        return self._view("lag", over, Aspect.REPEATS, self._states, groups)

    def by_quarter(self) -> View:
        """The two halves of the classes, in each quarter of the run or of each of two runs."""
        runs = [np.arange(size) * QUARTERS // size for size in self.stream.sample_sizes]
        groups = Groups(np.concatenate(runs), ("1", "2", "3", "4"), "the run was in quarter")
        over = f"{self.words} in each quarter of the run"
        return self._view("quarter", over, Aspect.TRENDS, self.classes.merged(2), groups)

    @property
    def _states(self) -> Categories:
        return self.classes if self.classes.size <= _MOST_STATES else self.classes.merged(QUARTERS)

    def _histories(self, classes: Categories, lags: Sequence[int], subject: str) -> Groups:
        """Groups by the classes of the draws `lags` places back. Draws after a break form one."""
        codes = np.zeros(len(classes.codes), dtype=np.int64)
        for digit, lag in enumerate(lags):
            codes += np.roll(classes.codes, lag) * classes.size**digit
        labels = [", ".join(history) for history in product(classes.labels, repeat=len(lags))]
        after_break = self.stream.depth < max(lags)
        if after_break.sum() <= max(lags):  # the few that open a run would only add noise
            return Groups(codes, labels, subject)
        return Groups(np.where(after_break, 0, codes + 1), ["unknown", *labels], subject)

    # By context.

    def by_context(self, name: str) -> Iterator[View]:
        """The view by one variable, unless it sorts the draws into only one group."""
        if self.stream.is_joined:
            yield from self._by_shared_context(name)
            return
        values, codes = numbered(self.stream.contexts[name].tolist())
        most = MOST_FIELD_VALUES if name in self.stream.by_draw else MOST_VALUES
        each = "value"
        if len(values) > min(most, len(codes) / 2):  # they are many, or seldom recur
            each = "quarter of the values"
            keys = Form.of(values).sort_keys(values)[codes]
            cuts = np.quantile(keys, np.arange(1, QUARTERS) / QUARTERS, method="lower")
            codes = np.searchsorted(cuts, keys)
        if codes.any():
            over = f"{self.words} for each {each} of {name}"
            classes = self.classes.merged(MOST_CLASSES)
            yield self._view(f"context.{name}", over, Aspect.CONTEXTS, classes, Groups(codes))

    def by_features(self, name: str) -> Iterator[View]:
        """A view for each way in which the test of a variable sorts the draws."""
        for feature in features(name, self.stream.contexts[name].tolist()):
            each = "range" if feature.ranges else "value"
            over = f"{self.words} for each {each} of {feature.name}"
            groups = Groups(feature.groups)
            yield self._view(f"context.{name}", over, Aspect.CONTEXTS, self.classes, groups)

    def _by_shared_context(self, name: str) -> Iterator[View]:
        groups = self._values_to_compare(name)
        if groups is not None:
            fewer = groups.fewer(self._most_shared_groups(name, groups))
            over = f"{self.words}, given {name}"
            yield self._view(
                f"context.{name}", over, Aspect.CONTEXTS, self.classes.fewer(_FEW), fewer
            )

    def _by_context_finely(self, name: str) -> Iterator[View]:
        """The view by one variable with more groups or classes, if the required one joined some."""
        groups = self._values_to_compare(name)
        if groups is None:
            return
        if groups.size > self._most_shared_groups(name, groups) or self.classes.size > _FEW:
            most = min(MOST_VALUES, _MOST_FINE_BINS // self.classes.size)
            fewer = groups.fewer(MOST_CLASSES if groups.ranges else most)
            over = f"{self.words}, given {name}"
            yield self._view(f"context.{name}.finely", over, Aspect.CONTEXTS, self.classes, fewer)

    def _most_shared_groups(self, name: str, groups: Groups) -> int:
        if name in self.stream.by_draw or groups.size > _MOST_SHARED_VALUES:
            return _FEW
        return _MOST_SHARED_VALUES

    def _values_to_compare(self, name: str) -> Groups | None:
        """A group for each value of a variable. None if it is constant, or a one-off id."""
        texts = self.stream.contexts[name].tolist()
        values, codes = numbered(texts)
        if len(values) < 2 or are_ids(texts):
            return None
        form = Form.of(values)
        order = np.argsort(form.sort_keys(values), kind="stable")
        labels = [values[index] or "blank" for index in order.tolist()]
        return Groups(np.argsort(order)[codes], labels, f"{name} was", form.numeric)
