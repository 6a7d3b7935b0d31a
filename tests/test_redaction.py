import csv
import json
from pathlib import Path

import pytest
from loopback import Fail, Say

from fairdraw.redaction import brief, redacted

RUN = "run --model openai/gpt-4o-mini -T draws=1 -T prompts=random --log-dir logs"


def test_a_key_kept_in_dotenv_is_not_in_a_later_report(server, fairdraw, monkeypatch):
    key = server.environment["OPENAI_API_KEY"]
    server.script = lambda body: Fail(401, f"bad key {key}")
    fairdraw(RUN)
    monkeypatch.setenv("OPENAI_API_KEY", "another-that-shadows-it")
    Path(".env").write_text(f'export OPENAI_API_KEY="{key}"  # ours\n')
    terminal = fairdraw("report logs --out out").output
    assert "bad key [redacted]" in terminal
    files = [path.read_bytes() for path in Path("out").rglob("*.*")]
    assert any(b"bad key [redacted]" in text for text in files)
    assert not any(key.encode() in text for text in [terminal.encode(), *files])


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (
            "Incorrect API key provided: my-own-1234. See",
            "Incorrect API key provided: [redacted]. See",
        ),
        (f"401: {'0a1b' * 8} is revoked", "401: [redacted] is revoked"),
        (
            "no model Meta-Llama-3.1-405B-Instruct-Turbo",
            "no model Meta-Llama-3.1-405B-Instruct-Turbo",
        ),
    ],
)
def test_an_error_loses_what_could_be_someone_elses_key(error, shown):
    assert brief(error) == shown


def test_no_control_character_reaches_the_csv(server, fairdraw):
    hostile = "\x1b[2J\x9b\u202e\x07"
    server.script = lambda body: Say("yes", version=f"v{hostile}")
    fairdraw(f"{RUN} --out out -T", f"options=yes,n{hostile}o")
    text = Path("out/results.csv").read_text()
    assert not set("\x1b\x9b\u202e\x07") & set(text)
    [row] = csv.DictReader(text.splitlines())
    assert row["model_version"] == r"v\x1b[2J\x9b\u202e\x07"
    assert json.loads(row["params"])["options"] == ["yes", f"n{hostile}o"]


def test_a_key_in_a_header_is_redacted_from_a_command():
    assert "12345" not in redacted("""-M 'default_headers={"X-Api-Key": "hdrsecret12345"}'""")
