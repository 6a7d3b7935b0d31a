""".fairdraw-files.json: which files in an `--out` folder fairdraw wrote, and so may replace.

A folder's record lists them with their digests, so a file that was edited since is the user's.
Releases before 0.2.0 kept no record. Their files are known by how they start and end.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from fairdraw.errors import InputError
from fairdraw.formats.atomic import write_file
from fairdraw.formats.draws import DRAWS
from fairdraw.formats.results import RESULTS, RESULTS_CSV
from fairdraw.formats.snapshot import SNAPSHOT
from fairdraw.formats.stored import DamagedError, Stored

RECORD = ".fairdraw-files.json"
FORMAT = 1
FIGURES = "figures"
REMEDY = "remedy.py"
PAGE = "report.html"

# By name, the pattern of each file as the releases that kept no record wrote it.
_UNRECORDED = {
    RESULTS: rb'\{\n  "format": 1,\n  "results": \[.*\n  "comparisons": \[.*\}\n',
    PAGE: rb"\s*<!doctype html>.{,2000}<title>fairdraw report</title>.*</html>\s*",
    RESULTS_CSV: rb"task,prompt,model,model_version,simulated,protocol,.*|\n",
    DRAWS: rb"cell,task,prompt,model,model_version,protocol,temperature,.*",
    SNAPSHOT: rb'\{"format": \d, "snapshot": \[\n.*\]\}\n',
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


class _Record(Stored):
    """For each file, its digest. While a file is being replaced, it has its old and new ones."""

    format: int
    files: dict[str, list[str]]


def own_files(folder: Path) -> dict[str, str]:
    """The digest of each file in `folder` that is still as fairdraw wrote it."""
    if not os.path.lexists(folder / RECORD):
        return digests(folder, _unrecorded_files(folder))
    try:
        record = _Record.from_file((folder / RECORD).read_bytes(), FORMAT, folder / RECORD)
    except DamagedError:
        raise InputError(
            f"{folder / RECORD} is damaged; delete it, or give another --out"
        ) from None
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
    foreign = [str(folder / name) for name in present if name not in ours]
    if foreign:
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
    text = _Record(format=FORMAT, files=files).model_dump_json(indent=2)
    write_file(folder / RECORD, f"{text}\n")


def digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """By name, the SHA-256 of each of these files."""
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
    if not all(matches(folder / name, _UNRECORDED[name]) for name in (PAGE, RESULTS)):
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
