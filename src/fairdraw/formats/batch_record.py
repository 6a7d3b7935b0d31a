"""The record of a batch that was sent to a provider, and whose results have not been collected.

The records are in the user's own folder, since a rerun may have a new log folder.
"""

import secrets
from collections.abc import Collection
from pathlib import Path

import click

from fairdraw.errors import InputError
from fairdraw.formats.atomic import write_file
from fairdraw.formats.eval_log import Spec, digest
from fairdraw.formats.stored import DamagedError, Stored

FORMAT = 1


class BatchRecord(Stored):
    """One model's batched requests in one run.

    Attributes:
        model: Its name, with its provider's.
        prompts: The `prompt_key` of each prompt that was sent.
    """

    format: int
    model: str
    prompts: list[str]


def prompt_key(spec: Spec) -> str:
    return digest([spec.task, spec.prompt])


def records_folder() -> Path:
    return Path(click.get_app_dir("fairdraw"), "batches")


def new_record_path(model: str) -> Path:
    """A path for a record of this model that no other run will choose."""
    return records_folder() / f"{digest(model)}-{secrets.token_hex(4)}.json"


def record_paths(model: str) -> list[Path]:
    return sorted(records_folder().glob(f"{digest(model)}-*.json"))


def write_batch_record(path: Path, model: str, prompts: Collection[str]) -> None:
    record = BatchRecord(format=FORMAT, model=model, prompts=sorted(prompts))
    write_file(path, record.model_dump_json())


def read_batch_record(path: Path) -> BatchRecord:
    """The record at `path`. One that can't be read is an error, since it may stand for a batch."""
    try:
        return BatchRecord.from_file(path.read_bytes(), FORMAT, path)
    except DamagedError as error:
        raise InputError(
            f"{path}, the record of a batch, can't be read ({error}). Check at the provider that "
            "no batch is left, and then delete it"
        ) from None
