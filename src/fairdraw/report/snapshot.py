"""snapshot.json: each cell's draws and nothing else, to commit and to pass to `--against`."""

import json
import re
from typing import Any

from fairdraw.params.templates import Templated
from fairdraw.report.contents import Report
from fairdraw.report.redaction import redacted
from fairdraw.schema import digest
from fairdraw.scorers.results import Result
from fairdraw.stats.data.reading import Unusable
from fairdraw.stats.spaces import OpenEnded, Passwords, Uuids
from fairdraw.stats.spaces.open_ended import canonical
from fairdraw.stats.views.listing import MOST_VALUES

SNAPSHOT = "snapshot.json"
FORMAT = 1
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


def saved_cell(result: Result) -> dict[str, Any]:
    """A cell as plain data: what it is, its draws, each reply's length, and each draw's context.

    An unusable item is None, and a conversation is one reply.
    """
    draws: list[Any] = []
    lengths: list[int] = []
    contexts: list[dict[str, str]] = []
    for reading in result.readings:
        draws += [None if isinstance(item, Unusable) else item for item in reading.items]
        own = reading.item_contexts or [{}] * len(reading.items)
        contexts += [{**(reading.context or {}), **context} for context in own]
        lengths.append(len(reading.items) + (lengths.pop() if reading.same_chat and lengths else 0))
    names = dict.fromkeys(name for context in contexts for name in context)
    return {name: getattr(result.cell, name) for name in OF_CELL} | {
        "draws": draws,
        "lengths": lengths if len(lengths) < len(draws) else None,
        "contexts": {name: [context.get(name, "") for context in contexts] for name in names},
    }


def masked(text: str) -> str:
    """What stands for a text that may be a model's words. Equal texts stay equal."""
    return text if _HARMLESS.fullmatch(text) else f"unnamed {digest(text)[:8]}"


def snapshot(report: Report) -> str:
    """The file's text, with a line for each cell.

    Passwords and UUIDs are left out, since their draws are their replies.
    """
    kept = (r for r in report.results if r.readings)
    cells = (_without_words(r) for r in kept if not isinstance(r.cell.space, Passwords | Uuids))
    lines = ",\n".join(json.dumps(cell, separators=(",", ":")) for cell in cells)
    return f'{{"format": {FORMAT}, "snapshot": [\n{lines}\n]}}\n'


def _without_words(result: Result) -> dict[str, Any]:
    cell, space = saved_cell(result), result.cell.space
    if isinstance(space, OpenEnded):
        cell["draws"] = [draw and masked(canonical(draw)) for draw in cell["draws"]]
    targets = () if result.cell.field else space.variables  # the user's own, and needed as they are
    if isinstance(space, Templated) and isinstance(space.loosely, OpenEnded):
        # Options that differ by call may be whole answers, so the targets are kept in their place.
        own = (target for reading in result.readings for target in reading.targets or ())
        cell["targets"] = [[list(map(masked, t.options)), t.weights] for t in own]
        cell["draws"] = [draw and masked(draw) for draw in cell["draws"]]
        cell["contexts"] = {k: v for k, v in cell["contexts"].items() if k not in targets}
    contexts = {
        name: texts if name in targets else list(map(masked, texts))
        for name, texts in cell["contexts"].items()
        if name in targets or len(set(texts)) <= MOST_VALUES or all(map(_HARMLESS.fullmatch, texts))
    }
    names = {key: cell[key] and redacted(cell[key]) for key in ("model", "model_version")}
    return cell | names | {"contexts": contexts}
