"""Get the replies out of files, each with its stop reason, group and context."""

import gc
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, groupby
from operator import itemgetter
from typing import NamedTuple

from fairdraw.errors import InputError
from fairdraw.files import Data
from fairdraw.files.left_out import LeftOut
from fairdraw.files.problem import quoted
from fairdraw.formats.eval_log import Spec
from fairdraw.paths import EACH
from fairdraw.sources.saved import traces
from fairdraw.sources.saved.banks import DOCUMENTS, with_questions
from fairdraw.sources.saved.counts import (
    Counted,
    find_counts,
    whole_counts,
    with_outcomes_as_header,
)
from fairdraw.sources.saved.embedded import opened_along
from fairdraw.sources.saved.finding import (
    count_draws,
    find_across,
    find_replies,
    holds_lists_of_replies,
    is_only_draws,
    likely_paths,
)
from fairdraw.sources.saved.passed_over import note_columns, rivals, with_poor_columns
from fairdraw.sources.saved.printed import with_matching_lines, with_printed_counts
from fairdraw.sources.saved.series import Series, select, shared_steps
from fairdraw.sources.saved.sources import file_notes, note_files, open_sources
from fairdraw.sources.saved.survey import NOT_MODEL, THINKING_CHANNEL, Survey, channel_beside
from fairdraw.sources.saved.where import kept_where
from fairdraw.sources.saved.whole_rows import PLACE, WHOLE, with_tool_calls, with_whole_rows
from fairdraw.stats.spaces import Game, Quiz
from fairdraw.stats.spaces.game import OPPONENT

_CUT_OFF = re.compile(
    r"(?<![a-z])(length|max_?(output_?)?tokens|context_window_exceeded)\b", re.IGNORECASE
)
_BUILT_IN_PATHS = ("file", "column", "key")


@dataclass(frozen=True)
class Query:
    """Where the replies are, and what goes with each. The flags of `analyze` have these names.

    If it is `lenient`, a path that the files lack is dropped, unless the target needs it.
    """

    sources: Sequence[str]
    columns: Sequence[str] = ()
    by: Sequence[str] = ()
    context: Sequence[str] = ()
    across: bool = False
    counts: bool = False
    lenient: bool = False
    where: Sequence[tuple[str, str]] = ()


class Row(NamedTuple):
    """One saved reply.

    Attributes:
        cells: Its text, which is in several parts only if it was read across columns.
        group: Its value at each path of `Query.by`.
        context: Its value at each path of `Query.context`.
        same_chat: It continues the column or conversation of the row before it.
        times: How often it came up, in a table of counts.
        place: Where it stands, if it is a question of a bank.
    """

    cells: tuple[str, ...]
    cut_off: bool = False
    group: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    same_chat: bool = False
    times: int = 1
    place: str = ""


class _Replies(NamedTuple):
    """A path to replies, with those to stop reasons and speakers. `split`: lists hold replies."""

    path: str
    split: bool
    stop: str | None
    speaker: str | None


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause garbage collection: rows hold no cycles, and rescanning a million of them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def read_rows(query: Query, spec: Spec, notes: list[str]) -> tuple[list[Row], Survey, Query]:
    """The replies, in order. `spec` helps to find them, and `notes` gets what was assumed.

    The query is given back as it was applied.
    """
    if query.across and query.counts:
        raise InputError("pass --across or --counts, not both; --counts reads a row of counts too")
    files, query = _opened(query, spec, notes)
    survey = Survey(files)
    if query.lenient:
        columns, by, context = (
            [path for path in paths if survey.series(path) or path in spec.space.variables]
            for paths in (query.columns, query.by, query.context)
        )
        where = [pair for pair in query.where if survey.series(pair[0])]
        query = replace(query, columns=columns, by=by, context=context, where=where)
    if isinstance(spec.space, Game) and survey.series(OPPONENT) and OPPONENT not in query.columns:
        query = replace(query, context=list(dict.fromkeys([*query.context, OPPONENT])))
    given, tested = query, list(dict.fromkeys(path for path, _ in query.where))
    query = replace(query, context=[*query.context, *tested])  # until the rows have been chosen
    beside = [*query.by, *query.context]
    for path in [*query.columns, *(path for path in beside if path not in _BUILT_IN_PATHS)]:
        if not survey.series(path) and not any(select(data.value, path) for data in files):
            raise survey.refuse(f"no column is named {quoted(path, 80)}. Use one of", [], ".")
    taken = {survey.steps(path) for path in beside if survey.series(path)}
    free = [path for path in survey.leaves if not taken or survey.steps(path) not in taken]
    if survey.too_wide and not query.columns:
        notes.append(LeftOut("There are too many columns to look at. Name them with --column"))

    if query.counts:
        counted = find_counts(survey, spec, query.columns, free, notes)
        per_file = [list(_count_rows(data, counted(data), query)) for data in files]
    else:
        paths, across = _reply_paths(survey, spec, query, free, notes)
        described = [_describe(survey, spec, path, notes) for path in paths]
        runs = [*paths, *likely_paths(survey, spec, free)] if len(paths) > 1 and not across else []
        rows_of = _across if across else partial(_down, runs=runs)
        per_file = [list(rows_of(data, described, query)) for data in files]
    rows = [row for file_rows in per_file for row in file_rows]
    if not rows:
        raise survey.refuse("there are no replies there. With --column, pick one of", [], ".")
    if empty := [data.name for data, read in zip(files, per_file, strict=True) if not read]:
        note_files(empty, "no replies where the other files have them", notes)
    if tested:
        keep, own = (
            kept_where(query.where, [row.context[-len(tested) :] for row in rows], notes),
            len(given.context),
        )
        rows = [row._replace(context=row.context[:own]) for row in compress(rows, keep)]
    if query.by:
        rows = _without_strays(rows, notes)
    if cut := sum(row.cut_off for row in rows):
        notes.append(f"The saved stop reasons mark {cut:,} of the replies as cut off")
    return rows, survey, given


def _opened(query: Query, spec: Spec, notes: list[str]) -> tuple[list[Data], Query]:
    """The files, reshaped where a reply is no one value, and the query that then finds it."""
    is_value = str.isdecimal if query.counts else partial(is_only_draws, spec)
    is_quiz = isinstance(spec.space, Quiz)
    also = (*DOCUMENTS, ".log") if spec.pattern else DOCUMENTS if is_quiz else ()
    is_bank = is_quiz and not (query.columns or query.counts or spec.pattern)
    files = open_sources(
        query.sources, is_value, notes, blanks=not query.counts, also=also, readme=is_bank
    )
    paths = [*query.columns, *query.by, *query.context, *(path for path, _ in query.where)]
    files = [opened_along(data, paths) for data in files]
    if query.counts:
        files = [with_outcomes_as_header(with_printed_counts(d, spec), spec, notes) for d in files]
    elif spec.pattern:
        files = [with_matching_lines(data, spec.pattern) for data in files]
    elif is_bank:
        files = with_questions(files)
    columns = query.columns
    if not any(select(data.value, path) for path in columns for data in files):
        calls = list(map(traces.with_model_calls, files))
        files = [own or data for own, data in zip(calls, files, strict=True)]
        columns = columns or [traces.REPLY] * any(calls)
    notes += file_notes(files)
    if query.counts or query.across or spec.pattern:
        whole = None
    elif spec.field:
        whole = None if query.columns else with_tool_calls(files, spec.field, notes)
    else:
        whole = with_whole_rows(files, spec.space, columns, notes)
    return whole or files, replace(query, columns=[WHOLE] if whole else columns)


def _without_strays(rows: list[Row], notes: list[str]) -> list[Row]:
    """Leave out the blank rows that belong to no group."""
    groups = {row.group for row in rows if all(row.group) or any(row.cells)}
    kept = [row for row in rows if row.group in groups] or rows
    if strays := len(rows) - len(kept):
        notes.append(
            LeftOut(
                f"Left out the rows with no reply and no value for --by, {strays:,} in all. Fill "
                "in their group, or delete them"
            )
        )
    return kept


def _reply_paths(
    survey: Survey, spec: Spec, query: Query, free: Sequence[str], notes: list[str]
) -> tuple[list[str], bool]:
    """The paths to read, and whether to read across them."""
    if query.columns:
        paths = [_inside(survey, spec, path, free, notes) for path in query.columns]
        return list(dict.fromkeys(paths)), query.across
    if query.across:
        paths = with_poor_columns(survey, spec, free, find_across(survey, spec, free), notes)
        notes.append(f"Read across the columns {', '.join(map(quoted, paths))}")
        return paths, True
    if survey.headerless and len(free) > 1 and likely_paths(survey, spec, free) == free:
        notes.append(
            "The file has no header, so each row was read as one reply of many draws; pass "
            "--counts if the numbers say how often each outcome came up"
        )
        return list(free), True
    path = find_replies(survey, spec, free)
    if len(free) > 1:
        notes.append(f"Read the replies from column {quoted(path, 80)}")
    note_columns(rivals(survey, spec, free, path), notes)
    return [path], False


def _inside(survey: Survey, spec: Spec, path: str, free: Sequence[str], notes: list[str]) -> str:
    """The path to the model's own words, if `path` holds whole transcripts or responses."""
    holds_field = spec.field and any(count_draws(spec, text) for text in survey.texts(path))
    if holds_field or not survey.has_chat(path):
        return path
    inner = find_replies(survey, spec, survey.within(path, free))
    notes.append(f"Read the replies from {quoted(inner, 80)}")
    return inner


def _describe(survey: Survey, spec: Spec, path: str, notes: list[str]) -> _Replies:
    if split := holds_lists_of_replies(survey, spec, path):
        notes.append(f"Read each item of {quoted(path, 80)} as a reply of its own")
    speaker, model_spoke = survey.speaker(path)
    if speaker and model_spoke:
        notes.append(f"Read only the model's turns, going by {quoted(speaker, 80)}")
    return _Replies(path, split, survey.stop_reason(path), speaker if model_spoke else None)


def _down(
    data: Data, columns: Sequence[_Replies], query: Query, runs: Sequence[str]
) -> Iterator[Row]:
    """Each column in turn. Short ones are padded to the length of the longest of `runs`."""
    longest = max(
        (_filled(s.texts()) for path in runs if (s := select(data.value, path))), default=0
    )
    for column in columns:
        if not (series := _series(data, column)):
            continue
        rows, last = _rows(data, series, column, query), None
        if len(columns) > 1:
            filled = _filled([row.cells[0] or row.cut_off for row in rows])
            if filled and len(rows) >= longest and not column.speaker:
                del rows[filled:longest]
            rows[1:] = [row._replace(same_chat=True) for row in rows[1:]]
        roles = select(data.value, column.speaker) if column.speaker else None
        if not roles:
            yield from rows
            continue
        speakers = series.beside(roles, roles.texts())
        if channels := select(data.value, channel_beside(column.speaker or "")):
            pairs = zip(speakers, series.beside(channels, channels.texts()), strict=True)
            speakers = ["reasoning" if on == THINKING_CHANNEL else role for role, on in pairs]
        depth = max(0, roles.steps.count(EACH) - 1)
        chats = [place[:depth] for place in series.places]
        turns = zip(rows, series.places, speakers, chats, strict=False)
        for within, group in groupby(turns, itemgetter(3)):
            spoken = list(group)
            answers = [turn for turn in spoken if not NOT_MODEL.fullmatch(turn[2] or "")]
            if within and not answers:  # The model never replied in this conversation.
                yield spoken[-1][0]._replace(cells=("",), same_chat=False)
            for row, place, *_ in answers:
                chat = place[:-1]
                yield row._replace(same_chat=bool(chat) and chat == last)
                last = chat


def _filled(cells: Sequence[object]) -> int:
    """The number of cells up to the last that isn't empty."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1]), 0)


def _across(data: Data, columns: Sequence[_Replies], query: Query) -> Iterator[Row]:
    present = [(column, series) for column in columns if (series := _series(data, column))]
    if not present:
        return
    (column, first), *others = present
    rows = _rows(data, first, column, query)
    if others:
        texts = [_aligned(data, first, series, c.path, "--across") for c, series in present]
        for row, cells in zip(rows, zip(*texts, strict=True), strict=True):
            yield row._replace(cells=cells if any(cells) else ("",))
        return
    # One path that ends in *: the members of each list make a reply.
    depth = max(1, len(first.places[0]) - 1) if first.places else 1
    for _, pairs in groupby(zip(first.places, rows, strict=True), lambda pair: pair[0][:depth]):
        parts = [row for _, row in pairs]
        if len({(row.group, row.context) for row in parts}) > 1:
            raise InputError("with --across, --by and --context need one value for each row")
        yield parts[-1]._replace(cells=tuple(row.cells[0] for row in parts))


def _series(data: Data, column: _Replies) -> Series | None:
    series = select(data.value, column.path)
    return series.split() if series and column.split else series


def _rows(data: Data, series: Series, column: _Replies, query: Query) -> list[Row]:
    cut = [False] * len(series.values)
    if column.stop and (stops := select(data.value, column.stop)):
        stops = stops.split() if list in map(type, stops.values) else stops
        reasons = stops.texts()
        is_cut = {reason: bool(_CUT_OFF.search(reason)) for reason in set(reasons)}
        # Where several reasons in its row could be a reply's own, it may have been cut.
        maybe_cut = any(is_cut.values()) and EACH in shared_steps(series.steps, stops.steps)
        flags = series.beside(stops, [is_cut[reason] for reason in reasons])
        cut = [maybe_cut if flag is None else flag for flag in flags]
    groups = _values_at(data, series, column.path, query.by, "--by")
    composed = {key: tuple(unicodedata.normalize("NFC", v) for v in key) for key in set(groups)}
    groups = list(map(composed.__getitem__, groups))
    contexts = _values_at(
        data, series, column.path, query.context, "--context" + " or --where" * bool(query.where)
    )
    # An object is whole even if the text in it was cut, so a reader couldn't tell which part was.
    texts = [
        "" if is_cut_off and isinstance(value, dict) else text
        for text, value, is_cut_off in zip(series.texts(), series.values, cut, strict=True)
    ]
    rows = list(map(Row, zip(texts), cut, groups, contexts))
    if column.path == WHOLE and (places := select(data.value, PLACE)):
        return [row._replace(place=at) for row, at in zip(rows, places.texts(), strict=True)]
    return rows


def _count_rows(data: Data, counted: Counted, query: Query) -> Iterator[Row]:
    for series, outcomes in counted:
        rows = _rows(data, series, _Replies("", False, None, None), query)
        for row, outcome, count in zip(rows, outcomes, whole_counts(data, series), strict=True):
            if count:
                yield row._replace(cells=(outcome,), times=count)


def _values_at(
    data: Data, series: Series, column: str, paths: Sequence[str], flag: str
) -> list[tuple[str, ...]]:
    """Each reply's value at each path. `_BUILT_IN_PATHS` apply if the file has no such column."""
    size, values = len(series.values), []
    for path in paths:
        if other := select(data.value, path):
            values.append(_aligned(data, series, other, path, flag))
        elif path == "key":
            keys = ([key for key in place if isinstance(key, str)] for place in series.places)
            values.append([names[-1] if names else "" for names in keys])
        else:
            values.append([{"file": data.name, "column": column}.get(path, "")] * size)
    return list(zip(*values, strict=True)) if paths else [()] * size


def _aligned(data: Data, series: Series, other: Series, path: str, flag: str) -> list[str]:
    texts = series.beside(other, other.texts())
    if None in texts:
        raise InputError(
            f"{data.name}: {flag} needs one value for each reply, but {quoted(path, 80)} has "
            "several, or none. Use a list as long as that of the replies, or an index for its *."
        )
    return [text or "" for text in texts]
