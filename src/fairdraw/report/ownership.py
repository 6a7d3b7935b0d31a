"""Which files in an `--out` folder fairdraw wrote, and so may replace or remove.

A folder's record lists them with their digests, so a file that was edited since is the user's.
Releases before 0.2.0 kept no record. Their files are known by how they start and end.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from fairdraw.errors import InputError
from fairdraw.formats.atomic import replacing_in
from fairdraw.params.values import check_format

RECORD = ".fairdraw-files.json"
FORMAT = 1
FIGURES = "figures"
REMEDY = "remedy.py"
PAGE = "report.html"

_UNRECORDED = {
    "results.json": rb'\{\n  "format": 1,\n  "results": \[.*\n  "comparisons": \[.*\}\n',
    PAGE: rb"\s*<!doctype html>.{,2000}<title>fairdraw report</title>.*</html>\s*",
    "results.csv": rb"task,prompt,model,model_version,simulated,protocol,.*|\n",
    "draws.csv": rb"cell,task,prompt,model,model_version,protocol,temperature,.*",
    "snapshot.json": rb'\{"format": \d, "snapshot": \[\n.*\]\}\n',
    "summary.md": (
        rb"## (Were the random choices random|Did the choices change|What makes the choices random)"
        rb"\?\n.*\nMade on [^\n]* with fairdraw [^\n]*\n(\n    fairdraw [^\n]*\n)?"
    ),
    "tables.tex": rb"% Made on [^\n]* with fairdraw .*\\fairdrawend\n",
    REMEDY: (
        rb'"""Your prompt under the remedy `\w+`, as `fairdraw fix` confirmed it\..*'
        rb"\n(send = None\n\nAGENT = |def send\((?!.*\nAGENT = )).*    print\(decide\(\)\)\n"
    ),
}
_UNRECORDED_SVG = (
    rb'<svg [^>]* class="marks" [^>]*><rect [^>]* fill="#fff"/>'
    rb'.*font-family="Helvetica, Arial, sans-serif".*</svg>'
)
_UNRECORDED_PDF = rb"%PDF-.*/Producer \(svg2pdf\).*"
_FIGURE_NAME = re.compile(rf"{FIGURES}/[a-z0-9-]*\.(svg|pdf)")
_SECONDS_TO_WRITE = 300  # a file that is this much newer than the page was edited afterwards

REPORT_FILES = tuple(name for name in _UNRECORDED if name != REMEDY)


class _Record(BaseModel):
    """For each file, its digest. While a file is being replaced, it has its old and new ones."""

    format: int
    files: dict[str, list[str]]


def own_files(folder: Path) -> dict[str, str]:
    """The digest of each file in `folder` that is still as fairdraw wrote it."""
    if not os.path.lexists(folder / RECORD):
        return digests(folder, _unrecorded_files(folder))
    try:
        record = _Record.model_validate_json((folder / RECORD).read_bytes())
    except ValidationError:
        raise InputError(
            f"{folder / RECORD} is damaged; delete it, or give another --out"
        ) from None
    check_format(record.format, FORMAT)
    # A record may have come with a repository, so it can't name just any path.
    names = (name for name in record.files if name in _UNRECORDED or _FIGURE_NAME.fullmatch(name))
    found = digests(folder, (name for name in names if _is_plain_file(folder / name)))
    return {name: digest for name, digest in found.items() if digest in record.files[name]}


def check_replaceable(folder: Path, names: Iterable[str]) -> None:
    """Refuse to write files of these names in `folder`, if that would destroy one of the user's."""
    figures, ours = folder / FIGURES, own_files(folder)
    if figures.is_symlink() or figures.is_file():
        raise InputError(
            f"--out {folder} needs a folder at {figures}, which is a file or a link; "
            "move it, or give another --out"
        )
    present = [name for name in names if os.path.lexists(folder / name)]
    if foreign := [str(folder / name) for name in present if name not in ours]:
        raise InputError(
            f"--out {folder} would overwrite what fairdraw did not write there, or what was edited "
            f"since: {', '.join(foreign)}. Move that away, or give another --out"
        )
    for name in present:
        if not (folder / name).stat().st_mode & 0o200:
            raise InputError(f"{folder / name} is read-only; give another --out")


def write_record(folder: Path, *versions: Mapping[str, str]) -> None:
    """Record that a file in `folder` is ours if it has the digest that any of `versions` gives."""
    files: dict[str, list[str]] = {}
    for version in versions:
        for name, digest in version.items():
            files.setdefault(name, []).append(digest)
    with replacing_in(folder) as staging:
        text = _Record(format=FORMAT, files=files).model_dump_json(indent=2)
        (staging / RECORD).write_text(f"{text}\n", encoding="utf-8")


def digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: hashlib.sha256(_contents(folder / name)).hexdigest() for name in names}


def _contents(file: Path) -> bytes:
    """A file's bytes with Unix line ends, since git may change those in a checkout."""
    return file.read_bytes().replace(b"\r\n", b"\n")


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _unrecorded_files(folder: Path) -> Iterator[str]:
    """The files that fairdraw wrote in a folder that has no record."""

    def matches(file: Path, pattern: bytes) -> bool:
        return _is_plain_file(file) and bool(re.fullmatch(pattern, _contents(file), re.DOTALL))

    # Every release wrote these two. Without them, a file of ours is a copy that the user keeps.
    if not all(matches(folder / name, _UNRECORDED[name]) for name in (PAGE, "results.json")):
        return
    names = [name for name, pattern in _UNRECORDED.items() if matches(folder / name, pattern)]
    for svg in (folder / FIGURES).glob("*.svg"):
        pdf = svg.with_suffix(".pdf")
        pair = [f"{FIGURES}/{svg.name}", f"{FIGURES}/{pdf.name}"]
        named_by_us = _FIGURE_NAME.fullmatch(pair[0])
        if named_by_us and matches(svg, _UNRECORDED_SVG) and matches(pdf, _UNRECORDED_PDF):
            names += pair
    latest = (folder / PAGE).stat().st_mtime + _SECONDS_TO_WRITE
    yield from (name for name in names if (folder / name).stat().st_mtime <= latest)
