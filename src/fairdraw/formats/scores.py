"""Where a score keeps what was read: a JSON list with an entry for each reply.

The viewer always shows a score's value, so that is for people. Reports read Inspect's quick
summaries, which cut each entry of a score's metadata at 1,024 characters and collapse its spaces,
so the JSON goes there in pieces that have no spaces.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from fairdraw.errors import InputError
from fairdraw.formats.eval_log import KEY
from fairdraw.stats.data.reading import Item, Reading, Unusable
from fairdraw.stats.scores.readout import Probe

FORMAT = 2
_PIECE_CHARS = 1000
# The keys that differ from the fields of a `Reading`.
_KEYS = {
    "same_chat": "follows",
    "called_tool": "called",
    "obeyed": "followed",
    "tokens_used": "usage",
    "second_reading": "second",
}
_FIELDS = {_KEYS.get(field.name, field.name): field.name for field in fields(Reading)}


def as_metadata(read: Sequence[Reading] | Probe) -> dict[str, Any]:
    """The entries of a score's metadata that hold what was read."""
    rows = _probe_rows(read) if isinstance(read, Probe) else list(map(_row, read))
    text = json.dumps(rows, separators=(",", ":")).replace(" ", r"\u0020")
    pieces = [text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS)]
    numbered = {f"readings.{place}": piece for place, piece in enumerate(pieces)}
    return {"format": FORMAT, "readings": len(pieces), **numbered}


def from_metadata(value: object, metadata: Mapping[str, Any]) -> list[Reading] | Probe:
    """What was read, from the value and metadata of a score of any format."""
    if "format" not in metadata:
        metadata = _from_format_1(value, metadata)
    if metadata["format"] > FORMAT:
        raise InputError(
            f"its scores have format {metadata['format']}; upgrade fairdraw to read it"
        )
    rows = json.loads("".join(metadata[f"readings.{i}"] for i in range(metadata["readings"])))
    if rows and rows[0].keys() & {"tokens", "explored"}:
        replies = [row["explored"] for row in rows if "explored" in row]
        return Probe(_reading(rows[0], False), rows[0].get("tokens", ()), replies)
    # Only the first choice of a response has its digests, so any reply without them shared one.
    packed = any(row.get("response") is None for row in rows)
    packed &= not metadata.get(KEY, {}).get("in_process")
    return [_reading(row, same_pack=packed and place > 0) for place, row in enumerate(rows)]


def _from_format_1(value: object, metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Format 2's metadata for a score of format 1, whose value was the JSON of its readings."""
    return {**metadata, "format": 2, "readings": 1, "readings.0": str(value)}


def _probe_rows(probe: Probe) -> list[dict[str, object]]:
    row = _row(probe.call)
    explored = [row | {"explored": reply} for reply in probe.replies]
    return explored or [row | {"tokens": probe.first_tokens}]


def _row(reading: Reading) -> dict[str, object]:
    def stored(item: Item) -> object:
        return {"unusable": item.reason, "text": item.text} if isinstance(item, Unusable) else item

    values = ((f.name, getattr(reading, f.name), f.default) for f in fields(reading))
    given = {_KEYS.get(name, name): value for name, value, default in values if value != default}
    if reading.told is not None:
        given["told"] = [stored(item) for item in reading.told]
    return given | {"items": [stored(item) for item in reading.items]}


def _reading(row: Mapping[str, Any], same_pack: bool) -> Reading:
    def item(stored: Any) -> Item:
        if isinstance(stored, dict):
            return Unusable(stored["unusable"], stored["text"])
        return tuple(stored) if isinstance(stored, list) else stored

    given = {_FIELDS[key]: value for key, value in row.items() if key in _FIELDS}
    given.update(items=tuple(map(item, row["items"])), same_pack=same_pack)
    if "told" in row:
        given["told"] = tuple(map(item, row["told"]))
    return Reading(**given)
