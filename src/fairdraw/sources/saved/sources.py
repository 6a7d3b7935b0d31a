"""Open the files and folders that hold the replies."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fairdraw.errors import InputError
from fairdraw.files import Data, read_data
from fairdraw.files.formats import EXTENSIONS, REPLY
from fairdraw.files.header import IsValue
from fairdraw.files.left_out import BLANKS, LeftOut, is_about_run
from fairdraw.files.source import extension

_LONGEST_REPLY = 50  # lines
_WHOLE_FILE = "the text files hold paragraphs, so each file was read as one reply"
_PROSE = re.compile(r":\n|\n\n")
_DOCUMENT = re.compile(r"(readme|licen[cs]e|changelog)(\.\w+)?|thumbs\.db|desktop\.ini", re.I)
_CODE_OR_PICTURE = {".py", ".pyc", ".ipynb", ".r", ".sh", ".js", ".toml", ".png", ".jpg", ".svg"}


def open_sources(
    sources: Sequence[str],
    is_value: IsValue,
    notes: list[str],
    *,
    blanks: bool,
    also: Sequence[str] = (),
    readme: bool = False,
) -> list[Data]:
    """Each file once, in the order given; a folder's files in the order of their names.

    With `also`, the files may be documents, and a folder's files of these extensions are read too.
    With `readme`, so is its README.
    """
    others: list[str] = []
    paths = [path for source in sources for path in _files(source, others, also, readme)]
    distinct = {Path(path).resolve(): path for path in paths}
    if unread := [path for path in others if Path(path).resolve() not in distinct]:
        note_files(unread, "empty, or of an unknown type", notes)
    files = [
        read_data(path, is_value, blanks=blanks, document=bool(also)) for path in distinct.values()
    ]
    texts = [data.text.strip() for data in files if data.text is not None]
    short = all(text.count("\n") < _LONGEST_REPLY for text in texts)
    if len(texts) > 1 and short and any(map(_PROSE.search, texts)):
        return [_as_one_reply(data) if data.text else data for data in files]
    return files


def _as_one_reply(data: Data) -> Data:
    notes = tuple(note for note in data.notes if not note.startswith(BLANKS))
    return replace(data, value={REPLY: [data.text]}, notes=(*notes, _WHOLE_FILE))


def note_files(names: Sequence[str], why: str, notes: list[str]) -> None:
    """Note the files that gave no replies. Those named like `config.json` aren't meant to."""
    if about := [name for name in names if is_about_run(Path(name).stem)]:
        notes.append(f"Left out {some(about)}: {why}")
    if doubtful := [name for name in names if name not in about]:
        advice = "Name just the files to read, and analyze any in another layout separately"
        notes.append(LeftOut(f"Left out {some(doubtful)}: {why}. {advice}"))


def file_notes(files: Sequence[Data]) -> list[str]:
    """The files' notes, each given once and prefixed with the files that it applies to."""
    names: dict[str, list[str]] = {}
    for data in files:
        for note in data.notes:
            names.setdefault(note, []).append(data.name)
    return [type(note)(f"{some(group)}: {note}") for note, group in names.items()]


def is_readme(name: str) -> bool:
    return Path(name).stem.lower() == "readme"


def some(names: Sequence[str]) -> str:
    """Names in brief, for a message: "a.csv", or "a.csv and 3 more"."""
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def _files(source: str, others: list[str], also: Sequence[str], readme: bool) -> list[str]:
    """The files to read. `others` gets what else in a folder may hold replies."""
    folder = Path(source)
    if source == "-" or not folder.is_dir():
        return [source]
    known: list[str] = []
    for path in sorted(folder.rglob("*"), key=_natural):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        kind = extension(path.name)
        searched = path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK)
        about = _DOCUMENT.fullmatch(path.name) and not (readme and is_readme(path.name))
        if not (hidden or searched or about or kind in _CODE_OR_PICTURE):
            readable = kind in (*EXTENSIONS, *also) and path.is_file() and path.stat().st_size
            (known if readable else others).append(str(path))
    if not known:
        kinds = ", ".join(sorted([*EXTENSIONS, *also]))
        raise InputError(f"{source}: the folder has no file that ends in {kinds}. Name the files.")
    return known


def _natural(path: Path) -> str:
    """Sorts call2 before call10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))
