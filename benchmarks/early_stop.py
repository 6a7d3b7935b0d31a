"""Measure how soon `early_stop` convicts a bent coin, and how often it stops a fair one.

    python benchmarks/early_stop.py [--runs 1000]

Calls are simulated, and their replies go to the `SequentialTest` that decides in a real run.
"""

import argparse
import heapq
import math
import statistics
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from fairdraw.evals.assembly.stopping import EpochQueue
from fairdraw.stats import Options
from fairdraw.stats.auditing import anytime_pvalue
from fairdraw.stats.data.audit import ALPHA, Rules
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.stopping import SequentialTest

COIN = Options()
MOST_DRAWS = 2000
IN_FLIGHT = 32
SLOWER = 10  # how many times as long a "no" takes
MOST_CALLS = {0.98: 15, 0.32: 150}
MOST_STOPPED = 0.01


def arrivals(replies: list[Reading], in_flight: int) -> Iterator[int]:
    """The epochs in the order that they finish; each one that does makes room for the next."""
    running: list[tuple[float, int]] = []
    now = 0.0
    for epoch, reply in enumerate(replies, start=1):
        heapq.heappush(running, (now + (SLOWER if reply.items == ("no",) else 1), epoch))
        if len(running) == in_flight:
            now, finished = heapq.heappop(running)
            yield finished
    yield from (epoch for _, epoch in sorted(running))


def calls_to_stop(replies: list[Reading], in_flight: int) -> float:
    """How many calls had finished when the test decided; infinity if it never did."""
    queue = EpochQueue(test := SequentialTest(COIN, Rules(early_stop=True)))
    for calls, epoch in enumerate(arrivals(replies, in_flight), start=1):
        queue.add(epoch, [replies[epoch - 1]])
        if test.stop:
            return calls
    return math.inf


def flips(share: float, run: int) -> list[Reading]:
    rng = np.random.default_rng([round(100 * share), run])
    no_yes = Reading(("no",)), Reading(("yes",))
    return [no_yes[yes] for yes in (rng.random(MOST_DRAWS) < share).tolist()]


def calls_in_run(share: float, in_flight: int, run: int) -> float:
    return calls_to_stop(flips(share, run), in_flight)


def ever_convicted(run: int) -> bool:
    """One at a time, the test sees some of the prefixes that the anytime p-value covers."""
    return anytime_pvalue(COIN, flips(0.5, run)) <= ALPHA


def report(name: str, found: float, most: float) -> bool:
    verdict = "met" if found <= most else "MISSED"
    print(f"{name:58}{found:7g}    at most {most:g}: {verdict}", flush=True)
    return found <= most


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="of the fair coin")
    runs = parser.parse_args().runs
    met = []
    with ProcessPoolExecutor() as pool:
        each = partial(pool.map, chunksize=10)
        for share, most in MOST_CALLS.items():
            median = statistics.median(each(partial(calls_in_run, share, 1), range(runs // 5 + 1)))
            met.append(report(f"Median calls, {share:.0%} yes, one at a time", median, most))
        stopped = sum(each(ever_convicted, range(runs)))
        name = "Fair runs stopped, looking after every call"
        met.append(report(name, stopped, MOST_STOPPED * runs))
        calls = each(partial(calls_in_run, 0.5, IN_FLIGHT), range(runs))
        stopped = sum(count < math.inf for count in calls)
    name = f"Fair runs stopped, {IN_FLIGHT} in flight, 'no' {SLOWER} times slower"
    met.append(report(name, stopped, MOST_STOPPED * runs))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
