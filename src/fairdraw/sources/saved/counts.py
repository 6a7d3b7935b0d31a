"""Read a table of how often each outcome came up."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from fairdraw.errors import InputError
from fairdraw.files import Data
from fairdraw.files.left_out import LeftOut
from fairdraw.files.problem import quoted
from fairdraw.formats.eval_log import Spec
from fairdraw.paths import EACH
from fairdraw.sources.saved.finding import count_draws, is_one_draw, is_only_draws, likely_paths
from fairdraw.sources.saved.names import is_lost, meaning, path_meaning
from fairdraw.sources.saved.passed_over import is_no_evidence, note_columns
from fairdraw.sources.saved.series import Series, is_headerless, select
from fairdraw.sources.saved.survey import Survey
from fairdraw.stats.spaces import Integers, OpenEnded, Options

# Series of counts from a file, each with the outcome that each of its values counts.
Counted = Iterator[tuple[Series, list[str]]]

_COUNT = re.compile(r"(\d{1,15}|\d{1,3}(?:[,' \xa0\u202f]\d{3}){1,4})(?:\.0{1,2})?")


def with_outcomes_as_header(data: Data, spec: Spec, notes: list[str]) -> Data:
    """Name the columns of a table of numbers: by its first row, or else in the outcomes' order."""
    if not (isinstance(data.value, dict) and is_headerless(data.value)):
        return data
    rows = [list(map(str, row)) for row in zip(*data.value.values(), strict=False)]
    numbers = [cell for cell in rows[0] if _COUNT.fullmatch(cell)]
    if len(rows[0]) <= 2 and len(rows) > 1:
        return data  # an outcome and its count on each row
    distinct = len(rows) > 1 and len(set(numbers)) == len(numbers) > 1
    if distinct and all(is_one_draw(spec, number) for number in numbers):
        header, rows = rows[0], rows[1:]
    elif outcomes := _outcomes(spec, len(numbers), notes):
        names = iter(outcomes)
        header = [next(names) if _COUNT.fullmatch(cell) else "" for cell in rows[0]]
    else:
        return data
    kept = tuple(note for note in data.notes if isinstance(note, LeftOut))
    return replace(data, value=[dict(zip(header, row, strict=True)) for row in rows], notes=kept)


def find_counts(
    survey: Survey, spec: Spec, columns: Sequence[str], free: Sequence[str], notes: list[str]
) -> Callable[[Data], Counted]:
    """Work out where the counts are, and return a function that gets them from one file."""
    counted, used = _layout(survey, spec, columns, free, notes)
    if columns:
        return counted
    taken = {path for parent in used for path in (parent, *survey.within(parent, free))}
    lost, doubtful = {}, []
    for path in (path for path in free if path not in taken):
        texts, name = survey.texts(path), path.rpartition(".")[2]
        are_counts = all(map(_COUNT.fullmatch, texts))
        if are_counts and (is_lost(path) or (name.isdecimal() and not survey.headerless)):
            lost[path] = "" if count_draws(spec, name) else name
        elif is_lost(path) or (
            any(map(_COUNT.fullmatch, texts))
            and (count_draws(spec, name) or not is_no_evidence(survey, spec, path))
            and path_meaning(path) not in ("prompt", "record")
        ):
            doubtful.append(path)
    if lost:
        notes.append(f"Counted {', '.join(map(quoted, lost))} as unusable replies")
    note_columns(doubtful, notes)

    def with_lost(data: Data) -> Counted:
        if found := list(counted(data)):  # Otherwise the whole file is noted as left out.
            yield from found
            yield from _under_keys(data, lost)

    return with_lost


def _layout(
    survey: Survey, spec: Spec, columns: Sequence[str], free: Sequence[str], notes: list[str]
) -> tuple[Callable[[Data], Counted], Sequence[str]]:
    """How to get the outcomes' counts from a file, and the paths that this reads."""
    if columns and not survey.headerless and all(is_one_draw(spec, path) for path in columns):
        return partial(_under_keys, outcomes={path: path for path in columns}), columns
    parents = columns or [path for path in (*survey.objects, *free) if path != EACH]
    keyed = [path for path in parents if _is_by_outcome(survey, spec, f"{path}.{EACH}")]
    if keyed and (columns or len(keyed) == 1):
        return partial(_in_objects, spec, keyed), keyed
    if not (keyed or columns or survey.headerless):
        if keys := [path for path in free if is_one_draw(spec, path)]:
            return partial(_under_keys, outcomes={key: key for key in keys}), keys
        if _is_by_outcome(survey, spec, EACH):
            return partial(_in_objects, spec, [""]), free

    numeric = [path for path in columns or free if all(map(_COUNT.fullmatch, survey.texts(path)))]
    named = [path for path in columns or free if path_meaning(path) == "count"]
    counts = named or (numeric[-1:] if len(columns or free) == 2 else numeric)
    if columns and not counts:
        counts = [path for path in free if path_meaning(path) == "count"]
    used = [survey.steps(path) for path in counts]
    rest = [path for path in columns if survey.steps(path) not in used]
    rest = rest or [path for path in free if survey.steps(path) not in used]
    labels = rest if len(rest) == 1 else likely_paths(survey, spec, rest)
    if len(counts) == 1 and not keyed:
        if len(labels) == 1 and len(survey.values(labels[0])) == len(survey.values(counts[0])):
            notes.append(f"Read {quoted(counts[0])} as the count of each {quoted(labels[0])}")
            return partial(_in_two_columns, spec, labels[0], counts[0]), [*labels, *counts]
        return partial(_in_order, counts[0], spec, notes), counts
    raise survey.refuse(
        "can't tell where the counts are. Pass --column for an object of counts, or twice, for "
        "the outcomes and then their counts. There are",
        keyed,
        ".",
    )


def whole_counts(data: Data, series: Series) -> list[int]:
    counts = []
    for text in series.texts():
        if not (number := _COUNT.fullmatch(text or "0")):
            raise InputError(
                f"{data.name}: {quoted(text)} is no count. Write whole numbers, like 1200."
            )
        counts.append(int(re.sub(r"\D", "", number[1])))
    return counts


def _outcomes(spec: Spec, size: int, notes: list[str]) -> list[str]:
    """The space's outcomes in order if it has exactly `size` of them, and otherwise none."""
    space, outcomes = spec.space, []
    if isinstance(space, Integers) and space.size == size:
        outcomes = [str(value) for value in range(space.low, space.high + 1)]
    elif isinstance(space, Options) and len(space.options) == size:
        outcomes = list(space.options)
    if outcomes:
        notes.append(f"Took the counts to be those of {outcomes[0]} to {outcomes[-1]}, in order")
    return outcomes


def _is_by_outcome(survey: Survey, spec: Spec, path: str) -> bool:
    keys = {place[-1] for series in survey.series(path) for place in series.places if place}
    return any(isinstance(key, str) and is_one_draw(spec, key) for key in keys)


def _in_objects(spec: Spec, paths: Sequence[str], data: Data) -> Counted:
    """Counts in objects like {"heads": 60}. Bookkeeping keys, like `total`, are skipped."""
    for path in paths:
        prefix = f"{path}." if path else ""
        if series := select(data.value, prefix + EACH):
            keys = dict.fromkeys(place[-1] for place in series.places if place)
            kept = [key for key in keys if isinstance(key, str) and _is_counted(spec, key)]
            yield from _under_keys(data, {prefix + key: _outcome(spec, key) for key in kept})


def _is_counted(spec: Spec, key: str) -> bool:
    if isinstance(spec.space, OpenEnded):  # Any word could be an answer, even "time".
        return key.casefold() not in ("total", "sum", "count", "n")
    return not meaning(key) or is_lost(key) or is_only_draws(spec, key)


def _outcome(spec: Spec, name: str) -> str:
    """The reply that a count's name stands for. "no answer" must not be read as "no"."""
    misleads = is_lost(name) and count_draws(spec, name) and not is_one_draw(spec, name)
    return "" if misleads else name


def _under_keys(data: Data, outcomes: dict[str, str]) -> Counted:
    for path, outcome in outcomes.items():
        if series := select(data.value, path):
            yield series, [outcome] * len(series.values)


def _in_two_columns(spec: Spec, label: str, count: str, data: Data) -> Counted:
    labels, counts = select(data.value, label), select(data.value, count)
    if labels and counts:
        yield counts, [_outcome(spec, name or "") for name in counts.beside(labels, labels.texts())]


def _in_order(path: str, spec: Spec, notes: list[str], data: Data) -> Counted:
    if series := select(data.value, path):
        if not (outcomes := _outcomes(spec, len(series.values), notes)):
            raise InputError(
                f"{data.name}: {quoted(path)} doesn't have one count for each outcome. Give the "
                "outcomes in a column too."
            )
        yield series, outcomes
