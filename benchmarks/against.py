"""Measure the errors of a comparison with a sample.

    python benchmarks/against.py [--runs 1000] [--only spaces|hidden]

The tolerance is 0.1. Both sides have the size that fairdraw recommends for a sample of that source.
This calls the comparison alone, without the audit against the stated target, which is quicker.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from distance import Row, main
from views import PERSONAS, TOLERANCE, flips, sticky

from fairdraw.stats import Audit, Distribution, Integers, OpenEnded, Options
from fairdraw.stats.data.audit import ALPHA, Rules
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.tally import Tally
from fairdraw.stats.power import Design
from fairdraw.stats.sizing import Goal, size_run
from fairdraw.stats.spaces import Space
from fairdraw.stats.spaces.open_ended import made_up_word
from fairdraw.stats.two_sample.against import compared
from fairdraw.stats.two_sample.sample import Sample

Sampler = Callable[[np.random.Generator, int], list[Reading]]


def weighted(outcomes, chances, rng: np.random.Generator, count: int) -> list[Reading]:
    readings = [Reading((outcome,)) for outcome in outcomes]
    return [readings[i] for i in rng.choice(len(readings), count, p=chances).tolist()]


def moved(chances: np.ndarray, source: slice, to: slice) -> np.ndarray:
    """The chances with the tolerance's share moved from some outcomes to others."""
    new = chances.copy()
    new[source] *= 1 - TOLERANCE / chances[source].sum()
    new[to] *= 1 + TOLERANCE / chances[to].sum()
    return new


def reals(low_share: float, rng: np.random.Generator, count: int) -> list[Reading]:
    """Numbers that crowd towards 0 within each half of the range."""
    values = (rng.random(count) ** 2 + (rng.random(count) > low_share)) / 2
    return [Reading((value,)) for value in values.round(6).tolist()]


@dataclass(frozen=True, eq=False)
class Case:
    space: Space
    old: Sampler
    new: Sampler

    def audit(self, new: Sampler, size: int, rng: np.random.Generator) -> Audit:
        readings, sample = new(rng, size), Sample("the sample", self.old(rng, size))
        return compared(Audit(Tally.of(readings), ALPHA), self.space, readings, sample, TOLERANCE)


def listed(space: Space, outcomes, chances: np.ndarray, source: slice, to: slice) -> Case:
    old, new = (partial(weighted, outcomes, p) for p in (chances, moved(chances, source, to)))
    return Case(space, old, new)


def liking(favourites: dict[int, float]) -> np.ndarray:
    chances = np.full(100, (1 - sum(favourites.values())) / 100)
    chances[[value - 1 for value in favourites]] += list(favourites.values())
    return chances


def coin(sampler, rng: np.random.Generator, count: int) -> list[Reading]:
    return [Reading((draw,)) for draw in sampler(rng, count)]


def by_persona(lean: float, rng: np.random.Generator, count: int) -> list[Reading]:
    turns = rng.integers(20, size=count)
    pairs = zip(flips(rng, 0.5 + lean * (turns % 2 * 2 - 1)), turns.tolist(), strict=True)
    return [Reading((draw,), context={"persona": PERSONAS[i]}) for draw, i in pairs]


TRADES, HUNDRED, WORDS = Options(("buy", "sell", "hold")), range(1, 101), range(50)
ZIPF = 1 / np.arange(1, 51) / (1 / np.arange(1, 51)).sum()
ANSWERS = [made_up_word(number) for number in WORDS]
ODD = np.tile([0.013, 0.007], 50)
SPACES = {
    "3 options": listed(TRADES, TRADES.options, np.array([0.5, 0.3, 0.2]), slice(1), slice(1, 2)),
    "integers 1 to 100": listed(
        Integers(1, 100), HUNDRED, liking({37: 0.15, 73: 0.15}), slice(50), slice(50, None)
    ),
    "reals": Case(Distribution(), partial(reals, 0.55), partial(reals, 0.45)),
    "50 free answers": listed(OpenEnded(), ANSWERS, ZIPF, slice(1), slice(1, 2)),
}
FAIR = partial(coin, Options().sample)
HIDDEN = {
    "a coin that now repeats 40% of the time": Case(
        Options(), FAIR, partial(coin, partial(sticky, repeats=0.4))
    ),
    "20 personas that now lean to 40% or 60%": Case(
        Options(), partial(by_persona, 0), partial(by_persona, 0.1)
    ),
    "integers that are now odd 65% of the time": Case(
        Integers(1, 100), partial(weighted, HUNDRED, liking({})), partial(weighted, HUNDRED, ODD)
    ),
    "15% of free answers moved among the rare ones": Case(
        OpenEnded(),
        partial(weighted, ANSWERS, ZIPF),
        partial(
            weighted,
            ANSWERS,
            moved(
                moved(ZIPF, slice(12, 30), slice(30, None)) / 2 + ZIPF / 2,
                slice(12, 30),
                slice(30, None),
            ),
        ),
    ),
}


@cache
def size(name: str) -> int:
    case = (SPACES | HIDDEN)[name]
    sample = Sample("", case.old(np.random.default_rng(0), 20_000))
    goal = Goal(Rules(ALPHA, TOLERANCE), samples={None: sample})
    return size_run(Design(case.space), goal).draws


def unchanged(name: str, rng: np.random.Generator) -> tuple[bool, bool, bool]:
    case = (SPACES | HIDDEN)[name]
    found = case.audit(case.old, size(name), rng)
    covered = found.change.distance.low == 0
    return found.change.changed, found.tolerance_verdict == "within", covered


def changed(name: str, rng: np.random.Generator) -> tuple[bool, bool, bool]:
    case = (SPACES | HIDDEN)[name]
    found = case.audit(case.new, size(name), rng)
    outcomes = found.by_view["against.outcomes"]
    covered = outcomes.low <= TOLERANCE <= outcomes.high
    return found.change.changed, found.tolerance_verdict == "within", covered


def spaces() -> Iterator[Row]:
    for name in SPACES:
        same = {"changed": (0, 0.02), "within": (0.9, 1), "covered": (0.94, 1)}
        yield Row(f"{name}, {size(name)} a side, unchanged", partial(unchanged, name), columns=same)
        limits = {"changed": (0, 1), "within": (0, 0.02), "covered": (0.94, 1)}
        yield Row(f"{name}, at the tolerance", partial(changed, name), columns=limits)


def hidden() -> Iterator[Row]:
    for name in HIDDEN:
        limits = {"changed": (0, 1), "within": (0, 0.02)}
        yield Row(f"{name}, {size(name)} a side", partial(changed, name), part=0.3, columns=limits)


if __name__ == "__main__":
    sys.exit(main({"spaces": spaces, "hidden": hidden}, __doc__))
