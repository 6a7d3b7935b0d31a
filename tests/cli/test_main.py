import os
import random
import re
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from click.testing import CliRunner

from fairdraw.cli import main
from fairdraw.params.builders import TASKS
from fairdraw.studies.study import built_in_studies


@pytest.mark.parametrize(
    ("error", "said"),
    [(KeyboardInterrupt(), "Interrupted"), (KeyError("sk-abcdefgh123"), "KeyError: '[redacted]'")],
)
def test_a_crash_or_ctrl_c_never_looks_like_bias(monkeypatch, error, said):
    def fail(*arguments, **more):
        raise error

    monkeypatch.setattr("fairdraw.sources.saved.analysis.analyze_files", fail)
    run = CliRunner().invoke(main, ["analyze", "coin_flip", "any.txt", "--fail-on-bias"])
    assert (run.exit_code, said in run.stderr) == (3, True)


@pytest.fixture
def into_closed_pipe(monkeypatch, tmp_path):
    """Run the command as `... 2>&1 | true` would, and give its exit status."""
    monkeypatch.chdir(tmp_path)
    Path("biased.txt").write_text("yes\n" * 60)
    Path("fair.txt").write_text("\n".join(random.Random(1).choices(["yes", "no"], k=200)))
    Path("few.txt").write_text("yes\nno\n")
    Path("bits").write_bytes(random.Random(1).randbytes(99))

    def run(line):
        with ExitStack() as stack:
            for redirect in redirect_stdout, redirect_stderr:
                reading, writing = os.pipe()
                os.close(reading)
                stack.enter_context(redirect(stack.enter_context(open(writing, "w"))))
            with pytest.raises(SystemExit) as ended:
                main.main(line.split())
        return ended.value.code

    return run


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("analyze coin_flip fair.txt -T tolerance=0.4 --fail-on-bias --json", 0),
        ("analyze coin_flip biased.txt --fail-on-bias", 1),
        ("analyze coin_flip missing.txt", 2),
        ("analyze coin_flip few.txt --fail-on-bias", 3),
        ("run --model reference/fair --dry-run", 0),
        ("nist bits", 0),
        ("--help", 0),
    ],
)
def test_a_closed_pipe_leaves_the_exit_status_alone(into_closed_pipe, line, status):
    assert into_closed_pipe(line) == status


def test_a_closed_pipe_costs_no_file(into_closed_pipe):
    assert into_closed_pipe("analyze coin_flip biased.txt --out out") == 0
    assert {"report.html", "results.csv", "results.json"} <= set(os.listdir("out"))


def test_the_help_of_run_lists_exactly_the_tasks_and_studies_that_there_are(fairdraw):
    said = fairdraw("run --help").stdout
    lists = re.search(r"Tasks:(.*)or your own FILE.py\s+Studies:(.*?)\n\n", said, re.DOTALL)
    tasks, studies = (set(re.findall(r"\w+", names)) for names in lists.groups())
    assert (tasks, studies) == (set(TASKS), set(built_in_studies()))
