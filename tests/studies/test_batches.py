"""Batch APIs, under `fairdraw run` and `inspect eval`, against a stand-in for each provider."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from batch_server import BatchServer
from inspect_ai.log import read_eval_log
from loopback import Fail, Say, coin, in_turn

from fairdraw.evals import coin_flip

OPENAI, CLAUDE, GEMINI = (
    "openai/gpt-4o-mini",
    "anthropic/claude-haiku-4-5",
    "google/gemini-2.0-flash",
)
QUICKLY = {"send_delay": 0.5, "tick": 0.05}


@pytest.fixture
def server(monkeypatch, tmp_path, no_waiting):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    with BatchServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def run_line(model, more, timing=QUICKLY):
    study = {"tasks": ["coin_flip"], "models": [{"model": model, "config": {"batch": timing}}]}
    Path("s.yaml").write_text(json.dumps(study))
    return f"run s.yaml -T prompts=random --json {more}"


def eval_line(model, more):
    Path("batch.yaml").write_text(json.dumps(QUICKLY))
    task = "eval fairdraw/coin_flip -T prompts=random --log-dir evals --display none"
    return f"{task} --model {model} --batch batch.yaml {more}"


def start(program, line):
    return subprocess.Popen(
        [Path(sys.executable).with_name(program), *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell's background job ignores Ctrl-C, and the processes that it starts would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def finish(process, server, most_batches):
    """Its output. It is killed as soon as it has sent too many batches."""
    try:
        while len(server.batches) <= most_batches:
            try:
                return " ".join(process.communicate(timeout=0.1)[0].split())
            except subprocess.TimeoutExpired:
                continue
        raise AssertionError(f"it sent batches of {server.sizes}")
    finally:
        process.kill()


def last_errors():
    log = read_eval_log(max(Path("evals").glob("*.eval"), key=lambda path: path.stat().st_mtime))
    assert log.status == "error"
    return log.error.message


@pytest.mark.parametrize(
    ("model", "state"),
    [
        (model, state)
        for model in (OPENAI, CLAUDE, GEMINI)
        for state in ("cancelled", "expired", "failed")
        if (model, state) != (CLAUDE, "failed")  # only its lines can
    ],
)
def test_a_batch_that_ends_early_is_final_until_a_rerun(server, fairdraw, model, state):
    server.state, line = state, run_line(model, "-T draws=6 -T pack=1 --log-dir logs")
    run = fairdraw(f"{line} --max-calls 20")
    assert (run.exit_code, server.sizes, len(server.requests)) == (3, [5], 6)
    assert "Calls: 6." in run.stderr
    assert re.search(f"a batch .*({state}|rejected).*no more are sent", run.stdout, re.IGNORECASE)

    server.state = "completed"
    rerun = fairdraw(line)
    assert (rerun.exit_code, rerun.json["results"][0]["draws"]) == (0, 6)


def test_inspect_eval_does_not_send_a_cancelled_batch_again(server):
    server.state = "cancelled"
    line = eval_line(CLAUDE, "-T draws=6 -T pack=1 --retry-on-error=2")
    finish(start("inspect", line), server, most_batches=1)
    assert server.sizes == [5]
    assert "a batch was cancelled" in last_errors()


@pytest.mark.parametrize("model", [OPENAI, CLAUDE, GEMINI])
def test_one_failed_line_is_drawn_again_and_stops_no_other_job(server, fairdraw, model):
    server.script = in_turn("yes", "no", Fail(500), "yes")
    run = fairdraw(run_line(model, "-T draws=4 -T pack=1 -T protocol=one_shot,supplied_seed"))
    assert (run.exit_code, [result["replies"] for result in run.json["results"]]) == (0, [4, 4])
    assert len(server.requests) == 9
    assert "Calls: 9, including 1 retry" in run.stderr


@pytest.mark.parametrize("model", [OPENAI, CLAUDE])
def test_lines_that_keep_failing_stay_under_the_cap(server, fairdraw, model):
    server.script = in_turn("yes", Fail(500))
    run = fairdraw(run_line(model, "-T draws=4 -T pack=1 --max-calls 8"))
    assert (run.exit_code, len(server.requests)) == (3, 8)


def test_with_no_cap_a_failing_line_is_sent_three_times(server, evaluate):
    server.script = in_turn("yes", Fail(500))
    evaluate(coin_flip(prompts="random", draws=2, pack=1), CLAUDE, {"batch": QUICKLY})
    assert server.sizes == [1, 1, 1]


def test_results_that_fail_to_arrive_are_fetched_again_and_paid_for_once(server, fairdraw):
    server.fetch_failures = [503]
    [result] = fairdraw(run_line(OPENAI, "-T draws=20 -T pack=5")).json["results"]
    assert (result["draws"], len(server.served), len(server.batches)) == (20, 20, 1)


@pytest.mark.parametrize(("model", "status"), [(OPENAI, 403), (CLAUDE, 404), (GEMINI, 403)])
def test_a_batch_whose_results_are_lost_is_not_sent_again_unasked(server, fairdraw, model, status):
    server.fetch_failures, line = [status] * 9, run_line(model, "-T draws=6 -T pack=3")
    assert (fairdraw(line).exit_code, len(server.batches)) == (3, 1)
    rerun = fairdraw(line)
    assert (rerun.exit_code, len(server.batches)) == (2, 1)
    assert "was never collected" in rerun.stderr


@pytest.mark.parametrize(("model", "status"), [(OPENAI, 400), (CLAUDE, 403), (GEMINI, 400)])
def test_a_batch_that_was_refused_does_not_stop_a_later_run(server, fairdraw, model, status):
    server.refusal, line = status, run_line(model, "-T draws=4 -T pack=1")
    refused = fairdraw(line)
    assert refused.exit_code in (2, 3)
    assert "scripted refusal" in refused.output
    assert "never collected" not in refused.output
    server.refusal = None
    assert fairdraw(line).exit_code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize(
    ("program", "how"), [("fairdraw", "SIGINT"), ("fairdraw", "SIGKILL"), ("inspect", "SIGINT")]
)
def test_a_batch_left_running_is_not_paid_for_again_unasked(server, fairdraw, program, how):
    server.state, size = "running", "-T draws=4 -T pack=1"
    line = {"fairdraw": run_line, "inspect": eval_line}[program](OPENAI, size)
    process = start(program, line)
    while not server.batches and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(getattr(signal, how))
    output = finish(process, server, most_batches=1)
    if (program, how) == ("fairdraw", "SIGINT"):
        assert (process.returncode, "Cancel or download it" in output) == (3, True)

    server.state, paid = "completed", len(server.requests)
    if program == "inspect":
        finish(start(program, line), server, most_batches=1)
        assert "was never collected" in last_errors()
    refused = fairdraw(run_line(OPENAI, size))
    assert (refused.exit_code, len(server.requests)) == (2, paid)

    Path(refused.stderr.rpartition("delete ")[2].strip()).unlink()
    assert fairdraw(run_line(OPENAI, size)).exit_code == 0


def test_a_batch_that_another_run_is_waiting_for_stops_nothing(server, fairdraw):
    server.state, line = "running", run_line(OPENAI, "-T draws=4 -T pack=1")
    with start("fairdraw", line) as waiting:
        try:
            while not server.batches and waiting.poll() is None:
                time.sleep(0.05)
            server.state = "completed"
            assert fairdraw(line).exit_code == 0
            assert waiting.poll() is None
        finally:
            waiting.kill()


def test_the_first_call_is_outside_the_batch_and_sets_its_token_limit(server, fairdraw):
    fair = coin()

    def reasoning(body):
        enough = (body.get("max_tokens") or body["max_completion_tokens"]) > 1000
        return Say(
            fair(body) if enough else "", "stop" if enough else "length", reasoning_tokens=70
        )

    server.script = reasoning
    run = fairdraw(run_line(OPENAI, "-T draws=20 -T pack=10"))
    assert (run.exit_code, run.json["results"][0]["draws"]) == (0, 20)
    assert (server.sizes, [body.get("n") for body in server.requests[:2]]) == ([2], [None, None])


def test_the_first_call_does_not_limit_a_batchs_size_or_change_its_settings(server, evaluate):
    batch = {"size": 40, "send_delay": 5, "tick": 0.05}
    task = coin_flip(prompts="random", draws=41, pack=1)
    task.config = task.config.model_copy(update={"temperature": 0.5})  # the default is shared
    run = evaluate(task, OPENAI, {"batch": batch})
    assert (server.sizes, run.result.audit.tally.draws) == ([40], 41)
    assert {body["temperature"] for body in server.requests} == {0.5}


@pytest.mark.parametrize("size", ["draws=6", "tolerance=0.3"])
def test_a_batch_that_was_cut_off_fails_the_run_and_is_not_made_up_for(server, fairdraw, size):
    server.script = in_turn("yes", Say("Let me see", stop="length"))
    run = fairdraw(run_line(OPENAI, f"-T {size}"))
    assert (run.exit_code, "a higher --max-tokens" in run.stderr) == (3, True)
    assert "more are drawn" not in run.stderr


def test_a_second_round_sends_its_batch(server, fairdraw):
    """The tick is long enough that Inspect's sender is still asleep when the first round ends."""
    line = run_line(OPENAI, "-T draws=2 --temperature 0.5,1", {"send_delay": 0.01, "tick": 0.7})
    assert [result["draws"] for result in fairdraw(line).json["results"]] == [2, 2]
    assert server.sizes == [1, 1]
