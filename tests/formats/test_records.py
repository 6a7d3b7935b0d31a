"""The files that fairdraw keeps for itself. Never edit records/, which holds their format 1."""

import json
import shutil
from pathlib import Path

import pytest

from fairdraw.errors import InputError
from fairdraw.formats import batch_record, ownership
from fairdraw.formats.manifest import MANIFEST, add_to_manifest, read_manifest, started_under

RECORDS = Path(__file__).parent / "records"
BATCH = "run coin_flip -T prompts=random -T draws=2 --model openai/gpt-4o-mini --batch"


@pytest.fixture
def left_batch(tmp_path, monkeypatch):
    """The path of a stored record, in a user's folder of this test's own."""
    for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    [path] = shutil.copytree(RECORDS / "batches", batch_record.records_folder()).iterdir()
    return path


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(RECORDS / "out", tmp_path / "out")


def test_a_stored_record_of_a_batch_keeps_it_from_being_sent_again(server, fairdraw, left_batch):
    run = fairdraw(BATCH)
    assert (run.exit_code, server.requests) == (2, [])
    assert "was never collected" in run.stderr
    assert str(left_batch) in run.stderr


def test_a_record_of_a_batch_is_written_as_it_was_stored(left_batch):
    record, path = batch_record.read_batch_record(left_batch), left_batch.with_name("new.json")
    batch_record.write_batch_record(path, record.model, record.prompts)
    assert json.loads(path.read_text()) == json.loads(left_batch.read_text())


@pytest.mark.parametrize(
    ("text", "words"), [('{"format": 1, "mod', "can't be read"), ('{"format": 2}', "upgrade")]
)
def test_no_batch_is_sent_past_a_record_that_cannot_be_read(
    server, fairdraw, left_batch, text, words
):
    left_batch.write_text(text)
    run = fairdraw(BATCH)
    assert (run.exit_code, server.requests) == (2, [])
    assert (words in run.stderr, str(left_batch) in run.stderr) == (True, True)


def test_a_stored_list_of_files_owns_those_that_are_unedited(out):
    assert set(ownership.own_files(out)) == {"summary.md", "tables.tex"}
    (out / "tables.tex").write_bytes(b"% The old tables\r\n")
    (out / "summary.md").write_text("My own remarks")
    assert set(ownership.own_files(out)) == {"tables.tex"}


def test_a_list_of_files_is_written_as_it_was_stored(out):
    stored, new = (out / ownership.RECORD).read_text(), ownership.own_files(out)
    (out / "tables.tex").write_text("% The old tables\n")
    ownership.write_record(out, ownership.digests(out, ["tables.tex"]), new)
    assert json.loads((out / ownership.RECORD).read_text()) == json.loads(stored)


@pytest.mark.parametrize(
    ("text", "words"), [("{", "is damaged"), ('{"format": 2, "paths": []}', "upgrade")]
)
def test_a_list_of_files_that_cannot_be_read_is_refused(out, text, words):
    (out / ownership.RECORD).write_text(text)
    with pytest.raises(InputError, match=words):
        ownership.own_files(out)


@pytest.mark.parametrize("scheme", ["", "memory://"])
def test_a_manifest_keeps_its_jobs_and_efforts_in_a_folder_or_at_a_url(tmp_path, scheme):
    folder = f"{scheme}{tmp_path.as_posix()}/logs"
    add_to_manifest(folder, jobs={"a": "first"})
    add_to_manifest(folder, efforts={"model": "low"})
    add_to_manifest(folder, jobs={"b": "second"})
    manifest = read_manifest(folder)
    assert (manifest.jobs, manifest.efforts) == ({"a": "first", "b": "second"}, {"model": "low"})


def test_a_failed_write_leaves_the_list_of_jobs_whole(tmp_path, monkeypatch):
    add_to_manifest(str(tmp_path), jobs={"a": "first"})
    monkeypatch.setattr("json.dumps", lambda *given, **more: "{" * 9000 + "\ud800")
    with pytest.raises(UnicodeError):
        add_to_manifest(str(tmp_path), jobs={"b": "second"})
    assert read_manifest(str(tmp_path)).jobs == {"a": "first"}
    assert [path.name for path in tmp_path.iterdir()] == [MANIFEST]


def test_half_a_manifest_that_a_killed_run_left_is_passed_over(tmp_path):
    add_to_manifest(str(tmp_path), jobs={"a": "first"})
    (tmp_path / ".fairdraw-x1.part").mkdir()
    (tmp_path / ".fairdraw-x1.part" / MANIFEST).write_text('{"form')
    assert started_under(str(tmp_path)) == {"a": "first"}
