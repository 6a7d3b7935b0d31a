"""Time `fairdraw report --out` on about 100 cells, and a report on more and more model versions.

    python benchmarks/report.py [LOG_DIR]

Making the logs takes a minute; name a folder to keep them for the next time.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from commands import command_seconds

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.report.contents import Report
from fairdraw.report.folder import write_folder
from fairdraw.stats import Options, audit
from fairdraw.stats.data.reading import Reading

SOURCES = ("fair", "mersenne", "favourite", "alternating")
MOST_SECONDS = 20  # for 100 versions, of which all 4,950 pairs are compared


def versions_seconds(count: int, out: Path) -> float:
    coin, rng, results = Options(), np.random.default_rng(1), []
    for version in range(count):
        readings = [Reading((draw,), 1) for draw in coin.sample(rng, 30)]
        cell = Cell("coin_flip", coin, model="test/model", model_version=str(version))
        results.append(Result(cell, audit(coin, readings), readings))
    start = time.process_time()
    write_folder(Report(results), out)
    return time.process_time() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        logs, out = sys.argv[1] if sys.argv[1:] else f"{folder}/logs", Path(folder)
        if not Path(logs).exists():
            models = ",".join(f"reference/{source}" for source in SOURCES)
            run = "run", "quick", "--model", models, "--temperature", "0.5,1"
            command_seconds(*run, "--log-dir", logs)
        print(f"report             {command_seconds('report', logs)[0]:6.2f} s")
        print(f"report --out       {command_seconds('report', logs, '--out', out)[0]:6.2f} s")
        seconds = {count: versions_seconds(count, out) for count in (2, 25, 100)}
    print(f"25 versions        {seconds[25]:6.2f} s\n100 versions       {seconds[100]:6.2f} s")
    return int(seconds[100] > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
