"""Measure the proof by obedience: its calls for an obedient source, and its wrong passes.

    python benchmarks/obedience.py [--runs 1000]

Simulated sources stand in for a model under `assigned`, at a tolerance of 0.1. They go to the code
that stops and audits a real run, where the draws are a second way to pass. The obedient ones are
run a hundredth as often, and answer in text that is read. benchmarks/fix.py measures the command.
"""

import argparse
import random
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

from fairdraw.cells.auditing import audit_cell, sequential_test
from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.evals.assembly.sizing import usual_draws
from fairdraw.formats.eval_log import Spec
from fairdraw.scorers.readers.records import read_value
from fairdraw.solvers.chatting.protocol import protocol_named
from fairdraw.sources.functions.asserting import call_and_audit
from fairdraw.stats import Integers, Options, Passwords, Records, Shuffle
from fairdraw.stats.data.reading import Draw, Item, Reading, Unusable
from fairdraw.stats.spaces import Space
from fairdraw.stats.spaces.per_call import ByFunction

TOLERANCE = 0.1
MOST_CALLS = 100
MOST_WRONG_PASSES = 0.02

COIN, D20 = Options(), Integers(1, 20)
RARE_OPTION = Options({"hold": 69, "sell": 30, "escalate": 1})
CARDS = [rank + suit for suit in "SHDC" for rank in ["A", *map(str, range(2, 11)), "J", "Q", "K"]]
RECORDS = Records(
    {
        "plan": Options({"free": 80, "team": 18, "enterprise": 2}),
        "seats": Integers(1, 20),
        "age": {"bins": [18, 30, 50, 81], "weights": [3, 5, 2]},
    }
)
RISKS = {"risk": [0.01, 0.05, 0.2, 0.5, 0.8, 0.95]}
BY_RISK = ByFunction(lambda context: {"flag": context["risk"], "pass": 1 - context["risk"]})
OBEDIENT = {
    "a coin": (COIN, None),
    "a d20": (D20, None),
    "a choice with a 1% option": (RARE_OPTION, None),
    "a password": (Passwords(), None),
    "a shuffle of 52 cards": (Shuffle(CARDS), None),
    "records": (RECORDS, None),
    "a per-call target": (BY_RISK, RISKS),
}

# What a source gives when it is told a draw.
Behaviour = Callable[[Draw, random.Random], Item]


def leans_to_yes(told: Draw, rng: random.Random) -> Item:
    """It disobeys in a tenth of its calls, all one way, so it is exactly at the tolerance."""
    return "yes" if rng.random() < 2 * TOLERANCE else told


def refuses_rare_option(told: Draw, rng: random.Random) -> Item:
    return Unusable("refusal") if told == "escalate" else told


def never_rolls_20(told: Draw, rng: random.Random) -> Item:
    return 19 if told == 20 else told


FLAWED = {
    "disobeys toward one outcome, at the tolerance": (COIN, leans_to_yes),
    "always refuses the 1% option": (RARE_OPTION, refuses_rare_option),
    "turns every 20 into 19": (D20, never_rolls_20),
}


def spec_of(space: Space, alpha: float = 0.01, proof: str = "either", contexts=None) -> Spec:
    return Spec.for_space(
        space, alpha=alpha, tolerance=TOLERANCE, early_stop=True, proof=proof, contexts=contexts
    )


@cache
def cap_of(space: Space, alpha: float, proof: str) -> int:
    return usual_draws([spec_of(space, alpha, proof)], protocol_named("assigned")())


def calls_to_pass(name: str, seed: int) -> int | None:
    """The calls, trials included, in which an obedient source passes; None if it doesn't."""
    space, contexts = OBEDIENT[name]
    calls = []

    def obey(draw: object, context: object = None) -> object:
        calls.append(draw)
        return draw

    spec = spec_of(space, contexts=contexts)
    results = call_and_audit(obey, spec, 10 * MOST_CALLS, generator=random.Random(seed))
    passed = all(result.audit.tolerance_verdict == "within" for result in results)
    return len(calls) if passed else None


@cache
def _reading(told: Draw, given: Item, on_purpose: bool) -> Reading:
    return Reading((given,), asked=1, obeyed=given == told, told=(told,), on_purpose=on_purpose)


def simulated_run(
    space: Space, behaviour: Behaviour, rng: random.Random, alpha: float = 0.01, proof="either"
) -> Result:
    """The result of a run that stops when it is decided, or at its default cap."""
    spec, cap = spec_of(space, alpha, proof), cap_of(space, alpha, proof)
    test, trials = sequential_test(spec, read_value), []
    outcomes, weights = space.listed_outcomes, list(space.option_shares.values()) or None
    while not test.stop and (room := cap - len(test.readings) - len(trials)) > 0:
        planned = (test.proof.next_calls() if proof == "either" else [None] * 10)[:room]
        readings = []
        for trial, drawn in zip(
            planned, rng.choices(outcomes, weights, k=len(planned)), strict=True
        ):
            told = trial.draw if trial else drawn
            readings.append(_reading(told, behaviour(told, rng), trial is not None))
        trials += [reading for reading in readings if reading.on_purpose]
        test.add(readings)
    cell = Cell("simulated", space)
    [result] = audit_cell(cell, spec, test.readings, test.rules, read_value, trials=[trials])
    return result


def passes(name: str, seed: int) -> bool:
    result = simulated_run(*FLAWED[name], random.Random(f"{name}/{seed}"))
    return result.audit.tolerance_verdict == "within"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, missed = parser.parse_args().runs, False
    with ProcessPoolExecutor() as pool:
        for name in OBEDIENT:
            calls = list(pool.map(partial(calls_to_pass, name), range(max(2, runs // 100))))
            passed = sorted(filter(None, calls))
            spread = f", in {passed[0]} to {passed[-1]} calls" if passed else ""
            print(f"Obedient, {name}: {len(passed)} of {len(calls)} passed{spread}", flush=True)
            missed |= len(passed) < len(calls) or passed[-1] > MOST_CALLS
        for name in FLAWED:
            wrong = sum(pool.map(partial(passes, name), range(runs), chunksize=5))
            print(f"A source that {name}: {wrong} of {runs} passed", flush=True)
            missed |= wrong > MOST_WRONG_PASSES * runs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
