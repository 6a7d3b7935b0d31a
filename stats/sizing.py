"""What a number of draws can show, worked out before any is made."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import optimize, special

from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.fields import rules_by_part
from fairdraw.stats.numerics import tails
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.numerics.seeding import seeded
from fairdraw.stats.sequential import bets
from fairdraw.stats.spaces import Space, TargetedSpace
from fairdraw.stats.views.dependence import MOST_CLASSES, MOST_FIELD_VALUES, QUARTERS

SHARES_PART = 0.5  # the part of alpha that the tests of shares get
PASS_RATE = 0.95
EARLY_STOP_COST = 1.5  # times the fixed size, for about the same chance of a pass
EARLY_STOP_ROOM = 4  # times the fixed size; most runs stop well short of that
USUAL_DRAWS = 100
MOST_EXTENSION = 3  # times the size, to make up for lost replies
_WORTH_EXTENDING = 1.05
_SPARE = 2  # times the fewest draws that allow a verdict, since some replies are lost
_POWER = 0.9
LISTS_COST = 1.6  # times the draws, where replies hold many and their spread must be estimated
_MOVING_COST = 2  # times the long replies, since bets on moving targets are half as bold
EXAMPLES = 1000  # targets are enough to size a run by
_RUNS = 40_000


@lru_cache(maxsize=64)
def _classes(space: TargetedSpace, targets: tuple[Any, ...] = ()) -> Categories:
    return space.summary(space.example_values(targets))


def _target(space: TargetedSpace) -> Array:
    return _classes(space).probabilities


@lru_cache(maxsize=64)
def _noise(target: tuple[float, ...], groups: int = 1, columns: int = 1) -> Array:
    """A fair source's estimated distance in many runs, times the root of the draws.

    It is for a view with this many equal groups, or for the worst of this many columns.
    """
    rng, shares = seeded(f"sizes {groups} {columns}"), np.array(target)
    if columns > 1:
        return np.quantile(_noise(target), rng.random(_RUNS) ** (1 / columns), method="lower")
    if groups > 1:
        return np.asarray(sum(rng.permutation(_noise(target)) for _ in range(groups)) / groups**0.5)
    noise = rng.standard_normal((_RUNS, len(shares))) * np.sqrt(shares)
    return np.asarray(np.abs(noise - noise.sum(axis=1, keepdims=True) * shares).sum(axis=1) / 2)


def _noise_of_moving(view: View) -> Array:
    """`_noise` for a view whose chances differ by draw."""
    shares = view.expected / len(view.codes)
    if view.groups is None or view.group_codes.shape[1] > 1:
        return _noise(tuple(shares[shares > 0]))
    # Each group has one target. There may be a thousand bins, so there are fewer runs.
    table = shares.reshape(-1, view.classes.size)
    noise = seeded("targets").standard_normal((_RUNS // 10, *table.shape)) * np.sqrt(table)
    noise -= noise.sum(axis=2, keepdims=True) * table / table.sum(axis=1, keepdims=True)
    return np.resize(np.abs(noise).sum(axis=(1, 2)) / 2, _RUNS)


@lru_cache(maxsize=256)
def _worst_noise(
    space: TargetedSpace, groups: tuple[int, ...], targets: tuple[Any, ...], chance: float
) -> float:
    """The noise that none of a fair source's views exceeds, with this `chance`."""
    example = space.example_values(targets)
    classes = space.summary(example)
    whole, halves, few = (
        tuple(classes.merged(most).probabilities) for most in (classes.size, 2, MOST_CLASSES)
    )
    split = 2 if len(example) and np.ptp(classes.each, axis=0).any() else 1  # as in `View.of`
    noises = [_noise(whole), _noise(halves, 2 * split), _noise(halves, QUARTERS * split)]
    extra = space.extra_views(Stream.of_values(example))
    if len(example):
        noises += [_noise_of_moving(view) for view in (space.outcomes(example), *extra)]
    else:
        noises += [_noise(tuple(view.chances), 1, len(view.parts) or 1) for view in extra]
    noises += [_noise(few, count * split) for count in groups]
    rng = seeded("views")
    return float(np.quantile(np.max([rng.permutation(each) for each in noises], axis=0), chance))


def draws_to_show(
    space: TargetedSpace, rules: Rules, per_reply: int = 1, rate: float = PASS_RATE, lost: float = 0
) -> int:
    """About how many draws to ask for, so that fair cells all pass in this `rate` of runs.

    `lost` is the share of them that will be unusable, which must be under the tolerance.
    """
    assert rules.tolerance is not None
    tolerance, target = rules.tolerance, _classes(space, rules.targets).probabilities
    # The widest bound is that of the set whose limit is nearest to a half.
    limits = np.cumsum(np.sort(target))[:-1] + tolerance
    limit = min(0.5, np.minimum(limits, 1 - limits + 2 * tolerance).max(initial=tolerance))
    limit = 0.5 if space.varies_by_call else limit
    noise = _worst_noise(space, rules.groups, rules.targets, rate ** (1 / rules.cells))
    margin = noise - float(special.ndtri(rules.alpha)) * math.sqrt(limit * (1 - limit))
    room = tolerance - lost * min(1, max(0.6, 1 - limit + tolerance))
    draws = ((margin / room) ** 2 + 2 / room) / (1 - lost) * (LISTS_COST if per_reply > 1 else 1)
    if (size := per_reply * rules.pack) > 1:
        draws = max(draws, size * replies_to_show(space, rules, per_reply, rate, lost))
    return math.ceil(float(draws))


def replies_to_show(
    space: TargetedSpace, rules: Rules, per_reply: int, rate: float = PASS_RATE, lost: float = 0
) -> int:
    """How many long replies, or packs, a fair source needs to win every set's bet."""
    assert rules.tolerance is not None
    target = _classes(space, rules.targets).merged(MOST_CLASSES).probabilities
    luck = 2 * np.quantile(_noise(tuple(target)), rate ** (1 / rules.cells))  # in deviations
    size, goal = min(per_reply * rules.pack, 1000), -np.log(rules.alpha * bets.WEIGHTS)
    as_whole = lost if rules.pack == 1 else 0  # the chance that all of one's draws are lost
    needed = [1.0]
    for mass in np.cumsum(np.sort(target))[:-1]:
        if mass + rules.tolerance < 1:
            chances = tails.binomial_pmf(size, mass + (lost - as_whole) * (1 - mass)) * (
                1 - as_whole
            )
            chances[-1] += as_whole
            returns = bets.log_returns(np.arange(size + 1) / size, mass + rules.tolerance)
            mean = np.maximum(chances @ returns, 1e-9)
            spread = luck * np.sqrt(chances @ (returns - mean) ** 2)
            needed.append(
                (((spread + np.sqrt(spread**2 + 4 * mean * goal)) / (2 * mean)) ** 2).min()
            )
    return math.ceil(max(needed) * (_MOVING_COST if space.varies_by_call else 1))


def draws_needed(
    space: Space, rules: Rules, per_reply: int = 1, rate: float = PASS_RATE, lost: float = 0
) -> int:
    """`draws_to_show` for the part of the space that needs the most; 0 with no tolerance."""
    sizes = [0]
    for name, own in rules_by_part(space, rules).items():
        if own.tolerance:
            part = space.targeted_parts[name]
            beside = [_groups_of(other) for key, other in space.parts.items() if key != name]
            own = replace(own, groups=(*own.groups, *beside), cells=own.cells * len(space.parts))
            sizes.append(draws_to_show(part, own, per_reply, rate, lost))
    return max(sizes)


def _groups_of(field: Space) -> int:
    """How many groups one field of a record sorts the others into."""
    if not isinstance(field, TargetedSpace):
        return MOST_FIELD_VALUES
    return count if (count := len(_target(field))) <= MOST_FIELD_VALUES else QUARTERS


def default_draws(
    space: Space, rules: Rules, per_reply: int = 1, usual: int = USUAL_DRAWS, lost: float = 0
) -> int:
    """The draws to make if the user names no number: what the tolerance needs, or else `usual`.

    A run is extended for the share of its draws that was `lost`, unless that is too many for any
    size to make up for. Looking at that count alone doesn't make a wrong pass likelier.
    """
    if needed := draws_needed(space, rules, per_reply):
        if 0 < lost < (rules.tolerance or 0):
            more = draws_needed(space, rules, per_reply, lost=lost)
            needed = (
                min(more, MOST_EXTENSION * needed) if more > _WORTH_EXTENDING * needed else needed
            )
        room = EARLY_STOP_ROOM if rules.early_stop else 1
        usual = max(needed * room, rules.least_replies * per_reply)
    return max(usual, _SPARE * space.least_draws)


def tolerance_shown(space: TargetedSpace, draws: int, rules: Rules, per_reply: int = 1) -> float:
    """The least tolerance that `draws_to_show` allows at this size; 1 if there is none."""

    def spare(tolerance: float) -> float:
        return draws + 0.5 - draws_to_show(space, replace(rules, tolerance=tolerance), per_reply)

    return 1.0 if spare(0.999) < 0 else float(optimize.bisect(spare, 1e-9, 0.999, rtol=1e-3))


def anytime_cost(draws: int) -> float:
    """About the factor that the anytime-valid test pays, in its p-value, for learning a bias."""
    return 25 * math.sqrt(draws)


def least_pvalue(space: Space, draws: int, early_stop: bool) -> float:
    """About the overall p-value of a source that always gives the likeliest outcome."""
    if not isinstance(space, TargetedSpace) or space.certain:
        return 0.0
    target = _target(space)
    factor = anytime_cost(draws) if early_stop else _comparisons(target) / SHARES_PART
    return float(factor * target.max() ** draws)


def _comparisons(target: Array) -> int:
    """Both tails of each outcome, sharing with Pearson's test; or of one, if there are two."""
    return 2 if len(target) == 2 else 4 * len(target)


def bias_detected(space: TargetedSpace, draws: int, alpha: float, early_stop: bool) -> float:
    """The least excess of any one outcome that the test of shares finds nine times in ten."""
    target = _target(space)
    level = alpha / anytime_cost(draws) if early_stop else alpha * SHARES_PART
    return float((detectable_share(target, draws, level / _comparisons(target)) - target).max())


def detectable_share(chances: Array, draws: int, tail: float) -> Array:
    """For each fair chance, the least true one that a test at `tail` catches nine times in ten."""
    critical = tails.upper_limit(tail, np.full(len(chances), draws), chances) + 1
    share = special.betaincinv(critical, np.maximum(draws - critical + 1, 1), _POWER)
    return np.where(critical > draws, 1, share)


def draws_beside(
    views: Sequence[tuple[Array, Array]], rules: Rules, rate: float = PASS_RATE
) -> float:
    """The size N at which two samples of one source pass in this `rate` of runs.

    Samples of n and m draws are worth N if 1/n + 1/m = 1/N. Each view is given as its groups'
    weights, and each group's shares.
    """
    assert rules.tolerance is not None
    rng = seeded("sides")
    noises = [
        sum(
            rng.permutation(_noise(tuple(own.tolist()))) * weight**0.5
            for weight, own in zip(weights, shares, strict=True)
            if weight
        )
        for weights, shares in views
    ]
    noise = float(np.quantile(np.max(noises, axis=0), rate ** (1 / rules.cells)))
    margin = noise - float(special.ndtri(rules.alpha)) / 2
    return (margin / rules.tolerance) ** 2 + 2 / rules.tolerance
