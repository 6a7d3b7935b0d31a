"""The one comparison of two samples. docs/methods/against.md has the method."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scipy import special

from fairdraw.stats.data.comparison import Comparison
from fairdraw.stats.data.estimate import Distance
from fairdraw.stats.data.notes import Compared, Note
from fairdraw.stats.data.view import OUTCOMES, View
from fairdraw.stats.distance.headline import headline_view
from fairdraw.stats.learners.compression import LEAST_DRAWS
from fairdraw.stats.spaces import Space
from fairdraw.stats.two_sample.gap import Gap
from fairdraw.stats.two_sample.permutation import CERTAIN
from fairdraw.stats.two_sample.sample import USABILITY, Sample
from fairdraw.stats.two_sample.sides import Sides
from fairdraw.stats.two_sample.whole_values import WholeValues
from fairdraw.stats.views.dependence import MOST_CLASSES
from fairdraw.stats.views.listing import Views

LEAST_REPLIES = 2  # on each side
_MOST_UNSHARED = 0.5  # of the draws, at odds that only one side has, for "no difference"


def compare(
    space: Space, first: Sample, second: Sample, alpha: float, among: int = 1
) -> Comparison:
    """Test whether two samples come from one source, and measure how far apart they are.

    `among` is the number of comparisons that this is one of, and that share `alpha`.
    """
    return TwoSampleTest(Sides.of(space, first, second), alpha, among).comparison


@dataclass(frozen=True, eq=False)
class ComparedView:
    """Two samples in one view.

    Attributes:
        sides: The draws that the view sorts.
        is_permuted: Its test is by permutation. A view whose classes were chosen by looking at
            which side each draw is on can't have that, and gets a normal test of its gap.
    """

    view: View
    sides: Sides
    gap: Gap
    is_permuted: bool = True

    @classmethod
    def of(cls, view: View, sides: Sides) -> "ComparedView":
        return cls(view, sides, sides.gap(view))

    @cached_property
    def distance(self) -> Distance:
        return self.gap.estimate(self.view.over, self.view.comparisons)

    def pvalue(self, level: float) -> float:
        """The p-value before any correction, as fine as it need be to compare with `level`."""
        if self.is_permuted:
            return self.sides.blocks.pvalue(self.view, level)
        excess = self.gap.distance - self.gap.continuity_correction
        normal = float(special.ndtr(-excess / self.gap.standard_error))
        return max(normal, self.sides.blocks.least_pvalue)


@dataclass(frozen=True, eq=False)
class TwoSampleTest:
    """Two samples in every view. `compare` gives its result; a tolerance needs the views too."""

    sides: Sides
    alpha: float
    among: int = 1
    _pvalues: dict[ComparedView, float] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _listed(self) -> Views:
        return self.sides.space.views(self.sides.stream, self.sides.ordered)

    @cached_property
    def _whole_values(self) -> WholeValues:
        return WholeValues(self.sides)

    @property
    def _outcomes_are_whole_values(self) -> bool:
        return self._listed.uncoarsened_outcomes.over == OUTCOMES

    @cached_property
    def outcomes(self) -> ComparedView:
        return ComparedView.of(self._listed.outcomes, self.sides)

    @cached_property
    def _other_required(self) -> Sequence[ComparedView]:
        views = list(self._listed.others)
        if not self._outcomes_are_whole_values and self._whole_values.count > MOST_CLASSES:
            views.insert(0, self._whole_values.favourites())
        compared = [ComparedView.of(view, self.sides) for view in views]
        if any(sample.lost_share for sample in self.sides.samples):
            compared.append(self._usable_replies())
        return compared

    def _usable_replies(self) -> ComparedView:
        first, second = self.sides.samples
        sides = Sides.of(USABILITY, first.usability, second.usability)
        classes = USABILITY.categories(sides.stream.values)
        view = View("usable", "usable and unusable replies", classes, event="there was {}")
        return ComparedView.of(view, sides)

    @cached_property
    def required(self) -> Sequence[ComparedView]:
        """The views that must be within a tolerance, for a pass."""
        return [self.outcomes, *_comparable(self._other_required)]

    @property
    def left_out(self) -> Sequence[View]:
        """The views that a pass would need, but of whose groups the sides share none."""
        return [each.view for each in self._other_required if each not in self.required]

    @cached_property
    def views(self) -> Sequence[ComparedView]:
        """Every view that is tested. The finer ones count for a pass if the sides differ there."""
        finer = [ComparedView.of(view, self.sides) for view in self._listed.finer]
        return [*self.required, *_comparable(finer), *self._of_whole_values()]

    def _of_whole_values(self) -> Iterator[ComparedView]:
        if not self._outcomes_are_whole_values:
            yield ComparedView.of(self._whole_values.each_outcome(), self.sides)
        elif self._listed.uncoarsened_outcomes.classes.size <= MOST_CLASSES:
            return  # the view of the outcomes hides nothing
        for view, gap in self._whole_values.of_any_number():
            yield ComparedView(view, self.sides, gap, is_permuted=False)

    def correction(self, compared: ComparedView) -> int:
        """Bonferroni's factor. The outcomes get half of alpha, and the others share the rest."""
        others = len(self.views) - 1
        if compared is self.outcomes:
            return self.among * (2 if others else 1)
        return self.among * 2 * others * compared.view.comparisons

    def pvalue(self, compared: ComparedView) -> float:
        """One view's corrected p-value."""
        if compared not in self._pvalues:
            factor = self.correction(compared)
            self._pvalues[compared] = min(1.0, factor * compared.pvalue(self.alpha / factor))
        return self._pvalues[compared]

    @cached_property
    def differing(self) -> Sequence[ComparedView]:
        """The views in which the sides are found to differ."""
        return [compared for compared in self.views if self.pvalue(compared) <= self.alpha]

    def headline(self, exceeded: float | None = None) -> ComparedView:
        """The view that gives the distance, by the same rule as for a stated target."""
        # No lower bound is above its own estimate, which spares working most of them out.
        least = self.outcomes.gap.distance if exceeded is None else 0
        others = [compared for compared in self.views if compared.gap.distance > least]
        return headline_view(self.outcomes, others, lambda compared: compared.distance, exceeded)

    @cached_property
    def comparison(self) -> Comparison:
        if min(self.sides.replies) < LEAST_REPLIES:
            too_few = self._too_few_draws()
            why = Compared.CANT_TELL(why=too_few) if too_few else Compared.ONE_REPLY()
            return Comparison(why_unknown=why)
        clearest, headline = self._clearest_view(), self.headline()
        pvalue = self.pvalue(clearest)
        aspect = (headline if headline.distance.low else clearest).view.aspect
        if pvalue <= self.alpha:
            return Comparison(True, None, pvalue, headline.distance, aspect)
        obstacle = self._obstacle()
        if obstacle is None:
            return Comparison(False, None, pvalue, headline.distance, aspect)
        return Comparison(None, Compared.CANT_TELL(why=obstacle), pvalue, headline.distance, aspect)

    def _clearest_view(self) -> ComparedView:
        """The view with the least p-value, or the first whose difference is beyond all doubt."""
        for compared in self.views:
            if self.pvalue(compared) < min(CERTAIN * self.correction(compared), self.alpha):
                return compared
        return min(self.views, key=self.pvalue)

    def _obstacle(self) -> Note | None:
        """Why finding no difference would say too little, if it would."""
        doubt = self.doubt(most_unshared=_MOST_UNSHARED)
        level = self.alpha / self.correction(self.outcomes)
        if doubt is None and not self.sides.blocks.can_reach(self.outcomes.view, level):
            ours, theirs = self.sides.replies
            return Compared.TOO_FEW_REPLIES(ours=ours, theirs=theirs)
        return doubt

    def _too_few_draws(self) -> Note | None:
        ours, theirs = self.sides.draws
        if min(ours, theirs) >= LEAST_DRAWS:
            return None
        return Compared.TOO_FEW(least=LEAST_DRAWS, ours=ours, theirs=theirs)

    def doubt(self, most_unshared: float) -> Note | None:
        """Why these draws can't show that their sources are alike, however alike they look.

        Args:
            most_unshared: The share of the draws that may be at odds which only one side has.
        """
        too_few = self._too_few_draws()
        if too_few:
            return too_few
        if not all(sample.trusted for sample in self.sides.samples):
            return Compared.UNTRUSTED()
        if self.outcomes.gap.unshared > most_unshared:
            return Compared.OTHER_ODDS(share=self.outcomes.gap.unshared)
        return None


def _comparable(views: Iterable[ComparedView]) -> list[ComparedView]:
    """The views in which the two sides share a group."""
    return [compared for compared in views if compared.gap.weights.any()]
