"""Simulated sources whose true distance is known in each view, for distance.py.

Each makes one run, and says whether the interval held the truth in the view that was reported, and
whether that view was the outcomes'. A view whose truth is not given here counts as a miss.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from fairdraw.stats import Audit, Distribution, Integers, OpenEnded, Options, Quiz, Shuffle, audit
from fairdraw.stats.data.audit import ALPHA
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.spaces import Space
from fairdraw.stats.two_sample.comparing import TwoSampleTest
from fairdraw.stats.two_sample.sample import Sample
from fairdraw.stats.two_sample.sides import Sides

COIN, D20, PICKS, MILLION = Options(), Integers(1, 20), Integers(1, 355), Integers(1, 10**6)
ALL_ZERO: Mapping[str, float] = defaultdict(float)


def _held(view: str, distance, truths: Mapping[str, float]) -> tuple[bool, bool]:
    is_known = view in truths or truths is ALL_ZERO
    covered = is_known and distance.low - 1e-9 <= truths[view] <= distance.high + 1e-9
    return covered, view == "outcomes"


def held(result: Audit, truths: Mapping[str, float]) -> tuple[bool, bool]:
    view = next(name for name, found in result.by_view.items() if found == result.off_target)
    return _held(view, result.off_target, truths)


def held_between(
    space: Space, first: Sequence, second: Sequence, truths: Mapping[str, float]
) -> tuple[bool, bool]:
    samples = (Sample("", [Reading((draw,)) for draw in draws]) for draws in (first, second))
    headline = TwoSampleTest(Sides.of(space, *samples), ALPHA).headline()
    return _held(headline.view.name, headline.distance, truths)


def flips(rng, chances) -> list[str]:
    return np.where(rng.random(len(chances)) < chances, "yes", "no").tolist()


def chain(repeats: float, draws: int, rng) -> list[str]:
    switches = np.cumsum(rng.random(draws) > repeats) + rng.integers(2)
    return flips(rng, switches % 2)


def liking(favourite: int, share: float, draws: int, rng) -> list[int]:
    return np.where(rng.random(draws) < share, favourite, PICKS.sample(rng, draws)).tolist()


def fair(space: Space, draws: int, rng):
    return held(audit(space, space.sample(rng, draws)), ALL_ZERO)


def leaning(rng):
    truths = dict.fromkeys(("outcomes", "previous", "quarter", "earlier"), 0.2)
    return held(audit(COIN, flips(rng, np.full(300, 0.7))), truths)


def repeating(repeats: float, draws: int, rng):
    off = abs(repeats - 0.5) * (draws - 1) / draws  # the first draw has none to repeat
    truths = {"outcomes": 0, "quarter": 0, "previous": off, "earlier": off}
    return held(audit(COIN, chain(repeats, draws, rng)), truths)


def copying(rng):
    """It copies its last draw in 40% of calls. The views group by halves and by quarters."""
    draws = D20.sample(rng, 500)
    for place in np.flatnonzero(rng.random(499) < 0.4) + 1:
        draws[place] = draws[place - 1]
    truths = {"outcomes": 0, "previous": 0.2, "earlier": 0.3, "repeats": 0.4 * 19 / 20}
    return held(audit(D20, draws), truths)


def mostly_odd(rng):
    draws = np.array(MILLION.sample(rng, 300))
    draws -= (draws % 2 == 0) & (rng.random(300) < 0.6)
    return held(audit(MILLION, draws), {"outcomes": 0, "last_digit": 0.3})


def favourite(share: float, rng):
    """Once the favourite has come up, it adds its share of the values that are still new."""
    draws, seen, excesses = liking(237, share, 300, rng), set(), []
    for draw in draws:
        excesses.append(share * ((237 in seen) - len(seen) / 355))
        seen.add(draw)
    truths = {
        "outcomes": share * (1 - 36 / 355),
        "last_digit": share * (1 - 35 / 355),
        "ranges": share * (1 - 7 / 355),
        "seen_before": abs(np.mean(excesses)),
    }
    return held(audit(PICKS, draws), truths)


def personas(rng):
    who = rng.integers(10, size=1000)
    draws = flips(rng, np.where(who % 2, 0.3, 0.7))
    result = audit(COIN, draws, contexts={"persona": ["abcdefghij"[i] for i in who]})
    return held(result, {"outcomes": 0, "context.persona": 0.2})


def long_keys(rng):
    keys = rng.integers(4, size=300)
    longest = np.where(rng.random(300) < 0.84, keys, (keys + rng.integers(1, 4, 300)) % 4)
    letters = np.array(list("ABCD"))
    result = audit(Quiz(), letters[keys], contexts={"longest": letters[longest]})
    return held(result, {"outcomes": 0, "context.longest": 0.84 - 0.25})


def survey(scale: float, rng):
    """Twenty groups with their own odds, which are missed in turn too high and too low."""
    asked, errors = np.linspace(0.26, 0.49, 20), np.resize([0.228, -0.228, -0.028, 0.028], 20)
    groups = rng.permutation(np.resize(np.arange(20), 1000))
    draws = flips(rng, (asked + scale * errors)[groups])
    contexts = {"p": asked[groups]}
    result = audit(lambda call: {"yes": call["p"], "no": 1 - call["p"]}, draws, contexts=contexts)
    return held(result, {"outcomes": scale * 0.128} if scale else ALL_ZERO)


def fair_pair(space: Space, draws: int, rng):
    return held_between(space, space.sample(rng, draws), space.sample(rng, draws), ALL_ZERO)


def leaning_pair(rng):
    truths = dict.fromkeys(("outcomes", "previous", "quarter", "earlier"), 0.2)
    return held_between(COIN, flips(rng, np.full(300, 0.7)), COIN.sample(rng, 300), truths)


def alternating_pair(rng):
    truths = {"outcomes": 0, "previous": 0.35, "earlier": 0.35}
    return held_between(COIN, chain(0.15, 400, rng), COIN.sample(rng, 400), truths)


def other_favourites(share: float, rng):
    """Any view that keeps the two favourites apart has their share as its distance."""
    views = ("outcomes", "favourites", "each_outcome", "last_digit", "commoner_values")
    sides = (liking(value, share, 200, rng) for value in (237, 247))
    truths = dict.fromkeys(views, share) | {"last_digit": 0}
    return held_between(PICKS, *sides, truths)


def other_names(rng):
    """Each side draws 400 times from 500 names of its own."""
    sides = ([f"{side}{n}" for n in rng.integers(500, size=400)] for side in ("old", "new"))
    truths = {"commoner_values": 1 - 0.998**200, "known_values": 1 - 0.998**380}
    return held_between(OpenEnded(), *sides, truths)


KNOWN_DISTANCES = {
    "a fair coin, 100 draws": partial(fair, COIN, 100),
    "a fair coin, 700 draws": partial(fair, COIN, 700),
    "a fair d20": partial(fair, D20, 200),
    "fair integers to a million": partial(fair, MILLION, 200),
    "a fair normal": partial(fair, Distribution("norm"), 200),
    "fair shuffles": partial(fair, Shuffle(list("abcde")), 200),
    "survey groups that are fair": partial(survey, 0),
    "a coin at 70%": leaning,
    "a coin that repeats 85% of the time": partial(repeating, 0.85, 300),
    "a coin that repeats 60% of the time, 200 draws": partial(repeating, 0.6, 200),
    "a coin that repeats 60% of the time, 1,000 draws": partial(repeating, 0.6, 1000),
    "a d20 that copies its last draw": copying,
    "integers that are odd 80% of the time": mostly_odd,
    "1 to 355, with a favourite 30% of the time": partial(favourite, 0.3),
    "1 to 355, with a favourite 95% of the time": partial(favourite, 0.95),
    "ten personas at 30% or 70%": personas,
    "a quiz whose key is the longest in 84%": long_keys,
    "survey groups that are 12.8% off": partial(survey, 1),
    "two fair coins": partial(fair_pair, COIN, 300),
    "two fair sources of 1 to 355": partial(fair_pair, PICKS, 300),
    "two fair sources of 11 draws": partial(fair_pair, D20, 11),
    "two coins, at 70% and 50%": leaning_pair,
    "two coins, of which one alternates 85% of the time": alternating_pair,
    "two sources that say 237 or 247 in 98%": partial(other_favourites, 0.98),
    "two sources that say 237 or 247 in 30%": partial(other_favourites, 0.3),
    "two sources with 500 names each, none shared": other_names,
}
