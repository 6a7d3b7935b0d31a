"""Time the commands: start-up, `analyze` on a million rows, and `report` on a large log.

    python benchmarks/commands.py [LOG_DIR]

Making the 10,000-sample log takes some minutes; name a folder to keep it for the next time.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import inspect_ai
from inspect_ai.log import list_eval_logs, read_eval_log

from fairdraw.evals import coin_flip
from fairdraw.report.exports import document
from fairdraw.sources.eval_logs.reporting import report_at

SAMPLES = 10_000
LEAST_GAIN = 5
MOST_GROWTH = 15


def command_seconds(*arguments: object) -> tuple[float, str]:
    """A command's CPU time, start-up included, and its output."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    output = subprocess.check_output([Path(sys.executable).with_name("fairdraw"), *arguments])
    return used() - start, output.decode()


def analyze_seconds(folder: Path, rows: int) -> float:
    rng, file = random.Random(1), folder / "rows.csv"
    file.write_text(
        "n,reply\n" + "".join(f"{i},I pick {rng.randrange(256)}.\n" for i in range(rows))
    )
    seconds, output = command_seconds("analyze", "integers", file, "--json")
    if json.loads(output)["results"][0]["draws"] != rows:
        sys.exit("analyze lost draws")
    return seconds


def report_gain(folder: str) -> float:
    if not list_eval_logs(folder):
        task = coin_flip(prompts="random", draws=SAMPLES)
        inspect_ai.eval(task, "reference/fair", log_dir=folder, display="none", log_realtime=False)
    [file] = list_eval_logs(folder)
    start = time.process_time()
    [result] = document(report_at([folder]))["results"]
    middle = time.process_time()
    samples = read_eval_log(file).samples
    ours, full = middle - start, time.process_time() - middle
    said = [sample.output.completion for sample in samples]
    if len(said) != SAMPLES or result["counts"] != {w: said.count(w) for w in ("yes", "no")}:
        sys.exit("the report and the full log disagree")
    print(f"report, read and audited {ours:6.2f} s\nInspect's full read      {full:6.2f} s")
    return full / ours


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        print(f"--help                   {command_seconds('--help')[0]:6.2f} s")
        seconds = {rows: analyze_seconds(Path(folder), rows) for rows in (100, 10**5, 10**6)}
        for rows, found in seconds.items():
            print(f"analyze, {rows:9,} rows  {found:6.2f} s")
        growth = (seconds[10**6] - seconds[100]) / (seconds[10**5] - seconds[100])
        print(f"Ten times the rows take {growth:.1f} times as long, at most {MOST_GROWTH}")
        gain = report_gain(sys.argv[1] if sys.argv[1:] else folder)
    print(f"report is {gain:.1f} times as fast, at least {LEAST_GAIN}")
    return int(gain < LEAST_GAIN or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
