"""Every draw and unusable item as a row, for draws.csv and `draws_df`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from fairdraw.cells.cell import Cell
from fairdraw.redaction import redacted
from fairdraw.report.contents import Report
from fairdraw.stats.data.reading import Unusable

_OF_CELL = ("task", "prompt", "model", "model_version", "protocol", "temperature")
_OF_ITEM = ("epoch", "reply", "place", "draw", "unusable", "text")


def draw_columns(report: Report) -> list[str]:
    groups = {name: None for result in report.results for name in _of_cell(result.cell)}
    readings = (reading for result in report.results for reading in result.readings)
    contexts = (c for r in readings for c in (r.context or {}, *(r.item_contexts or ())))
    names = {name: None for context in contexts for name in context}
    of_cell = dict.fromkeys(_OF_CELL) | groups
    return ["cell", *of_cell, *_OF_ITEM, *(f"context.{name}" for name in names)]


def draw_rows(report: Report) -> Iterator[dict[str, Any]]:
    """A row for each item read. `cell` counts from 0; `epoch`, `reply` and `place` from 1."""
    safe = cache(redacted)
    for index, result in enumerate(report.results):
        cell = {"cell": index, **_of_cell(result.cell)}
        for number, reading in enumerate(result.readings):
            epoch = result.epochs[number].number if result.epochs else None
            reply = {**cell, "epoch": epoch, "reply": number + 1}
            reply |= {f"context.{name}": value for name, value in (reading.context or {}).items()}
            for place, item in enumerate(reading.items, start=1):
                context = reading.item_contexts[place - 1] if reading.item_contexts else {}
                row = {**reply, "place": place, **{f"context.{k}": v for k, v in context.items()}}
                if isinstance(item, Unusable):
                    yield {**row, "unusable": item.reason, "text": safe(item.text)}
                else:
                    yield {**row, "draw": item}


def _of_cell(cell: Cell) -> dict[str, Any]:
    groups = {f"group.{name}": value for name, value in cell.group.items()}
    field = {"field": cell.field} if cell.field else {}
    return {name: getattr(cell, name) for name in _OF_CELL} | field | groups
