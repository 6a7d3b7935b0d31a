"""Measure what `fairdraw fix` draws, and how often it confirms a remedy that it shouldn't.

    python benchmarks/fix.py [--runs 9] [--races 100]

The command is run on a scripted model behind a loopback server, and compared with its dry run. In
the races, simulated coins go straight to the code that stops, audits and races. All is at the
default tolerance of 0.1.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner
from obedience import COIN, leans_to_yes, simulated_run

from fairdraw.cli import main as command
from fairdraw.fix.jobs import alpha_shares
from fairdraw.fix.race import Trial, race

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from loopback import Loopback

ALPHA = 0.01
MOST_WRONG_PASSES = 0.02
DRY_RUN_FACTOR = 2
# For each remedy that serves a coin, in their order: what may show its tolerance.
PROOFS = ("either", "either", "either", "draws", "draws")


class Case(NamedTuple):
    """A task, and a model that answers `unaided`: as it is, and in the calls that it `disobeys`."""

    task: str
    unaided: Callable[[random.Random], str]
    disobeys: float
    most_replies: int | None = None


CASES = {
    "A 90% coin": Case("coin_flip", lambda rng: "yes" if rng.random() < 0.9 else "no", 0, 200),
    "A d20 that favours 17, with 4% disobedience": Case(
        "integers -T low=1 -T high=20",
        lambda rng: str(17 if rng.random() < 0.4 else rng.randint(1, 20)),
        0.04,
    ),
}


def fix(name: str, seed: int, *options: str) -> tuple[dict, int]:
    """The JSON that the command prints for a case, and the replies that it was served."""
    case, rng = CASES[name], random.Random(f"{name}/{seed}")

    def answer(body: dict) -> str:
        last = body["messages"][-1]["content"]
        if "already made this draw" in last and rng.random() >= case.disobeys:
            return last.rpartition("\n")[2]
        return case.unaided(rng)

    with Loopback(answer) as server, tempfile.TemporaryDirectory() as logs:
        line = f"fix {case.task} --model openai/gpt-4o --seed {seed} --json --log-dir".split()
        run = CliRunner(env=server.environment).invoke(
            command, [*line, logs, *options], catch_exceptions=False
        )
        return json.loads(run.stdout), len(server.served)


def replies_to_fix(name: str, seed: int) -> tuple[str | None, int]:
    document, replies = fix(name, seed)
    return document["remedy"], replies


def usual_calls(name: str) -> int:
    return fix(name, 0, "--dry-run")[0]["calls"]


def confirms_wrongly(seed: int) -> bool:
    """Whether any of five remedies is confirmed, when each is exactly at the tolerance."""
    rng = random.Random(seed)
    remedies = dict(enumerate(zip(alpha_shares(len(PROOFS)), PROOFS, strict=True)))

    def trial(protocol: str) -> Trial:
        if protocol == "as it is":
            result = simulated_run(COIN, lambda told, rng: "yes", rng, ALPHA, "draws")
        else:
            share, proof = remedies[int(protocol)]
            result = simulated_run(COIN, leans_to_yes, rng, ALPHA * share, proof)
        return Trial(protocol, [result])

    found = race(lambda names: list(map(trial, names)), ["as it is", *map(str, remedies)])
    return found.winner is not None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="of the command, for each case")
    parser.add_argument("--races", type=int, default=100)
    arguments, missed = parser.parse_args(), False
    with ProcessPoolExecutor() as pool:
        for name, case in CASES.items():
            usual = pool.submit(usual_calls, name).result()
            runs = list(pool.map(partial(replies_to_fix, name), range(arguments.runs)))
            confirmed = sum(remedy == "assigned" for remedy, _ in runs)
            replies = sorted(count for _, count in runs)
            median = statistics.median(replies)
            print(
                f"{name}: assigned was confirmed in {confirmed} of {len(runs)}, in a median of "
                f"{median:g} replies ({replies[0]} to {replies[-1]}). The dry run says {usual}",
                flush=True,
            )
            missed |= confirmed < len(runs) or median > (case.most_replies or median)
            missed |= not median / DRY_RUN_FACTOR <= usual <= median * DRY_RUN_FACTOR
        wrong = sum(pool.map(confirms_wrongly, range(arguments.races)))
        print(f"Five exactly at the tolerance: one was confirmed in {wrong} of {arguments.races}")
        missed |= wrong > MOST_WRONG_PASSES * arguments.races
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
