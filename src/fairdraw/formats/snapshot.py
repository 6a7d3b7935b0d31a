"""snapshot.json: a line for each cell's draws, to commit and to pass to `--against`.

Format 2 only adds keys to format 1, and may leave out a cell's draws, so one reader serves both.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from fairdraw.formats.eval_log import digest
from fairdraw.formats.saved_cell import SavedCell
from fairdraw.params.values import check_format

SNAPSHOT = "snapshot.json"
FORMAT = 2
_HARMLESS = re.compile(r"-?\d{1,9}(\.\d+)?|[A-Z]?")  # a number, or a quiz's letter


def is_harmless(text: str) -> bool:
    """Whether a text can't be a model's words, so that a snapshot may hold it as it is."""
    return _HARMLESS.fullmatch(text) is not None


def masked(text: str) -> str:
    """What stands for a text that may be a model's words. Equal texts stay equal."""
    return text if is_harmless(text) else f"unnamed {digest(text)[:8]}"


def write_snapshot(cells: Iterable[SavedCell], path: Path) -> None:
    """Write cells from which all that is private has already been taken."""
    stored = (cell.model_dump(exclude_unset=True) for cell in cells)
    lines = ",\n".join(json.dumps(cell, separators=(",", ":")) for cell in stored)
    path.write_text(f'{{"format": {FORMAT}, "snapshot": [\n{lines}\n]}}\n', encoding="utf-8")


def is_snapshot(document: object) -> bool:
    """Whether some JSON, which may have been cut off, is a snapshot."""
    match document:
        case {"format": int(), "snapshot": list()}:
            return True
    return False


def read_snapshot(path: Path) -> list[SavedCell]:
    """The cells of a snapshot of any format.

    Raises:
        ValueError, KeyError or TypeError: If it is damaged.
    """
    stored = json.loads(path.read_bytes())
    if stored["format"] != 1:
        check_format(stored["format"], FORMAT)
    cells = [
        SavedCell.model_validate({**each, "from_snapshot": True}) for each in stored["snapshot"]
    ]
    for cell in cells:
        _check_lists_fit(cell)
    return cells


def _check_lists_fit(cell: SavedCell) -> None:
    """Check that each of a cell's lists has an entry for each item, and that its places exist."""
    variables = cell.places.values()
    if any(max(places.each, default=0) >= places.of for places in variables):
        raise ValueError("a place is beyond the end of its list")
    columns = [cell.targets, *cell.contexts.values(), *(places.each for places in variables)]
    sizes = {len(column) for column in columns if column}
    if cell.lengths:
        sizes.add(sum(cell.lengths))
    if sizes - {len(cell.draws or ())}:
        raise ValueError("its lists differ in length")
