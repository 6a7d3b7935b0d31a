"""Write rows as CSV that a spreadsheet will show, and never run."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fairdraw.formats.escaping import plain

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def write_rows(columns: Sequence[str], table: Iterable[Mapping[str, object]], path: Path) -> None:
    """Write each row's values under `columns`. Lists and objects become JSON."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column)) for column in columns] for row in table)


def _cell(value: object) -> object:
    """A value that a spreadsheet or a terminal will show, and never act on."""
    if isinstance(value, dict | list | tuple):
        text = json.dumps(value, ensure_ascii=False)
        return text if plain(text) == text else json.dumps(value)
    if not isinstance(value, str):
        return value
    return plain(f"'{value}" if _is_formula(value) else value)


def _is_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(_FORMULA_STARTS)


def as_written(cell: str) -> str:
    """A cell's text without the apostrophe that kept it from being run."""
    guarded = cell.startswith("'") and _is_formula(cell[1:])
    return cell[1:] if guarded else cell
