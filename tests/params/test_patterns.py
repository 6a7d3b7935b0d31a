"""A user's regular expression that backtracks, at every command that takes one."""

import subprocess
import sys
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log
from loopback import in_turn

NESTED = r"^(?:\w+\s?)*(yes|no)$"  # the regex package sees through this one
SLOW = r"^(?:\w|\w\w|\s)*(yes|no)$"
SENTENCE = "Having thought about this for quite a long while I would rather not pick either today."


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `fairdraw` or `inspect` in a process of its own, which can be ended if it hangs."""
    monkeypatch.chdir(tmp_path)

    def run(line, pattern=None):
        program, *arguments = line.split()
        arguments += ["-T", f"pattern={pattern}"] if pattern else []
        done = subprocess.run(
            [Path(sys.executable).with_name(program), *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert "This is a bug" not in done.stdout
        return done.returncode, " ".join(done.stdout.split())

    return run


def logged_replies():
    logs = (read_eval_log(info) for info in list_eval_logs("logs"))
    stored = {s.uuid: s.store.get("fairdraw") for log in logs for s in log.samples}
    samples = [each for each in stored.values() if isinstance(each, dict)]
    return [reply["text"] for sample in samples for reply in sample["answers"]]


def test_a_repeat_within_a_repeat_reads_a_file(command):
    Path("replies.txt").write_text(f"I say yes\nI say no\nI say no\n{SENTENCE}\n")
    status, output = command("fairdraw analyze coin_flip replies.txt --json", NESTED)
    assert (status, '"yes": 1, "no": 2' in output) == (0, True)


@pytest.mark.parametrize("name", ["replies.txt", "replies.csv"])
def test_analyze_stops_with_a_short_error(command, name):
    Path(name).write_text("reply\n" + "yes\nno\n" * 20 + f"{SENTENCE}\n" * 500)
    status, output = command(f"fairdraw analyze coin_flip {name}", SLOW)
    assert (status, output.startswith("Error: pattern timed out")) == (2, True), output


@pytest.mark.parametrize("asking", ["-T pack=2", "-T protocol=few_shot -T per_reply=2"])
def test_a_run_keeps_its_replies_stops_calling_and_gives_no_verdict(
    server, command, fairdraw, asking
):
    server.script = in_turn("yes", SENTENCE, "yes")
    run = f"fairdraw run coin_flip -T prompts=random -T draws=100 {asking} --model openai/gpt-4o"
    status, output = command(f"{run} --config max_connections=1 --log-dir logs", SLOW)
    assert (status, "The pattern timed out" in output) == (3, True), output
    report = fairdraw("report logs")
    assert (report.exit_code, "The pattern timed out" in report.output) == (3, True)
    replies = logged_replies()
    assert SENTENCE in replies
    assert len(replies) == len(server.served) < 10


def test_a_timeout_in_the_last_reply_is_no_success(server, command):
    server.script = in_turn(SENTENCE)
    run = "fairdraw run coin_flip -T prompts=random -T draws=1 --model openai/gpt-4o"
    status, output = command(run, SLOW)
    assert (status, "The pattern timed out" in output, len(server.served)) == (3, True, 1)
    assert "rerun in a new log folder" in output


def test_inspect_eval_fails_with_the_cause_and_keeps_its_replies(server, command):
    server.script = in_turn("yes", SENTENCE)
    line = "inspect eval fairdraw/coin_flip -T prompts=random -T draws=20 --model openai/gpt-4o"
    _, output = command(f"{line} --display plain --max-connections 1 --log-dir logs", SLOW)
    [log] = map(read_eval_log, list_eval_logs("logs"))
    assert (log.status, "pattern timed out" in output) == ("error", True)
    assert logged_replies()[:2] == ["yes", SENTENCE]
    assert len(server.served) < 5
