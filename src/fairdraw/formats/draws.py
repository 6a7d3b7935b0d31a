"""draws.csv: a row for each draw or unusable item, in order."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fairdraw.formats.csv_file import as_written, write_rows

DRAWS = "draws.csv"
_CONTEXT = "context."
_OF_ITEM = ("epoch", "reply", "place", "draw", "unusable", "text")


class CellColumns(NamedTuple):
    """What every row of one cell repeats. The fields are those of a `Cell`."""

    task: str
    prompt: str | None
    model: str | None
    model_version: str | None
    protocol: str | None
    temperature: float | None
    field: str | None
    group: Mapping[str, str]

    def by_column(self) -> dict[str, Any]:
        """The values by their columns' names. Only some cells have a field or a group."""
        values = self._asdict()
        del values["group"]
        if not self.field:
            del values["field"]
        return values | {f"group.{name}": value for name, value in self.group.items()}


_OF_EVERY_CELL = tuple(name for name in CellColumns._fields if name not in ("field", "group"))


class DrawRow(NamedTuple):
    """One item of one reply.

    Attributes:
        cell: Its cell's place in the results, from 0.
        epoch: From 1, as are `reply` and `place`. Saved replies have none.
        place: Its place in its reply.
        draw: None if it is unusable. When it is read back, it is the text that the file has.
        unusable: The reason, if it is. `text` is then an excerpt.
    """

    cell: int
    epoch: int | None
    reply: int
    place: int
    context: Mapping[str, str]
    draw: object = None
    unusable: str | None = None
    text: str | None = None


@dataclass(frozen=True)
class DrawTable:
    """The whole file. There may be millions of `rows`, so they may be made as they are written."""

    cells: Sequence[CellColumns]
    context_names: Sequence[str]
    rows: Iterable[DrawRow]

    def columns(self) -> list[str]:
        of_cells = [*_OF_EVERY_CELL, *(name for cell in self.cells for name in cell.by_column())]
        contexts = [_CONTEXT + name for name in self.context_names]
        return ["cell", *dict.fromkeys(of_cells), *_OF_ITEM, *contexts]

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row's values by their columns' names, without the columns that don't apply to it."""
        of_cells = [cell.by_column() for cell in self.cells]
        for row in self.rows:
            record = {"cell": row.cell, **of_cells[row.cell]}
            record.update(epoch=row.epoch, reply=row.reply, place=row.place)
            if row.unusable:
                record.update(unusable=row.unusable, text=row.text)
            else:
                record["draw"] = row.draw
            for name, value in row.context.items():
                record[_CONTEXT + name] = value
            yield record


def write_draws(table: DrawTable, path: Path) -> None:
    write_rows(table.columns(), table.records(), path)


def read_draws(path: Path) -> Iterator[DrawRow]:
    """The rows of a draws.csv. A row's `context` has only the values that aren't empty.

    Raises:
        ValueError, KeyError, TypeError or csv.Error: If it is damaged.
    """
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        contexts = [name for name in reader.fieldnames or () if name.startswith(_CONTEXT)]
        for row in reader:
            yield DrawRow(
                cell=int(row["cell"]),
                epoch=int(row["epoch"]) if row["epoch"] else None,
                reply=int(row["reply"]),
                place=int(row["place"]),
                context={
                    name.removeprefix(_CONTEXT): as_written(row[name])
                    for name in contexts
                    if row[name]
                },
                draw=None if row["unusable"] else as_written(row["draw"]),
                unusable=row["unusable"] or None,
                text=as_written(row["text"]) or None,
            )
