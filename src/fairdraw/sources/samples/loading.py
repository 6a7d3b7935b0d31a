"""The cells at a path: a snapshot, an `--out` folder, eval logs or a file of replies.

Each is given in the form of `snapshot.saved_cell`.
"""

import csv
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, NonNegativeInt, PositiveInt
from pydantic_core import from_json

from fairdraw.errors import InputError
from fairdraw.formats.eval_log import Spec, effort_in
from fairdraw.params.values import check_format
from fairdraw.redaction import brief
from fairdraw.report import snapshot
from fairdraw.report.contents import Report
from fairdraw.report.csv_file import as_written
from fairdraw.report.snapshot import OF_CELL, saved_cell
from fairdraw.sources.saved.analysis import analyze_files
from fairdraw.sources.saved.query import Query
from fairdraw.sources.saved.table import has_replies_in_json

Saved: TypeAlias = dict[str, Any]
_RESULTS, _DRAWS = "results.json", "draws.csv"


class _Places(BaseModel):
    """Each draw's place among the values that a prompt file lists for a variable."""

    of: PositiveInt
    each: list[NonNegativeInt]
    mattered: bool


class _SnapshotCell(BaseModel, extra="allow"):
    task: str
    params: dict[str, Any]
    runs: list[str] = []
    draws: list[Any] | None
    lengths: list[PositiveInt] | None
    contexts: dict[str, list[str]]
    targets: list[tuple[list[str], list[float]]] | None = None
    places: dict[str, _Places] = {}
    draws_are_places: bool = False
    withheld: dict[str, bool] = {}


def is_out_folder(path: str) -> bool:
    """Whether the sample is the results or snapshot in this folder, and nothing else there."""
    return _is_results(Path(path, _RESULTS)) or Path(path, snapshot.SNAPSHOT).is_file()


def is_logs(path: str) -> bool:
    """Whether the sample is eval logs."""
    if is_out_folder(path):
        return False
    return "://" in path or Path(path).suffix == ".eval" or _holds_logs(Path(path))


def files_of(path: str) -> list[str]:
    """The files or folders that the sample at `path` is read from."""
    if is_out_folder(path):
        return [str(Path(path, name)) for name in (_RESULTS, _DRAWS, snapshot.SNAPSHOT)]
    if _is_results(Path(path)):
        return [path, str(Path(path).with_name(_DRAWS))]
    return [path]


def stored_cells(path: str) -> list[Saved] | None:
    """The cells that fairdraw stored at `path`; None if it holds replies to be read."""
    place = Path(path)
    if "://" not in path and not place.exists():
        raise InputError(f"{path} does not exist; make it with --out, in a run without --against")
    try:
        if _is_results(place / _RESULTS) or _is_results(place):
            return _of_results(place if place.is_file() else place / _RESULTS)
        if (place / snapshot.SNAPSHOT).is_file():
            return _of_snapshot(place / snapshot.SNAPSHOT)
        if _is_snapshot(place):
            return _of_snapshot(place)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, OSError, csv.Error) as error:
        raise InputError(
            f"{path} is damaged ({brief(error):.100}); write it again with --out"
        ) from None
    if is_logs(path):
        from fairdraw.sources.eval_logs.reporting import report_at

        return _of_report(report_at([path]), path)
    return None


def _json_in(file: Path) -> object:
    """What a .json file holds, or its start if it was cut off. None for any other file."""
    if file.suffix != ".json" or not file.is_file():
        return None
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"can't open {file} ({error.strerror}). Check the path.") from None
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    with suppress(ValueError):
        return from_json(content, allow_partial=True)
    return None


def _is_results(file: Path) -> bool:
    """Whether a file is our results.json, even if damaged, and not a user's of the same name."""
    if file.name != _RESULTS or not file.is_file():
        return False
    match _json_in(file):
        case None | {"format": int()}:
            return True
    return False


def _is_snapshot(file: Path) -> bool:
    match _json_in(file):
        case {"format": int(), "snapshot": list()}:
            return True
    return False


def _is_json_log(file: Path) -> bool:
    """Whether a file is an eval log in Inspect's JSON format."""
    match _json_in(file):
        case {"version": int(), "status": str(), "eval": dict()}:
            return True
    return False


def _holds_logs(place: Path) -> bool:
    """Whether a file is an eval log in JSON, or a folder has any eval log."""
    if place.is_file():
        return _is_json_log(place)
    return any(place.rglob("*.eval")) or any(map(_is_json_log, place.glob("*.json")))


def _of_report(report: Report, path: str) -> list[Saved]:
    if report.unread:
        why = ". ".join(report.notes)
        raise InputError(
            f"part of {path} was not read. {why}. If it needs flags of its own, audit it first "
            "with --out DIR, and name DIR"
        )
    return [saved_cell(result) for result in report.results if result.readings]


def _of_snapshot(file: Path) -> list[Saved]:
    stored = json.loads(file.read_bytes())
    if stored["format"] != 1:  # format 2 only adds keys to it, and may leave out the draws
        check_format(stored["format"], snapshot.FORMAT)
    for cell in (cells := list(map(_SnapshotCell.model_validate, stored["snapshot"]))):
        places, count = cell.places.values(), len(cell.draws or ())
        columns = filter(None, [cell.targets, *cell.contexts.values(), *(p.each for p in places)])
        if any(max(p.each, default=0) >= p.of for p in places):
            raise ValueError("a place is beyond the end of its list")
        if {*map(len, columns), sum(cell.lengths or [count])} != {count}:
            raise ValueError("its lists differ in length")
    return [dict.fromkeys(OF_CELL) | cell.model_dump() for cell in cells]


def _of_results(file: Path) -> list[Saved]:
    """Where there is no draws.csv, as in the first release, the counts stand in for the draws."""
    stored, rows = json.loads(file.read_bytes()), defaultdict(list)
    check_format(stored["format"], 1)
    if (draws := file.with_name(_DRAWS)).is_file():
        with draws.open(encoding="utf-8-sig", newline="") as opened:
            for row in csv.DictReader(opened):
                rows[int(row["cell"])].append(row)
    beside = file.with_name(snapshot.SNAPSHOT)  # only this names the runs
    runs = (
        [run for cell in _of_snapshot(beside) for run in cell["runs"]] if beside.is_file() else []
    )
    cells = []
    for index, result in enumerate(stored["results"]):
        if result["replies"]:
            effort = effort_in(result.get("settings") or {})
            drawn = _of_rows(rows[index], result) if rows else _of_counts(result)
            cells.append(
                {key: result.get(key) for key in OF_CELL} | {"effort": effort, "runs": runs} | drawn
            )
    return cells


def _of_rows(rows: list[dict[str, str]], result: Saved) -> Saved:
    draws = [None if row["unusable"] else as_written(row["draw"]) for row in rows]
    if len(draws) - draws.count(None) != result["draws"]:
        raise ValueError(f"{_DRAWS} and {_RESULTS} differ in their number of draws")
    whole = "epoch" if result["protocol"] == "conversation" else "reply"
    names = [name for name in rows[0] if name.startswith("context.") and any(r[name] for r in rows)]
    return {
        "draws": draws,
        "lengths": [len(list(reply)) for _, reply in groupby(row[whole] for row in rows)],
        "contexts": {n.partition(".")[2]: [as_written(row[n]) for row in rows] for n in names},
    }


def _of_counts(result: Saved) -> Saved:
    """The draws, sorted, which shows that their order is unknown. Some spaces have no counts."""
    draws = [outcome for outcome, count in (result["counts"] or {}).items() for _ in range(count)]
    lost = round(len(draws) * (1 / (result["usable"] or 1) - 1))
    return {"draws": draws + [None] * lost if draws else None, "lengths": None, "contexts": {}}


def reply_cells(path: str, spec: Spec, like: Query | None) -> list[Saved]:
    """A file's replies to the question of `spec`, read with those flags of `like` that fit it."""
    query = replace(like or Query([]), sources=[path], lenient=True)
    if not like and spec.contexts:
        names = spec.contexts[0] if isinstance(spec.contexts, list | tuple) else spec.contexts
        query = replace(query, context=list(names))
    plain = spec.model_copy(update={"tolerance": None, "early_stop": False, "reader": None})
    if spec.field and not has_replies_in_json(query, plain):  # People give the answer itself.
        plain = plain.model_copy(update={"field": None})
    return _of_report(analyze_files(plain, query, {}), path)
