"""Whether draws are shown to be within a given distance of their target, or beyond it.

`within` needs every view's distance to be bounded under the tolerance, and `beyond` one view's to
be bounded over it. Each claim is wrong at most `alpha` of the time; lost draws count against it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fairdraw.stats.data.audit import Rules, Stop
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.distance import bounds
from fairdraw.stats.numerics.arrays import cross_count
from fairdraw.stats.sequential import bets, probabilities
from fairdraw.stats.sequential.anytime import SequentialTolerance, hopeless, looks
from fairdraw.stats.spaces import TargetedSpace
from fairdraw.stats.views.listing import views_of

LOOKS_COST = 7  # a bound that is taken at every look gets this many times less alpha
_FAULT_VIEWS = 2  # about how many more views a fault's own may add
_LEAST_PACKS = 3  # for `beyond`, since a server can spoil one pack as a whole


class Shown(NamedTuple):
    """What a look shows, and the view that decided it or that stands in the way of a pass."""

    stop: Stop | None
    view: View
    by_probabilities: bool = False


@dataclass(frozen=True)
class Look:
    """The replies so far, held against a tolerance."""

    space: TargetedSpace
    layout: Layout
    stream: Stream
    rules: Rules

    @property
    def tolerance(self) -> float:
        assert self.rules.tolerance is not None
        return self.rules.tolerance

    @cached_property
    def classes(self) -> Categories:
        return self.space.summary(self.stream.values)

    @cached_property
    def views(self) -> list[View]:
        return views_of(self.space, self.stream, self.rules.ordered)

    @property
    def _moves(self) -> bool:
        """Whether the outcomes are bounded at each look, as the other views are."""
        return self.rules.early_stop and self.classes.chances is not None

    def shares(self, test: SequentialTolerance | None = None, after: int = 0) -> Stop | None:
        """What the outcomes alone show. An early-stopping `test` may have seen some replies."""
        outcomes, alpha, replies = self.views[0], self.rules.alpha, len(self.layout.lengths)
        limit = self.tolerance
        if not self.rules.early_stop:
            if self._is_over(outcomes, alpha / 2):
                return Stop.BEYOND
            return Stop.WITHIN if self._bound(outcomes, alpha) < limit else None
        if self._moves:  # the sequential test needs one target, so `shown` bounds them instead
            if hopeless(self.layout.lost.sum(), len(self.stream), len(self.stream.lengths), limit):
                return Stop.TOO_MANY_LOST
            return Stop.WITHIN if outcomes.distance < limit else None
        test = test or SequentialTolerance(limit, alpha)
        ends = sorted({*looks(replies, after), replies})
        test.look(
            self.layout, self.stream, self.classes, ends, self._replies_agree(outcomes, alpha / 2)
        )
        return test.stop

    def shown(self, shares: Stop | None, probabilities_count: bool = True) -> Shown:
        """What all the views show together, given what the `shares` do."""
        outcomes, others = self.views[0], self.views[0 if self._moves else 1 :]
        if shares is Stop.BEYOND:
            return Shown(shares, outcomes)
        if over := next(filter(self.is_beyond, others), None):
            return Shown(Stop.BEYOND, over)
        limit, alpha = self.tolerance, self.rules.alpha
        if probabilities_count and probabilities.shown_within(
            self.layout, self.classes, limit, alpha
        ):
            return Shown(Stop.WITHIN, outcomes, by_probabilities=True)
        if shares is not Stop.WITHIN:
            return Shown(shares, outcomes)
        if wide := next((view for view in others if self.bound(view) >= limit), None):
            return Shown(None, wide)
        return Shown(Stop.WITHIN if self._within_by_reply() else None, outcomes)

    def bound(self, view: View) -> float:
        """The greatest distance that a view other than the outcomes' could have."""
        # The quarters move as a run grows, so their looks are not repeated tests of one thing.
        repeated = self.rules.early_stop and view.name not in ("quarter", "labels.quarter")
        return self._bound(view, self.rules.alpha / (LOOKS_COST if repeated else 1))

    def is_beyond(self, view: View) -> bool:
        """The outcomes get half of alpha, and the other views share the rest."""
        sharing = 1 if self._moves and view is self.views[0] else len(self.views) - 1 + _FAULT_VIEWS
        tail = self.rules.alpha / 2 / sharing / view.comparisons
        return self._is_over(view, tail / (LOOKS_COST if self.rules.early_stop else 1))

    def nearly_beyond(self) -> bool:
        """Whether some view is over the tolerance before any correction."""
        return any(self._is_over(view, self.rules.alpha) for view in self.views)

    def _bound(self, view: View, tail: float) -> float:
        return bounds.greatest_of(view, self.stream, tail, self.layout.lost.sum())

    def _is_over(self, view: View, tail: float) -> bool:
        """Exact binomial tests of every set of bins, corrected for their number."""
        if view.distance <= self.tolerance:
            return False
        counts, target = bounds.counts_of(view, self.stream, tail)
        trials = counts.sum() * (1 + self.layout.lost.sum() / len(self.stream))
        hits, mass = bounds.tested_sets(counts, target)
        limit = np.minimum(mass + self.tolerance, 1)
        tails = special.betainc(np.maximum(hits, 1e-9), trials - hits + 1, limit)
        over = (tails <= tail / bounds.set_corrections(len(target))).any()
        return bool(over) and self._replies_agree(view, tail)

    def _replies_agree(self, view: View, tail: float) -> bool:
        """Whether an excess stands in enough replies, and not just in a few that went wrong."""
        stream = self.stream
        if self.layout.units[-1] + 1 < _LEAST_PACKS:
            return False
        if not stream.many_per_reply:
            return True
        chosen = view.observed > view.expected
        share, due = (
            np.bincount(stream.reply, each) / stream.lengths
            for each in (chosen[view.bins], view.chance_of(chosen))
        )
        limit = due.mean() + self.tolerance
        return bool(limit < 1 and bets.shown_under(1 - share, 1 - limit, tail))

    def _within_by_reply(self) -> bool:
        """A bet on each set of outcomes, in which a long reply, or a pack, counts only once.

        Counting draws would pass a source whose rare bad replies had not come up yet.
        """
        layout, classes = self.layout, self.classes.merged(bounds.MOST_ENUMERATED)
        units = int(layout.units[-1]) + 1
        if units == len(layout.items) or classes.size < 2:
            return True
        unit = np.repeat(layout.units, layout.lengths)[layout.usable]
        table, lost = (
            cross_count(unit, classes.codes, (units, classes.size)),
            np.bincount(layout.units, layout.lost),
        )
        sizes = np.maximum(table.sum(axis=1) + lost, 1)
        shares = bets.block_means(np.column_stack([table, lost]) / sizes[:, None])
        sets = bounds.subsets(classes.size)
        in_set, mass = shares[:, :-1] @ sets.T + shares[:, -1:], sets @ classes.probabilities
        limit = mass + self.tolerance
        if classes.chances is not None:  # bet on the excess over each one's own target instead
            due = np.column_stack([np.bincount(unit, own, units) for own in classes.chances.T])
            mass = bets.block_means(due / sizes[:, None]) @ sets.T
            top, width = mass.max(axis=0), 1 + np.ptp(mass, axis=0)
            in_set, limit = (in_set - mass + top) / width, (self.tolerance + top) / width
        return bool(bets.shown_under(in_set, limit, self.rules.alpha).all())
