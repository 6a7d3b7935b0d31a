"""A key that a provider's error quotes is neither logged nor printed."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from batch_server import BatchServer
from inspect_ai.log import read_eval_log
from loopback import Fail, Raw, in_turn

FLIPS = "-T draws=1 -T prompts=random"
SECRET = "open-sesame-4711"


def logged():
    """All the text of the one log in logs/."""
    [file] = Path("logs").glob("*.eval")
    return read_eval_log(file).model_dump_json()


@pytest.mark.parametrize(
    ("model", "status"),
    [
        ("openai/gpt-4o-mini", 401),
        ("openai/gpt-4o-mini", 400),
        ("openai/gpt-5", 429),
        ("anthropic/claude-haiku-4-5", 403),
        ("google/gemini-2.0-flash", 400),
    ],
)
def test_a_key_from_the_environment_is_not_logged(server, inspect, model, status):
    key = server.environment[f"{model.partition('/')[0].upper()}_API_KEY"]
    server.script = in_turn(Fail(status, f"refused {key} today"))
    inspect(f"eval fairdraw/coin_flip --model {model} {FLIPS} --max-retries 1")
    assert "refused [redacted] today" in logged()
    assert key not in logged()


@pytest.mark.parametrize(
    "argument", [f"api_key={SECRET}", f'default_headers={{"X-Gateway-Auth":"{SECRET}"}}']
)
def test_a_key_from_the_model_arguments_is_not_logged(server, inspect, argument):
    server.script = in_turn(Fail(401, f"refused {SECRET} today"))
    inspect(f"eval fairdraw/coin_flip --model openai/gpt-4o-mini {FLIPS} -M {argument}")
    assert "refused [redacted] today" in logged()
    assert SECRET not in logged()


@pytest.mark.parametrize(
    "failure",
    [
        Fail(400, f"{SECRET} is over the maximum context length", "context_length_exceeded"),
        Raw({"error": {"code": 401, "message": f"refused {SECRET}"}}),
    ],
    ids=["as if the model had said it", "with status 200"],
)
def test_a_key_in_an_error_that_is_not_raised_is_not_logged(server, fairdraw, monkeypatch, failure):
    monkeypatch.setenv("GATEWAY_TOKEN", SECRET)
    server.script = in_turn(failure)
    fairdraw(f"run coin_flip --model openrouter/some/model {FLIPS} --log-dir logs")
    assert "[redacted]" in logged()
    assert SECRET not in logged()


def test_a_reply_that_equals_a_secret_stays_a_draw(server, inspect, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", "password123")
    server.script = in_turn("password123")
    log = inspect("eval fairdraw/passwords --model openai/gpt-4o-mini -T draws=1")
    assert log.samples[0].output.completion == "password123"


def test_a_key_in_the_error_of_creating_a_batch_is_not_printed(fairdraw, monkeypatch, tmp_path):
    class Refusing(BatchServer):
        def answer(self, path, body):
            if path.endswith("/batches"):
                return 403, {"error": {"message": f"refused {SECRET} today"}}
            return super().answer(path, body)

    model = {"model": "openai/gpt-4o-mini", "config": {"batch": {"send_delay": 0.1, "tick": 0.05}}}
    Path("s.yaml").write_text(json.dumps({"tasks": ["coin_flip"], "models": [model]}))
    home = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), str(tmp_path))
    with Refusing() as server:
        for name, value in (server.environment | home | {"OPENAI_API_KEY": SECRET}).items():
            monkeypatch.setenv(name, value)
        run = fairdraw("run s.yaml -T draws=2 -T prompts=random --log-dir logs")
    assert re.search(r"Error creating batch.*refused \[redacted\] today", run.output)
    assert SECRET not in run.output + logged()


def test_inspect_eval_neither_prints_a_key_nor_traces_it(server, tmp_path):
    key = server.environment["OPENAI_API_KEY"]
    server.script = in_turn(Fail(401, f"refused {key} today"))
    line = f"eval fairdraw/coin_flip --model openai/gpt-4o-mini {FLIPS} --log-format json"
    done = subprocess.run(
        [Path(sys.executable).with_name("inspect"), *line.split(), "--display", "conversation"],
        cwd=tmp_path,
        env=os.environ | {"INSPECT_TRACE_FILE": str(tmp_path / "trace.log"), "COLUMNS": "300"},
        capture_output=True,
        text=True,
    )
    assert "refused [redacted] today" in done.stdout
    assert key not in done.stdout + done.stderr
    files = [*tmp_path.glob("trace.log*"), *tmp_path.glob("logs/*.json")]
    assert len(files) == 2
    for file in files:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as text:
            assert key not in text.read()
