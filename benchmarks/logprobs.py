"""Compare the exact read-outs with the sampled draws, and draw the manual's picture of them.

fairdraw run benchmarks/smollm2.yaml --log-dir logs/smollm2
python benchmarks/logprobs.py logs/smollm2 docs/methods/smollm2.png
"""

import sys
from pathlib import Path

import numpy as np
import vl_convert
from scipy.stats import binomtest

from fairdraw.cells.results import Result
from fairdraw.report.figures.chart import CONFIG
from fairdraw.report.figures.curves import series_chart
from fairdraw.sources.eval_logs.reporting import report_at
from fairdraw.stats import Integers
from fairdraw.stats.data.evidence import Series
from fairdraw.stats.scores.readout import Readout

ALPHA = 0.01


def agree(readout: Readout, sampled: Result) -> bool:
    """Whether each outcome's share of all replies meets the range that the read-out allows it."""
    replies, counts = sampled.audit.tally.replies, sampled.audit.counts
    level, inside = 1 - ALPHA / len(readout.probabilities), []
    print(f"{sampled.cell.task}: {replies} replies; {readout.unexplored:.4f} unexplored")
    for outcome, share in readout.probabilities.items():
        least, count = share * (1 - readout.uncovered), counts.get(outcome, 0)
        low, high = binomtest(count, replies).proportion_ci(level)
        inside.append(low <= least + readout.unexplored and least <= high)
        print(
            f"  {outcome:5} read-out {least:.4f}; sampled {count / replies:.4f} "
            f"({low:.4f} to {high:.4f}){'' if inside[-1] else '  DISAGREE'}"
        )
    return all(inside)


def draw(result: Result, file: Path) -> None:
    shares, target = result.readout.probabilities, np.full(100, 0.01)
    labels = "A random integer from 1 to 100", "number", "probability"
    series = Series(*labels, list(shares), np.array([*shares.values()]), target, target)
    spec = series_chart(series, result.cell.model).spec | {"width": 700}
    spec["encoding"]["x"]["axis"]["values"] = [0, *range(9, 100, 10)]
    file.write_bytes(vl_convert.vegalite_to_png(spec, config=CONFIG | {"background": "#fff"}))


def main(logs: str, picture: str) -> int:
    results = report_at([logs]).results
    exact = {result.cell.space: result for result in results if result.readout}
    sampled = [result for result in results if not result.readout]
    agreed = [agree(exact[result.cell.space].readout, result) for result in sampled]
    draw(exact[Integers(1, 100)], Path(picture))
    return int(not agreed or not all(agreed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
