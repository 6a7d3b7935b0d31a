import gc
import json
import os
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

import pytest
import thrift
from _pytest import runner as pytest_runner
from click.testing import CliRunner
from hypothesis import settings
from loopback import Loopback

from fairdraw.cli import main

thrift.apply()

# Importing readline, as pytest does, sets COLUMNS for child processes, and output would follow it.
os.environ.pop("COLUMNS", None)
os.unsetenv("COLUMNS")

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return thrift.with_room(pytest_runner.pytest_runtest_protocol, item, nextitem)


def pytest_sessionfinish():
    gc.freeze()  # or pytest spends seconds collecting garbage before it exits


@pytest.fixture
def server(monkeypatch, no_waiting):
    """A loopback server, which every provider is pointed at."""
    with Loopback() as loopback:
        for name, value in loopback.environment.items():
            monkeypatch.setenv(name, value)
        yield loopback


@pytest.fixture
def no_waiting(monkeypatch):
    """Retry at once."""
    monkeypatch.setattr("fairdraw.solvers.calling.calls._FIRST_WAIT", 0)


@pytest.fixture
def in_full(monkeypatch):
    """Let Inspect lay out its hidden tables and keep its live buffer, as it does for a user."""
    monkeypatch.setattr("rich.console.Console.print", thrift.PRINT)


@pytest.fixture
def evaluate(tmp_path):
    """Run a task through Inspect. Gives its log, its metrics and the results read back from it."""
    import inspect_ai
    from inspect_ai.model import GenerateConfig, get_model

    from fairdraw.sources.eval_logs.reporting import report_at

    def run(task, model="openai/gpt-4o-mini", config=None, **options):
        source = get_model(model, config=GenerateConfig(**config or {}), memoize=False)
        quiet = {"display": "none", "log_realtime": False, "score_display": False}
        [log] = inspect_ai.eval(task, source, log_dir=str(tmp_path / "logs"), **quiet, **options)
        scores = log.results.scores if log.results else []
        results = report_at([log.location]).results
        return SimpleNamespace(
            log=log,
            metrics={name: m.value for score in scores for name, m in score.metrics.items()},
            results=results,
            result=results[0] if results else None,
        )

    return run


@pytest.fixture
def fairdraw(tmp_path, monkeypatch, request):
    """Run the command in process, in an empty folder. Text arguments are split at spaces."""
    from fairdraw.studies import runner

    monkeypatch.chdir(tmp_path)
    if "in_full" not in request.fixturenames:  # only a run that is killed needs the live buffer
        monkeypatch.setattr(runner, "eval_set", partial(runner.eval_set, log_realtime=False))

    def run(line, *more, **options):
        arguments = [*line.split(), *map(os.fspath, more)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert "This is a bug" not in result.stderr, result.stderr
        if "--json" in arguments and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return run


@pytest.fixture
def inspect(tmp_path, monkeypatch):
    """Run an `inspect` command in an empty folder, and give the log that is then there."""
    from inspect_ai.log import read_eval_log

    from fairdraw.params import paths

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(paths, "_STARTED_IN", tmp_path)
    monkeypatch.setattr("inspect_ai.model._model._models", {})  # as in a new process
    [script] = entry_points(group="console_scripts", name="inspect")
    commands = script.load().__globals__["inspect"]

    def run(line):
        result = CliRunner().invoke(commands, [*line.split(), "--display", "none"])
        assert result.exit_code == 0, (result.output, result.exception)
        [log] = Path("logs").iterdir()
        return read_eval_log(log)

    return run
