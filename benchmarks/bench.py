"""Measure the benchmark's score on simulated sources: python benchmarks/bench.py

A source gives one fixed outcome a share of the time, and otherwise draws fairly. Its long-run score
is taken from 200 times the usual draws.
"""

import sys
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import yaml
from distance import Row, main

from fairdraw.params.data import DATASETS
from fairdraw.params.spaces import space_of
from fairdraw.stats.scores.benchmark import Score

CELLS = yaml.safe_load((DATASETS / "bench.yaml").read_text(encoding="utf-8"))["cells"]
SPACES = [space_of(cell["task"], cell.get("params", {})) for cell in CELLS]
FAVOURITES = [space.sample(np.random.default_rng(0), 1)[0] for space in SPACES]


def score(lean: float, lost: float, rng: np.random.Generator, draws: int = 100) -> Score:
    def cell(space, favourite) -> Score:
        rows = zip(space.sample(rng, draws), *rng.random((2, draws)), strict=True)
        calls = [None if b < lost else favourite if a < lean else own for own, a, b in rows]
        return Score.of_cell(space, calls)

    return Score.mean(list(map(cell, SPACES, FAVOURITES)))


@cache
def long_run(lean: float, lost: float) -> float:
    return score(lean, lost, np.random.default_rng(1), 20_000).estimate.value


def figures(lean: float, lost: float, rng: np.random.Generator) -> list[float]:
    one, copy = score(lean, lost, rng), score(lean, lost, rng)
    value, low, high = one.estimate.value, one.estimate.low, one.estimate.high
    covered = low - 1e-9 <= long_run(lean, lost) <= high + 1e-9
    return [value, value >= 90, value <= 5, covered, one.beats(copy) or copy.beats(one)]


def scores() -> Iterator[Row]:
    for lean, lost in ((0, 0), (0.1, 0), (0.4, 0), (0.8, 0), (1, 0), (0, 0.2)):
        columns = {
            "mean": (0, 100),
            "90 or more": (lean == lost == 0, 1),
            "5 or less": (lean == 1, 1),
            "covered": (0.92, 1),
            "copies differ": (0, 0.08),
        }
        name = f"A favourite {lean:.0%} of the time, and {lost:.0%} unusable"
        yield Row(name, partial(figures, lean, lost), part=0.2, columns=columns)


if __name__ == "__main__":
    sys.exit(main({"scores": scores}, __doc__))
