import json
import shlex
from pathlib import Path

import pytest

from fairdraw.cli.analyze import analyze
from fairdraw.sources.saved.analysis import analyze_files
from fairdraw.sources.saved.query import Query


@pytest.fixture
def analyzed(tmp_path, monkeypatch):
    """Save files, then give the results of an `analyze` command line. What isn't text is JSON."""
    monkeypatch.chdir(tmp_path)

    def analyzed(command, files):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            rows = content if name.endswith(".jsonl") else [content]
            text = content if isinstance(content, str) else "\n".join(map(json.dumps, rows))
            Path(name).write_text(text)
        given = analyze.make_context("analyze", shlex.split(command)).params
        given["where"] = [text.split("=", 1) for text in given["where"]]
        query = Query(**{name: given[name] for name in Query.__annotations__.keys() & given})
        return analyze_files(given["task"], query, given["params"]).results

    return analyzed


@pytest.fixture
def items(analyzed):
    """Each reply's items in the one cell, with `!` before the reason for an unusable one."""

    def items(command, files):
        [result] = analyzed(command, files)
        return [
            [f"!{item.reason}" if hasattr(item, "reason") else item for item in reading.items]
            for reading in result.readings
        ]

    return items
