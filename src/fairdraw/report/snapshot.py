"""snapshot.json: each cell's draws, to commit and to pass to `--against`.

It holds no value of a context, and no digest of one, since a list of guesses reverses a digest.
docs/reference/formats.md says what stands in their place.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fairdraw.cells.results import Result
from fairdraw.formats.eval_log import Spec, digest
from fairdraw.params.contexts import Contexts
from fairdraw.params.templates import Templated, names_in
from fairdraw.redaction import redacted
from fairdraw.report.contents import Report
from fairdraw.stats.data.features import are_ids
from fairdraw.stats.data.reading import Reading, Unusable
from fairdraw.stats.spaces import Integers, OpenEnded, Options, Passwords, Space, Uuids
from fairdraw.stats.spaces.open_ended import canonical
from fairdraw.stats.spaces.per_call_views import LABELS
from fairdraw.stats.two_sample.withheld import depends_on, with_numbered_options
from fairdraw.stats.views.dependence import MOST_VALUES

SNAPSHOT = "snapshot.json"
FORMAT = 2
OF_CELL = (
    "task",
    "prompt",
    "params",
    "field",
    "protocol",
    "per_reply",
    "model",
    "model_version",
    "temperature",
    "effort",
    "group",
)
_HARMLESS = re.compile(r"-?\d{1,9}(\.\d+)?|[A-Z]?")  # a number, or a quiz's letter
_TELLING_LENGTH = 4  # a shorter value turns up in answers by chance
_CHANCE_ECHOES = 0.05  # the share of numeric draws that may equal their context by chance


def saved_cell(result: Result) -> dict[str, Any]:
    """A cell as plain data: what it is, its draws, each reply's length, and each draw's context.

    An unusable item is None, and a conversation is one reply. `runs` names the runs that drew them.
    """
    draws = _draws(result.readings)
    lengths: list[int] = []
    for reading in result.readings:
        lengths.append(len(reading.items) + (lengths.pop() if reading.same_chat and lengths else 0))
    return {name: getattr(result.cell, name) for name in OF_CELL} | {
        "runs": sorted({epoch.run for epoch in result.epochs}),
        "draws": draws,
        "lengths": lengths if len(lengths) < len(draws) else None,
        "contexts": _given_contexts(result.readings) | _read_contexts(result.readings),
    }


def _draws(readings: Sequence[Reading]) -> list[Any]:
    return [None if isinstance(item, Unusable) else item for r in readings for item in r.items]


def _given_contexts(readings: Sequence[Reading]) -> dict[str, list[str]]:
    """For each item, the values of the user's variables or columns."""
    return _columns([reading.context or {} for reading in readings for _ in reading.items])


def _read_contexts(readings: Sequence[Reading]) -> dict[str, list[str]]:
    """For each item, what came with it: a record's other fields, or a quiz's longest option."""
    return _columns([row for r in readings for row in r.item_contexts or [{}] * len(r.items)])


def _columns(rows: Sequence[Mapping[str, str]]) -> dict[str, list[str]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name, "") for row in rows] for name in names}


def listed_values(spec: Spec | None) -> dict[str, list[str]]:
    """The values that a prompt file lists for each variable, sorted so that it may be reordered."""
    if not (spec and spec.contexts):
        return {}
    given = Contexts.of(spec.contexts).to_json()
    lists = _columns(given) if isinstance(given, list) else given
    return {name: sorted(set(values)) for name, values in lists.items() if isinstance(values, list)}


def masked(text: str) -> str:
    """What stands for a text that may be a model's words. Equal texts stay equal."""
    return text if _HARMLESS.fullmatch(text) else f"unnamed {digest(text)[:8]}"


def snapshot(report: Report) -> str:
    """The file's text, with a line for each cell."""
    cells = (_public_cell(result) for result in report.results if result.readings)
    lines = ",\n".join(json.dumps(cell, separators=(",", ":")) for cell in cells)
    return f'{{"format": {FORMAT}, "snapshot": [\n{lines}\n]}}\n'


def _public_cell(result: Result) -> dict[str, Any]:
    """A cell as `saved_cell` gives it, less all that would show a context's value."""
    cell = saved_cell(result)
    cell |= {key: cell[key] and redacted(cell[key]) for key in ("model", "model_version")}
    no_draws: dict[str, Any] = {"draws": None, "lengths": None, "contexts": {}}
    if result.cell.group:  # its parameters may have come from the group's values too
        return cell | no_draws | {"group": dict.fromkeys(result.cell.group, ""), "params": {}}

    given, listed, places = _given_contexts(result.readings), listed_values(result.spec), {}
    for name, texts in given.items():
        place_of = {value: place for place, value in enumerate(listed.get(name, ()))}
        if place_of.keys() >= set(texts):
            places[name] = {
                "of": len(place_of),
                "each": [place_of[text] for text in texts],
                "mattered": depends_on(result.audit, f"context.{name}"),
            }
    drawn = _public_draws(result, given, set(places))
    if drawn is None:
        return cell | no_draws

    read = _read_contexts(result.readings)
    parts = result.spec.space.parts if result.spec else {}
    contexts = {
        name: list(map(masked, texts))
        for name, texts in read.items()
        if len(set(texts)) <= MOST_VALUES or all(map(_HARMLESS.fullmatch, texts))
        if not _would_leak(parts.get(name, result.cell.space), texts, given)
    }
    kept = {*places, *contexts, *result.cell.space.variables}
    comparable = (name for name, texts in (given | read).items() if not are_ids(texts))
    withheld = [f"context.{name}" for name in comparable if name not in kept]
    if "targets" in drawn:
        withheld.append(LABELS)
    mattered = {name: depends_on(result.audit, name) for name in withheld}
    return cell | drawn | {"contexts": contexts, "places": places, "withheld": mattered}


def _public_draws(
    result: Result, given: Mapping[str, Sequence[str]], placed: set[str]
) -> dict[str, Any] | None:
    """The keys that hold a cell's draws; None if no form of them is both safe and comparable.

    `placed` names the variables whose values can be looked up in the prompt file.
    """
    space, draws = result.cell.space, _draws(result.readings)
    if not isinstance(space, Templated):
        if _would_leak(space, draws, given):
            return None
        if isinstance(space, OpenEnded):
            draws = [draw and masked(canonical(draw)) for draw in draws]
        return {"draws": draws}
    if placed.issuperset(space.variables):
        targets = [target for reading in result.readings for target in reading.targets or ()]
        return {"draws": list(map(_place_in, targets, draws)), "draws_are_places": True}
    if any(names_in(value) for key, value in space.params.items() if key != "options"):
        return None  # each call's odds or range are a context's values
    numbered = [with_numbered_options(reading) for reading in result.readings]
    own = (target for reading in numbered for target in reading.targets or ())
    return {"draws": _draws(numbered), "targets": [[t.options, t.weights] for t in own]}


def _place_in(target: Options | Integers, draw: Any) -> int | None:
    if draw is None:
        return None
    return int(draw - target.low) if isinstance(target, Integers) else target.place(draw)


def _would_leak(space: Space, answers: Sequence[Any], given: Mapping[str, Sequence[str]]) -> bool:
    """Whether answers from this space are secrets, or repeat their calls' contexts."""
    if isinstance(space, Passwords | Uuids):
        return True
    if isinstance(space.loosely, Options) or not given:  # the options are in the parameters anyway
        return False
    free, echoes = isinstance(space, OpenEnded), 0
    for answer, *values in zip(answers, *given.values(), strict=True):
        words = "" if answer is None else canonical(str(answer))
        for value in filter(None, map(canonical, values)):
            contains = len(value) >= _TELLING_LENGTH and f" {value} " in f" {words} "
            echoes += contains or (free and value == words)
    return echoes > (0 if free else _CHANCE_ECHOES * len(answers))
