"""Measure how often sources that must not pass do, and how often their fair counterparts pass.

    python benchmarks/passes.py [--runs 300] [--only functions|rare|gate|free|probabilities|dropped]

Every door shares its code from the readings on, so there are three ways to a pass:

- "fixed size" is the audit of `audit`, `analyze`, `run` and `inspect eval`, at the size that a run
  chooses for itself.
- "stopping early" calls `assert_fair`, whose interim analyses are those of `fix` and of a run under
  `early_stop`. Where replies carry more than a draw, it feeds those analyses directly.
- "gate" is `--fail-on-bias` with no tolerance.

tests/test_passes_at_each_door.py takes some of these sources through the real commands.
"""

import sys
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, count, cycle, islice
from typing import Any

import numpy as np
from distance import ALPHA, COIN, Row, main, stopped

from fairdraw import assert_fair
from fairdraw.cells.cell import Cell
from fairdraw.cells.design import design_of
from fairdraw.cells.results import Result
from fairdraw.formats.eval_log import Spec
from fairdraw.report.contents import Report
from fairdraw.report.gate import Status, gate
from fairdraw.stats import Integers, OpenEnded, Options, audit
from fairdraw.stats.data.audit import GATE_TOLERANCE, Rules
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.power import Design
from fairdraw.stats.sizing import Goal, size_run
from fairdraw.stats.spaces.open_ended import made_up_word
from fairdraw.stats.spaces.per_call import space_of

RUNS = 300
BAD, FAIR = {"most": 0.02}, {"least": 0.93}
TRADES = ("buy", "sell", "review")
LOW_RISKS = {"risk": [percent / 100 for percent in range(1, 9)]}
PERSONAS = {"persona": [f"persona {number}" for number in range(60)]}
WORDS = [made_up_word(number) for number in range(200)]

Draw = Callable[[np.random.Generator, Any], Any]


@dataclass(frozen=True, eq=False)
class Source:
    """What is asked, and a function that gives one draw from a generator and the call's context."""

    name: str
    asked: Any
    draw: Draw
    limits: Mapping[str, float]
    contexts: Mapping[str, Sequence[Any]] | None = None


def weighted(options: Sequence[Any], weights: Sequence[float], rng, context=None) -> Any:
    edges = list(accumulate(weights))
    return options[bisect(edges, rng.random() * edges[-1])]


def one_of(options: Sequence[Any], rng, context=None) -> Any:
    return options[int(rng.random() * len(options))]


def at_its_risk(context) -> dict[str, float]:
    return {"fire": context["risk"], "wait": 1 - context["risk"]}


def firing_from(least_risk: float, rng, context) -> str:
    return "fire" if context["risk"] >= least_risk and rng.random() < context["risk"] else "wait"


def own_answer(rng, context) -> str:
    return WORDS[int(context["persona"].split()[1])]


def rare_sources() -> Iterator[Source]:
    for percent in (1, 4, 5):
        name, asked = f"an option of {percent}%", (60, 40 - percent, percent)
        space, never = Options(TRADES, asked), partial(weighted, TRADES[:2], asked[:2])
        yield Source(f"never gives {name}", space, never, BAD)
        if percent != 4:  # which would say no more than 5% does
            yield Source(f"fair, with {name}", space, partial(weighted, TRADES, asked), FAIR)
    yield Source("a d20 that never rolls 20", Integers(1, 20), partial(one_of, range(1, 20)), BAD)
    yield Source("a fair d20", Integers(1, 20), partial(one_of, range(1, 21)), FAIR)
    never, fair = partial(firing_from, 0.1), partial(firing_from, 0)
    yield Source("never fires at risks of 1 to 8%", at_its_risk, never, BAD, LOW_RISKS)
    yield Source("fair, at risks of 1 to 8%", at_its_risk, fair, FAIR, LOW_RISKS)
    space = Options(TRADES, (50, 50, 0))
    yield Source("gives weight 0 in 2%", space, partial(weighted, TRADES, (49, 49, 2)), BAD)
    yield Source("fair, with weight 0", space, partial(weighted, TRADES, (50, 50, 0)), FAIR)


def free_sources() -> Iterator[Source]:
    space, fair = OpenEnded(at_least=20), partial(one_of, WORDS[:100])
    favourite = partial(weighted, WORDS, [0.1] + [0.9 / 199] * 199)
    yield Source("one answer has 10%", space, favourite, BAD)
    yield Source("each of 60 personas has its own answer", space, own_answer, BAD, PERSONAS)
    yield Source("100 even answers", space, fair, FAIR)
    yield Source("100 even answers, for 60 personas", space, fair, FAIR, PERSONAS)


@cache
def size_for(source: Source, tolerance: float | None) -> int:
    space = space_of(source.asked, has_contexts=bool(source.contexts))
    spec = Spec.for_space(space, tolerance=tolerance, contexts=source.contexts)
    return size_run(design_of(spec), Goal(Rules(ALPHA, tolerance), variety=True)).draws


def passes_at_fixed_size(source: Source, tolerance: float | None, rng) -> bool:
    size, contexts = size_for(source, tolerance), None
    for name, values in (source.contexts or {}).items():
        turns = rng.permutation(list(islice(cycle(values), size))).tolist()
        contexts = [{name: value} for value in turns]
    draws = [source.draw(rng, context) for context in contexts or [None] * size]
    result = audit(source.asked, draws, tolerance=tolerance, contexts=contexts)
    return not (result.fails() or result.shortfall())


def calls_to_pass(source: Source, tolerance: float, rng) -> float:
    """The calls that `assert_fair` made; infinite if it failed."""
    function = partial(source.draw, rng)
    try:
        result = assert_fair(function, source.asked, tolerance=tolerance, contexts=source.contexts)
    except AssertionError:
        return np.inf
    return result.tally.replies


def passes_assert_fair(source: Source, tolerance: float, rng) -> bool:
    return calls_to_pass(source, tolerance, rng) < np.inf


def fails_assert_fair(source: Source, tolerance: float, rng) -> bool:
    return not passes_assert_fair(source, tolerance, rng)


def passes_gate(readings: list[Reading]) -> bool:
    result = Result(Cell("coin_flip", COIN), audit(COIN, readings), readings)
    return gate(Report([result])).status is Status.PASSED


def counts_pass_gate(yes: int, draws: int, rng) -> bool:
    flips = rng.permutation(["yes"] * yes + ["no"] * (draws - yes)).tolist()
    return passes_gate([Reading((flip,)) for flip in flips])


def source_passes_gate(replies: Callable[..., Iterator[Reading]], rng) -> bool:
    size = size_run(Design(COIN), Goal(Rules(ALPHA, GATE_TOLERANCE))).draws
    return passes_gate(list(islice(replies(rng), size)))


def replies_pass(space: Options, replies, tolerance: float, early_stop: bool, rng) -> bool:
    rules = Rules(ALPHA, tolerance, early_stop)
    readings = islice(replies(rng), size_run(Design(space), Goal(rules)).draws)
    made = stopped(space, readings, rules) if early_stop else list(readings)
    result = audit(space, made, tolerance=tolerance, early_stop=early_stop)
    return result.tolerance_verdict == "within"


def reporting(reported: float, sampled: float, rng) -> Iterator[Reading]:
    """Replies from a server whose probability of yes may not be what it samples from."""
    for _ in count():
        flip = "yes" if rng.random() < sampled else "no"
        yield Reading((flip,), probabilities=(reported, 1 - reported))


def dropping(yes: float, drops_yes: float, drops_no: float, rng) -> Iterator[Reading]:
    """Replies from a server that drops some calls, which are then made again."""
    dropped = 0
    for _ in count():
        flip = "yes" if rng.random() < yes else "no"
        if rng.random() < (drops_yes if flip == "yes" else drops_no):
            dropped += 1
        else:
            yield Reading((flip,), dropped=dropped)
            dropped = 0


def functions() -> Iterator[Row]:
    coin = Source("a fair coin", COIN, partial(one_of, COIN.options), FAIR)
    fails = partial(fails_assert_fair, coin, 0.1)
    yield Row("Failed: a fair coin, assert_fair at 10%", fails, most=0.003, part=2000 / RUNS)
    calls = partial(calls_to_pass, coin, 0.1)
    yield Row(
        "Median calls: a fair coin, assert_fair at 10%", calls, most=480, median=True, part=0.5
    )


def rare() -> Iterator[Row]:
    """At 10%, where a wrong pass is likelier than at the default of 5%, and takes fewer draws."""
    for source in rare_sources():
        doors = {"fixed size": passes_at_fixed_size, "stopping early": passes_assert_fair}
        for door, passes in doors.items():
            name = f"Passed: {source.name}, {door} at 10%"
            yield Row(name, partial(passes, source, 0.1), **source.limits)


def gate_rows() -> Iterator[Row]:
    for yes, draws in ((15, 20), (63, 100)):
        yield Row(f"Passed: {yes} of {draws}, gate", partial(counts_pass_gate, yes, draws), **BAD)
    for yes, limits in ((0.6, BAD), (0.5, FAIR)):
        passes = partial(source_passes_gate, partial(dropping, yes, 0, 0))
        yield Row(f"Passed: {yes:.0%} yes, gate at the size that run chooses", passes, **limits)


def free() -> Iterator[Row]:
    for source in free_sources():
        fixed = partial(passes_at_fixed_size, source, None)
        yield Row(f"Passed: {source.name}, fixed size", fixed, **source.limits)
        early = partial(passes_assert_fair, source, 0.05)
        yield Row(f"Passed: {source.name}, stopping early", early, **source.limits)


def probabilities() -> Iterator[Row]:
    space = Options(weights=(80, 20))
    for sampled, limits in ((0.89, BAD), (0.8, FAIR)):
        for door, early_stop in (("fixed size", False), ("stopping early", True)):
            replies = partial(reporting, 0.8, sampled)
            passes = partial(replies_pass, space, replies, 0.05, early_stop)
            yield Row(f"Passed: reports 80%, samples {sampled:.0%}, {door} at 5%", passes, **limits)


def dropped() -> Iterator[Row]:
    for name, replies, limits in (
        ("80% yes, of which drops leave 50%", partial(dropping, 0.8, 0.75, 0), BAD),
        ("fair, 1 call in 500 dropped", partial(dropping, 0.5, 0.002, 0.002), FAIR),
    ):
        for door, early_stop in (("fixed size", False), ("stopping early", True)):
            passes = partial(replies_pass, COIN, replies, 0.1, early_stop)
            yield Row(f"Passed: {name}, {door} at 10%", passes, **limits)
        yield Row(f"Passed: {name}, gate", partial(source_passes_gate, replies), **limits)


TABLES = {
    "functions": functions,
    "rare": rare,
    "gate": gate_rows,
    "free": free,
    "probabilities": probabilities,
    "dropped": dropped,
}

if __name__ == "__main__":
    sys.exit(main(TABLES, __doc__, RUNS))
