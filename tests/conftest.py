import gc
import importlib.metadata
import json
import os
from functools import cache
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import settings
from loopback import Loopback

from fairdraw.cli import main

# Inspect makes many objects, and by default each full collection walks all that torch imported.
gc.set_threshold(200_000, 20, 100)
# It also lists every installed file for each task, which takes longer than most tests' runs.
importlib.metadata.packages_distributions = cache(importlib.metadata.packages_distributions)

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")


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
def evaluate(tmp_path):
    """Run a task through Inspect. Gives its log, its metrics and the results read back from it."""
    import inspect_ai
    from inspect_ai.model import GenerateConfig, get_model

    from fairdraw.report.from_logs import report_at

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
def fairdraw(tmp_path, monkeypatch):
    """Run the command in process, in an empty folder. Text arguments are split at spaces."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more, **options):
        arguments = [*line.split(), *map(os.fspath, more)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert "This is a bug" not in result.stderr, result.stderr
        if "--json" in arguments and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return run
