"""Whether two sources that were asked the same thing behave alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairdraw.stats.data.estimate import Distance
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Categories
from fairdraw.stats.spaces import PerCall, Space, TargetedSpace, places
from fairdraw.stats.spaces.base import OUTCOMES
from fairdraw.stats.two_sample.sides import LEFT_OUT, Sides


@dataclass(frozen=True)
class Difference:
    """A corrected p-value, and the aspect in which two sources differ most clearly.

    Attributes:
        least: The smallest p-value that this many replies could have given.
        distance: The share of one's draws that would have to change to match the other's shares.
    """

    pvalue: float
    aspect: str
    least: float
    distance: Distance


def compare(
    space: Space, first: Sequence[Reading], second: Sequence[Reading], among: int = 1
) -> Difference | None:
    """Test two sources' frequencies, and their repeats within replies.

    None if either has under two usable replies. The p-value is not corrected for the number of
    pairs that this one is `among`, and is only as fine as it need be after that correction.
    """
    sides = Sides.of(space, first, second)
    if sides.replies.min() < 2:
        return None
    stream = sides.stream
    summary = (space.summary if isinstance(space, TargetedSpace) else space.categories)(
        stream.values
    )
    if isinstance(space, PerCall):
        bands = places.like_odds(stream.values).codes  # like is compared with like
        classes = summary = Categories(
            summary.codes, summary.probabilities, summary.labels, bands=bands
        )
    else:
        classes = space.categories(stream.values).merged(16)
    aspects = {"frequencies": classes}
    if stream.many_per_reply:
        same = (classes.codes == np.roll(classes.codes, 1)).astype(np.int64)
        followers = np.where(stream.depth > 0, 0, LEFT_OUT)
        aspects["repeats"] = Categories(same, np.full(2, 0.5), ("", ""), bands=followers)
    pvalues = {name: sides.pvalue(counted, True, among) for name, counted in aspects.items()}
    aspect = min(pvalues, key=pvalues.__getitem__)
    pvalue = min(1.0, pvalues[aspect] * len(pvalues))
    least = 0 if sides.has_far_tail else sides.least_pvalue * len(pvalues)
    return Difference(pvalue, aspect, least, sides.gap(summary).size(OUTCOMES))
