"""The rule that picks one distance from those of all the views, for a cell and for a pair."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from fairdraw.stats.data.estimate import Distance

_View = TypeVar("_View")


def headline_view(
    outcomes: _View,
    others: Iterable[_View],
    distance_in: Callable[[_View], Distance],
    exceeded: float | None = None,
) -> _View:
    """The view that gives the distance: that of the outcomes, unless another shows more.

    Another view does if its lower bound is above the outcomes' estimate, which a fair source's
    seldom is. The one with the greatest lower bound is then taken.

    Args:
        exceeded: The tolerance, if the draws are beyond it. Where the interval of the outcomes is
            too wide to show that, the view with the greatest lower bound is taken too.
    """
    furthest = max([outcomes, *others], key=lambda view: distance_in(view).low)
    of_outcomes = distance_in(outcomes)
    if distance_in(furthest).low > of_outcomes.value:
        return furthest
    if exceeded is not None and of_outcomes.low <= exceeded:
        return furthest
    return outcomes
