"""What a log folder remembers beside its logs.

Its `jobs` are those that were started there, so that a missing log is noticed. Its `efforts` are
what each model was sent for a reasoning effort.
"""

import json
from collections.abc import Mapping

import fsspec

from fairdraw.errors import InputError
from fairdraw.params.values import check_format

MANIFEST = "fairdraw-jobs.json"
FORMAT = 1


def read_manifest(folder: str, part: str = "jobs") -> dict[str, str]:
    """One part, such as each job's name by its key. It is empty if the folder has no manifest."""
    try:
        with fsspec.open(f"{folder}/{MANIFEST}", "rb") as file:
            stored = json.load(file)
        check_format(stored["format"], FORMAT)
        return dict(stored["jobs"] if part == "jobs" else stored.get(part, {}))
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}/{MANIFEST} can't be read ({error}); delete it") from None


def started_under(folder: str) -> dict[str, str]:
    """The jobs of a folder's manifest, and of those of the folders inside it."""
    files, root = fsspec.url_to_fs(folder)
    inner = [
        files.unstrip_protocol(path) for path, _, names in files.walk(root) if MANIFEST in names
    ]
    return {key: name for each in inner for key, name in read_manifest(each).items()}


def add_to_manifest(folder: str, entries: Mapping[str, str], part: str = "jobs") -> None:
    parts = {name: read_manifest(folder, name) for name in ("jobs", "efforts")}
    parts[part] |= entries
    text = json.dumps({"format": FORMAT, **parts}, indent=2)
    files, path = fsspec.url_to_fs(f"{folder}/{MANIFEST}")
    try:
        files.makedirs(path.rpartition("/")[0], exist_ok=True)
        with files.open(f"{path}.part", "w", encoding="utf-8") as file:
            file.write(text)
        files.mv(f"{path}.part", path)  # so that a kill in mid-write leaves the old list whole
    except OSError as error:
        raise InputError(
            f"{folder} can't be written ({error.strerror or error}); make room, or give another "
            "--log-dir"
        ) from None
