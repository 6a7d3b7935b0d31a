"""Add a remedy to a request of your own, and read the reply."""

import json
import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fairdraw.forms import Form
from fairdraw.remedies.drawing import SpaceLike, as_space
from fairdraw.remedies.remedy import REMEDIES, Asked, is_kind
from fairdraw.scorers.readers import read
from fairdraw.scorers.readers.odds import draw_from_list, draw_from_odds
from fairdraw.stats.data.reading import Draw, Unusable

_NO_REMEDY = "one_shot"


def addition(
    remedy: str,
    space: SpaceLike,
    form: Form = "text",
    *,
    words: str | None = None,
    source: random.Random | None = None,
    recent: Sequence[str] = (),
) -> str:
    """The text to add to one request, after your own messages. Call this anew for each request.

    Args:
        remedy: assigned, stated_odds, tool, supplied_seed or seed_string; or, for free answers,
            avoid_recent or candidates.
        space: What to draw from.
        form: How your prompt has the model answer: text, json, schema or tool.
        words: Your own instruction, in place of ours. Any draw or random numbers follow it.
        source: A generator, in place of the system's secure one.
        recent: For avoid_recent, the answers so far, oldest first. Only the last ones are shown.
    """
    _check_name(remedy, list(REMEDIES))
    asked = as_space(space, remedy)
    fixed = REMEDIES[remedy].instruction(asked, form) if words is None else words
    fresh = REMEDIES[remedy].fresh(asked, 1, source or random.SystemRandom(), recent)
    return "\n\n".join(filter(None, (fixed, fresh)))


def read_draw(
    remedy: str,
    space: SpaceLike,
    reply: str | Mapping[str, Any],
    field: str | None = None,
    *,
    prompt: str = "",
    source: random.Random | None = None,
) -> Any:
    """The draw in a reply, read as the audit reads it; None if the reply has none for certain.

    Under `stated_odds` it is drawn here, from the probabilities that the reply states, and under
    `candidates` from the answers that it lists. A free answer is spelled as the reply spelled it.

    Args:
        remedy: The one that the request was made with, or one_shot.
        space: What was asked for.
        reply: The model's text, or the arguments of its tool call.
        field: The JSON field or the argument that holds the draw, if one does.
        prompt: The last message that was sent, so that an echo of it is not read.
        source: A generator, in place of the system's secure one.
    """
    _check_name(remedy, [*REMEDIES, _NO_REMEDY])
    style = "draws" if remedy == _NO_REMEDY else REMEDIES[remedy].style
    asked = as_space(space)
    text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
    if style in ("odds", "list"):
        drawing = draw_from_odds if style == "odds" else draw_from_list
        [item] = drawing(asked, text, [(source or random.SystemRandom()).random()])
    else:
        [item] = read(asked, text, field=field, tagged=style == "tagged", prompt=prompt)
    return None if isinstance(item, Unusable) else as_data(asked, item, text)


def _check_name(remedy: str, known: Sequence[str]) -> None:
    if remedy not in known:
        raise ValueError(f"remedy must be one of {', '.join(known)}, not {remedy!r}")


def as_data(space: Asked, draw: Draw, text: str) -> Any:
    """A draw for use: a record as a dict, and a free answer as the reply's `text` spelled it."""
    if isinstance(draw, tuple) and is_kind(space, "records"):
        fields = {}
        for (name, part), value in zip(getattr(space, "parts", {}).items(), draw, strict=True):
            [item] = read(part, value)
            fields[name] = None if isinstance(item, Unusable) else as_data(part, item, text)
        return fields
    if not is_kind(space, "open_ended"):
        return draw
    letters = r"\W{0,3}".join(map(re.escape, str(draw).replace(" ", "")))
    spellings = re.findall(rf"(?<!\w){letters}(?!\w)", text, re.IGNORECASE)
    return spellings[-1] if spellings else draw
