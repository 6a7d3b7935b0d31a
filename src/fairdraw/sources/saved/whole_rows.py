"""Files in which a whole row is one reply: questions, records, or transcripts with tool calls."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

from fairdraw.errors import InputError
from fairdraw.files import Data
from fairdraw.scorers.readers.questions import Question, of_object
from fairdraw.scorers.readers.records import values_in
from fairdraw.sources.saved.banks import places
from fairdraw.sources.saved.embedded import as_rows
from fairdraw.sources.saved.numbers import plain_numbers
from fairdraw.sources.saved.series import is_keyed, text_of
from fairdraw.sources.saved.sources import some
from fairdraw.sources.saved.tool_calls import replies_in, turns_of
from fairdraw.stats.spaces import Quiz, Records, Space

WHOLE, PLACE = "(whole row)", "(place)"
ASK_FIRST_INDEX = (
    "the keys are numbers, and nothing shows whether they count the options from 0 or from 1; "
    "pass -T first_index=0 or -T first_index=1"
)
_Row = dict[str, Any]


def with_whole_rows(
    files: Sequence[Data], space: Space, columns: Sequence[str], notes: list[str]
) -> list[Data] | None:
    """The files as lists of rows, each with its reply under `WHOLE`, if rows are replies."""
    key = columns[0] if columns else None
    if isinstance(space, Quiz) and len(columns) <= 1:
        per_file = [_table(data, partial(_has_key, key)) for data in files]
    elif isinstance(space, Records) and not columns:
        per_file = [_table(data, partial(_has_fields, space)) for data in files]
    else:
        return None
    if not any(per_file):
        return None
    tables = [[row for row, _ in rows] for rows in per_file]
    if isinstance(space, Quiz):
        banks = [[of_object(row, key) for row in rows] for rows in tables]
        replies = _bank_replies(files, banks, space, notes)
        per_file = [
            [
                (row | {PLACE: place}, around)
                for (row, around), place in zip(rows, places(data, table, bank), strict=True)
            ]
            for data, rows, table, bank in zip(files, per_file, tables, banks, strict=True)
        ]
    else:
        replies = _record_replies(tables, space, notes)
    paired = (zip(rows, texts, strict=True) for rows, texts in zip(per_file, replies, strict=True))
    return [
        replace(data, value=[around | row | {WHOLE: text} for (row, around), text in rows])
        for data, rows in zip(files, paired, strict=True)
    ]


def with_tool_calls(files: Sequence[Data], field: str, notes: list[str]) -> list[Data] | None:
    """The files with a reply under `WHOLE` for each message that calls the tool that `field` names.

    A turn with no such call is an unusable reply.
    """
    tool, _, argument = field.partition(".")
    tables = [_call_table(tool, data) for data in files]
    if not (argument and any(tables)):
        return None
    notes.append(f"Read the calls of the tool {tool}")
    return [
        replace(data, value=list(_call_rows(tool, rows)))
        for data, rows in zip(files, tables, strict=True)
    ]


def _call_table(tool: str, data: Data) -> list[tuple[_Row, _Row]]:
    rows = _table(replace(data, value=as_rows(data.value)), lambda row: bool(replies_in(tool, row)))
    # A file that is one message may hold its call twice, in two forms.
    message = data.value if isinstance(data.value, dict) and "tool_calls" in data.value else {}
    return [(message, {})] if len(rows) > 1 and len(replies_in(tool, message)) == 1 else rows


def _call_rows(tool: str, rows: Sequence[tuple[_Row, _Row]]) -> Iterator[_Row]:
    replies, turns = [replies_in(tool, row) for row, _ in rows], list(turns_of(r for r, _ in rows))
    answered = {None, *compress(turns, replies)}
    for (row, around), own, turn in zip(rows, replies, turns, strict=True):
        yield from (around | row | {WHOLE: text} for text in own or ["{}"] * (turn not in answered))
        answered.add(turn)


def _table(data: Data, is_row: Callable[[_Row], bool]) -> list[tuple[_Row, _Row]]:
    """A file's rows, each with the plain values around it, which --by and --context may name."""
    value = data.value
    if isinstance(value, dict) and all(isinstance(cells, list) for cells in value.values()):
        rows = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
        if len(set(map(len, value.values()))) == 1 and any(map(is_row, rows)):
            value = rows
    return _rows(value, is_row, {})


def _rows(value: Any, is_row: Callable[[_Row], bool], around: _Row) -> list[tuple[_Row, _Row]]:
    """The rows at any depth. If one member of a list is a row, all are, so bad ones are counted."""
    if isinstance(value, list):
        if any(isinstance(row, dict) and is_row(row) for row in value):
            return [(row if isinstance(row, dict) else {}, around) for row in value]
        return _batches(value, is_row, around)
    if not isinstance(value, dict):
        return []
    plain = around | {k: v for k, v in value.items() if not isinstance(v, dict | list)}
    if is_keyed({key: {} for key in value}):
        inner = _batches(list(value.values()), is_row, plain)
    else:
        inner = [row for member in value.values() for row in _rows(member, is_row, plain)]
    return [(value, around)] if len(inner) < 2 and is_row(value) else inner


def _batches(
    batches: list[Any], is_row: Callable[[_Row], bool], around: _Row
) -> list[tuple[_Row, _Row]]:
    """The rows within each member. If some have rows, the others stand for unusable ones."""
    found = [_rows(batch, is_row, around) for batch in batches]
    if not any(found):
        return []
    for batch, rows in zip(batches, found, strict=True):
        if not (rows or (isinstance(batch, dict) and "role" in batch)):
            rows += [({}, around)] * (len(batch) or 1 if isinstance(batch, list) else 1)
    return [row for rows in found for row in rows]


def _has_fields(space: Records, row: _Row) -> bool:
    """Whether a row has at least half of the fields, since one may match a column by chance."""
    values = values_in(space, row)
    return 2 * sum(not isinstance(v, list | dict | None) for v in values) >= len(values)


def _record_replies(tables: list[list[_Row]], space: Records, notes: list[str]) -> list[list[str]]:
    values = [[list(map(text_of, values_in(space, row))) for row in rows] for rows in tables]
    for index, name in enumerate(space.names):
        if not any(row[index] for rows in values for row in rows):
            known = ", ".join(next(row for rows in tables for row in rows))
            raise InputError(
                f"no row has the field {name}; the rows have {known[:300]}. Check the fields in "
                "-T file or, if one column holds the replies, name it with --column"
            )
        cells = [row[index] for rows in values for row in rows]
        if plain := plain_numbers(cells, [space.spaces[index].loosely], notes):
            for row in (row for rows in values for row in rows):
                row[index] = plain.get(row[index], row[index])
    return [[json.dumps(dict(zip(space.names, r, strict=True))) for r in rows] for rows in values]


def _has_key(key: str | None, row: _Row) -> bool:
    question = of_object(row, key)
    return bool(question and question.key and not question.key.startswith("["))


def _bank_replies(
    files: Sequence[Data], banks: list[list[Question | None]], space: Quiz, notes: list[str]
) -> list[list[str]]:
    """Each question as JSON, with a letter for its key if that was an index."""
    valid = [[question for question in bank if question] for bank in banks]
    [(size, _)] = Counter(len(q.options) for bank in valid for q in bank).most_common(1)
    if size != space.choices:
        raise InputError(f"most questions have {size} options; pass -T choices={size}")
    indexed = {
        data.name: bank for data, bank in zip(files, valid, strict=True) if _is_indexed(bank)
    }
    firsts = _first_indices(indexed, space, notes)
    return [
        [_written(question, firsts.get(data.name)) if question else "" for question in bank]
        for data, bank in zip(files, banks, strict=True)
    ]


def _is_indexed(bank: Sequence[Question]) -> bool:
    """Whether numeric keys are options' indices, and not their texts, as in an arithmetic quiz."""
    numbers = [question for question in bank if question.number() is not None]
    return 2 * sum(question.by_text() is None for question in numbers) >= len(numbers) > 0


def _first_indices(
    banks: dict[str, list[Question]], space: Quiz, notes: list[str]
) -> dict[str, int]:
    """Whether each file's keys count from 0 or 1. A file that doesn't show it follows the rest."""
    if space.first_index is not None:
        return dict.fromkeys(banks, space.first_index)
    firsts = {}
    for name, bank in banks.items():
        bases = {0 for q in bank if q.number() == 0}
        bases |= {1 for q in bank if q.number() == len(q.options)}
        if len(bases) > 1:
            raise InputError(
                f"{name}: some keys count from 0 and some from 1; mend them, or pass "
                "-T first_index=0 or -T first_index=1 to leave out those that don't fit"
            )
        if bases:
            firsts[name] = bases.pop()
    agreed = set(firsts.values())
    if unknown := [name for name in banks if name not in firsts]:
        if len(agreed) != 1:
            raise InputError(f"{some(unknown)}: {ASK_FIRST_INDEX}")
        firsts |= dict.fromkeys(unknown, min(agreed))
    for first in sorted(agreed):
        names = some([name for name in banks if firsts[name] == first])
        notes.append(f"{names}: took the keys to count from {first}; -T first_index says otherwise")
    return firsts


def _written(question: Question, first: int | None) -> str:
    key, number = question.key, question.number()
    if first is not None and number is not None:
        key = f"{chr(ord('A') + number - first)})" if 0 <= number - first < 26 else f"#{number}"
    elif (place := question.by_text()) is not None and number is not None:
        key = f"{chr(ord('A') + place)})"
    return json.dumps({"options": list(question.options), "answer": key})
