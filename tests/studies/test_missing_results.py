"""A run that ends with a job's results missing says why, and never exits 0."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fairdraw.studies import runner

resource = pytest.importorskip("resource")
FLIPS = "coin_flip -T prompts=random --log-dir logs"


def with_small_files(line, most_bytes):
    """Run the command as under `ulimit -f`. Gives its exit status and output."""
    done = subprocess.run(
        [Path(sys.executable).with_name("fairdraw"), *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # or Python would cache half a module
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
    )
    assert "This is a bug" not in done.stdout
    return done.returncode, " ".join(done.stdout.split())


@pytest.mark.usefixtures("fairdraw")
@pytest.mark.parametrize("command", ["run", "fix"])
def test_a_log_that_cannot_be_written_fails_the_run_and_is_named(command):
    status, output = with_small_files(f"{command} {FLIPS} --model reference/fair", 20_000)
    assert status == 3
    assert "A log could not be written (OperationalError('disk I/O error'))" in output


def test_older_draws_do_not_hide_that_the_new_ones_were_not_logged(fairdraw):
    line = f"run {FLIPS} --model reference/fair"
    assert fairdraw(f"{line} -T draws=3").exit_code == 0
    status, output = with_small_files(f"{line} -T draws=6", 20_000)
    assert (status, "A log could not be written" in output) == (3, True)


@pytest.mark.usefixtures("fairdraw")
def test_a_folder_with_no_room_at_all_is_a_short_error():
    status, output = with_small_files(f"run {FLIPS} --model reference/fair", 0)
    assert (status, "logs can't be written (File too large)" in output) == (2, True)


def test_one_jobs_log_going_missing_fails_the_run(fairdraw, monkeypatch):
    eval_set = runner.eval_set

    def losing_a_log(tasks, **options):
        success, logs = eval_set(tasks, **options)
        Path(logs[-1].location).unlink()
        return success, logs

    monkeypatch.setattr(runner, "eval_set", losing_a_log)
    run = fairdraw(
        f"run {FLIPS} --model reference/fair -T draws=3 -T protocol=one_shot,supplied_seed"
    )
    assert (run.exit_code, "No log holds the new draws of 1 of" in run.output) == (3, True)
