"""A model's own probability for each outcome, read from its logprobs instead of sampled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fairdraw.stats.data.notes import Kind, Note
from fairdraw.stats.data.reading import Draw, Reading
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.spaces import Space

TEMPERATURES = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0)
_WORD_START = " \t\u0120\u2581"  # a space, and the marks that tokenizers write for one


class _Found(Kind):
    READOUT = (
        "Probability read-out, not a sample: {chances:chances}, which is {distance:share 1e-3} "
        "from the target in total variation; {rest}"
    )
    FIRST_TOKEN = "{lost:share 1e-3} of the first token's probability begins no option"
    WHOLE_REPLIES = (
        "{lost:share 1e-3} of the probability gives no draw, and {unexplored:share 1e-3} is "
        "unexplored"
    )
    RANGE = (
        "{rest}, which could put the distance anywhere from {low:share 1e-3} to {high:share 1e-3}"
    )


@dataclass(frozen=True)
class Readout:
    """Probabilities from the first token, or from whole replies.

    Attributes:
        probabilities: Each outcome's share of the probability that the outcomes cover.
        uncovered: The probability, as it was reported, that is not known to give an outcome.
        distance: The total variation distance of `probabilities` from the target.
        curve: `probabilities` at each temperature, if first tokens were reported before it.
        unexplored: For whole replies, the part of `uncovered` that was not followed to its end.
        distance_low: The least distance that the unexplored replies could bring about. After a
            first token, all that is `uncovered` is unexplored; if it was scaled, that is unknown.
        distance_high: The greatest.
    """

    probabilities: Mapping[str, float]
    uncovered: float
    distance: float
    curve: Mapping[float, Mapping[str, float]] | None
    unexplored: float | None = None
    distance_low: float | None = None
    distance_high: float | None = None
    distance_over: str = "the outcomes"

    @property
    def finding(self) -> Note:
        kind = _Found.FIRST_TOKEN if self.unexplored is None else _Found.WHOLE_REPLIES
        rest = kind(
            unexplored=self.unexplored, lost=max(0, self.uncovered - (self.unexplored or 0))
        )
        if self.distance_low is not None:
            rest = _Found.RANGE(rest=rest, low=self.distance_low, high=self.distance_high)
        return _Found.READOUT(chances=self.probabilities, distance=self.distance, rest=rest)


@dataclass(frozen=True)
class Probe:
    """What a model reported about its own probabilities for one prompt. Nothing in it was drawn.

    Attributes:
        call: A reading with no items, for the model's version and the call's cost.
        first_tokens: The likeliest first tokens, with their logprobs.
        replies: In their place, the likeliest whole replies: each one's outcome, if it has one,
            and its probability.
    """

    call: Reading
    first_tokens: Sequence[tuple[str, float]] = ()
    replies: Sequence[tuple[Draw | None, float]] = ()


def _distance(masses: Array, total: float, target: Array) -> float:
    """The excess over the target, which is the distance if the masses add up to `total`."""
    return round(float(np.maximum(masses / total - target, 0).sum()), 9)


def distance_bounds(masses: Array, unexplored: float, target: Array) -> tuple[float, float]:
    """The least and greatest distance, once any of `unexplored` has joined the outcomes' masses.

    It is least if all of it goes to outcomes under their target, and greatest if all goes to one.
    """
    total = float(masses.sum()) + unexplored
    low = _distance(masses, total, target)
    excess = masses / total - target
    gain = np.maximum(excess + unexplored / total, 0) - np.maximum(excess, 0)
    return low, round(low + float(gain.max()), 9)


def read_replies(space: Space, replies: Sequence[tuple[Draw | None, float]]) -> Readout | None:
    """Add up the probabilities of distinct whole replies by outcome. None if none has one."""
    draws = [draw for draw, _ in replies if draw is not None]
    if not draws:
        return None
    chances = np.array([chance for draw, chance in replies if draw is not None])
    covered = float(chances.sum())
    unexplored = max(0.0, round(1 - sum(chance for _, chance in replies), 9))

    probabilities = dict.fromkeys(map(str, space.listed_outcomes or sorted(draws)), 0.0)
    for draw, chance in zip(draws, chances.tolist(), strict=True):
        probabilities[str(draw)] += chance / covered
    classes = space.summary(space.encode(draws))
    masses = np.bincount(classes.codes, chances, minlength=classes.size)
    low, high = distance_bounds(masses, unexplored, classes.probabilities)
    return Readout(
        probabilities,
        uncovered=max(0.0, round(1 - covered, 9)),
        distance=_distance(masses, covered, classes.probabilities),
        curve=None,
        unexplored=unexplored,
        distance_low=low,
        distance_high=high,
        distance_over=space.summary_name,
    )


def check_first_tokens(space: Space) -> None:
    """Raise ValueError for options that a first token can't tell apart in any tokenizer."""
    for a, b in combinations(space.option_shares, 2):
        first, second = a.casefold().split()[0], b.casefold().split()[0]
        if first.startswith(second) or second.startswith(first):
            raise ValueError(_shared(a, b))


def _shared(a: str, b: str) -> str:
    return (
        f"the options {a!r} and {b!r} share a first token, so logprobs can't tell them apart; "
        "rename one, or use protocol=one_shot or a local/ model"
    )


def _beginning_options(
    options: Sequence[str], tokens: Sequence[tuple[str, float]]
) -> tuple[list[int], list[float]]:
    """For each token that begins an option, that option's place and the token's logprob."""
    owners, logprobs = [], []
    for token, logprob in tokens:
        start = token.lstrip(_WORD_START).rstrip().casefold()
        begun = [o for o in options if start and o.casefold().startswith(start)]
        if len(begun) > 1 and logprob > np.log(0.01):
            raise ValueError(_shared(*begun[:2]))
        if len(begun) == 1 and len(start) >= min(2, len(begun[0].split()[0])) and logprob > -np.inf:
            owners.append(options.index(begun[0]))
            logprobs.append(logprob)
    return owners, logprobs


def option_chances(space: Space, tokens: Sequence[tuple[str, float]]) -> list[float]:
    """The probability that the first token begins each option. Other tokens have the rest."""
    options = list(map(str, space.listed_outcomes))
    owners, logprobs = _beginning_options(options, tokens)
    masses = np.bincount(np.array(owners, int), np.exp(logprobs), minlength=len(options))
    return list((masses / max(1, masses.sum())).round(6).tolist())


def read_out(
    space: Space,
    tokens: Sequence[tuple[str, float]],
    before_temperature: bool,
    temperature: float | None = None,
) -> Readout | None:
    """Add up the spellings of each option among the likeliest first `tokens`, with logprobs.

    A token counts if it is an option, or at least its first two characters. None if no token does.
    Logprobs from `before_temperature` are scaled to `temperature`, if there is one.

    Raises:
        ValueError: If a token with a probability over 1% begins two options.
    """
    options, targets = list(space.option_shares), np.array([*space.option_shares.values()])
    owners, logprobs = _beginning_options(options, tokens)
    if not owners:
        return None

    def shares(temperature: float) -> dict[str, float]:
        behind = np.array(logprobs) - max(logprobs)
        weights = np.exp(behind / temperature) if temperature else behind == 0
        totals = np.bincount(owners, weights, minlength=len(options))
        return dict(zip(options, (totals / totals.sum()).tolist(), strict=True))

    scale = temperature if before_temperature and temperature is not None else 1.0
    probabilities = shares(scale)
    uncovered = max(0.0, round(1 - float(np.exp(logprobs).sum()), 9))
    masses = np.bincount(owners, np.exp(logprobs), minlength=len(options))
    low, high = distance_bounds(masses, uncovered, targets) if scale == 1 else (None, None)
    return Readout(
        probabilities,
        uncovered=uncovered,
        distance=_distance(np.array(list(probabilities.values())), 1, targets),
        curve={t: shares(t) for t in TEMPERATURES} if before_temperature else None,
        distance_low=low,
        distance_high=high,
    )
