"""Measure how often `fairdraw fix` confirms a remedy that it shouldn't, and what it draws.

    python benchmarks/fix.py [--runs 1000]

Simulated coins stand in for a model under each protocol. They go to the code that stops, audits and
races in a real run, in packs of ten, at the default tolerance of 0.1.
"""

import argparse
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from distance import ALPHA, COIN, stopped

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.fix.jobs import alpha_shares
from fairdraw.fix.race import Race, Trial, race
from fairdraw.stats.auditing import audit_parts
from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.power import Design
from fairdraw.stats.sizing import Goal, size_run

TOLERANCE = 0.1
FLIPS = Reading(("no",)), Reading(("yes",))


def simulated(shares: list[float], seed: int) -> Race:
    """A 90/10 coin, whose share of yes under each remedy is one of `shares`."""
    rng = np.random.default_rng([seed, len(shares)])
    remedies = enumerate(zip(shares, alpha_shares(len(shares)), strict=True))
    cases = {"as it is": (0.9, 1.0)} | {f"remedy {i}": case for i, case in remedies}

    def trial(protocol: str) -> Trial:
        chance, share = cases[protocol]
        rules = Rules(ALPHA * share, TOLERANCE, early_stop=True)
        flips = (rng.random(size_run(Design(COIN), Goal(rules)).draws) < chance).tolist()
        [(result, _)] = audit_parts(
            COIN, stopped(COIN, map(FLIPS.__getitem__, flips), rules), rules
        )
        return Trial(protocol, [Result(Cell("coin", COIN), result)])

    return race(lambda names: list(map(trial, names)), list(cases))


def summary(shares: list[float], seed: int) -> tuple[str | None, int]:
    found = simulated(shares, seed)
    draws = sum(result.audit.tally.draws for trial in found.trials for result in trial.results)
    return found.winner and found.winner.protocol, draws


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, missed = parser.parse_args().runs, False
    with ProcessPoolExecutor() as pool:
        each = partial(pool.map, chunksize=10)
        remedies, draws = zip(
            *each(partial(summary, [0.5] + [0.9] * 4), range(runs // 5)), strict=True
        )
        median, right = statistics.median(draws), remedies.count("remedy 0")
        print(
            f"The first works: confirmed in {right} of {runs // 5}; median {median:g} draws",
            flush=True,
        )
        missed |= median > 750
        wrong = sum(bool(remedy) for remedy, _ in each(partial(summary, [0.6] * 5), range(runs)))
        print(f"Five exactly at the tolerance: one confirmed in {wrong} of {runs}")
        missed |= wrong > 0.02 * runs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
