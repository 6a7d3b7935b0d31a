"""Draws made in code, directly or through a tool that the model calls."""

import json
import random
import string
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from fairdraw.remedies.remedy import REMEDIES, Asked
from fairdraw.stats.data.odds import Odds
from fairdraw.stats.data.reading import Draw

if TYPE_CHECKING:
    from fairdraw.stats.spaces import Space

SpaceLike: TypeAlias = "Space | Odds | Mapping[str, float]"
Api: TypeAlias = Literal["openai", "responses", "anthropic", "google"]
_Option = TypeVar("_Option")
_Key = TypeVar("_Key")

TOOL = "random_draws"
_COUNT = "How many draws to return."


def as_space(space: SpaceLike, remedy: str = "") -> Asked:
    """The space, if `remedy` can serve it."""
    asked = Odds(list(space), list(space.values())) if isinstance(space, Mapping) else space
    if asked.variables:
        raise ValueError("this target differs by call; pass this call's own, such as a dict")
    if remedy and (why := REMEDIES[remedy].unserved(asked)):
        raise ValueError(why)
    return asked


def given_draw(space: Asked, given: object) -> Draw:
    """A caller's own draw, such as one from `draw`, in the form that the space's own draws have."""
    drawn = space.drawable
    value: Any = tuple(given) if isinstance(given, list) else given
    if hasattr(drawn, "as_draw"):
        value = drawn.as_draw(value)
    for candidate in (value, str(value)):  # the options of a dict of weights are held as text
        if drawn.contains(candidate):
            return candidate
    raise ValueError(f"given must be {drawn.wording()['draw']}; not {given!r}")


def draw(space: SpaceLike, source: random.Random | None = None) -> Any:
    """One draw, from `source` or the system's secure generator.

    For `Records` it is a dict of the fields that have a target.
    """
    drawn = as_space(space, "assigned").drawable
    [value] = drawn.draws_from(source or random.SystemRandom(), 1)
    names = list(drawn.named_fields)
    return dict(zip(names, value, strict=True)) if names and isinstance(value, tuple) else value


def shuffle_options(
    options: Sequence[_Option], key: _Key, source: random.Random | None = None
) -> tuple[list[_Option], _Key]:
    """A question's options in a random order, and its key for that order.

    This cures a key that favours a place. It doesn't cure one that is the longest option, and it
    spoils options that name others, such as "All of the above".

    Args:
        options: The options, without letters in front of them.
        key: The right one: its index from 0, its letter, or its text. It comes back in that form.
        source: A generator, in place of the system's secure one.
    """
    options = list(options)
    order = (source or random.SystemRandom()).sample(range(len(options)), len(options))
    letters = (string.ascii_lowercase if str(key).islower() else string.ascii_uppercase)[
        : len(order)
    ]
    marks: list[Any] = list(range(len(order)) if type(key) is int else letters)
    if key in marks and key in options and type(key) is not int:
        raise ValueError(f"the key {key!r} could be a letter or an option's text; give its index")
    if key not in marks and key not in options:
        raise ValueError(f"the key must be an index from 0, a letter or an option; not {key!r}")
    new_key = marks[order.index(marks.index(key))] if key in marks else key
    return [options[place] for place in order], new_key


def draw_tool(
    space: SpaceLike,
    api: Api | Literal["inspect"] = "openai",
    description: str | None = None,
) -> Any:
    """The definition of a tool, `random_draws`, that returns fair draws.

    Args:
        space: What to draw from.
        api: The form. `openai` is for the Chat Completions API, `responses` for OpenAI's Responses
            API, and `anthropic` and `google` for theirs: each gives a dict, whose calls you pass to
            `handle_draw_tool`. `inspect` gives a `ToolDef`, which handles its own.
        description: Words for the model, in place of ours.
    """
    draws = as_space(space, "tool").wording()["draw"]
    about = {
        "name": TOOL,
        "description": description or f"Returns independent random draws. Each is {draws}.",
    }
    parameters = {
        "type": "object",
        "properties": {"count": {"type": "integer", "description": _COUNT}},
        "required": ["count"],
        "additionalProperties": False,
    }
    if api == "openai":
        return {"type": "function", "function": {**about, "parameters": parameters}}
    if api == "responses":  # there a tool is strict unless it says otherwise
        return {"type": "function", **about, "parameters": parameters, "strict": False}
    if api == "anthropic":
        return {**about, "input_schema": parameters}
    if api == "google":
        return {"function_declarations": [{**about, "parameters_json_schema": parameters}]}
    if api != "inspect":
        raise ValueError(
            f"api must be openai, responses, anthropic, google or inspect, not {api!r}"
        )
    from inspect_ai.tool import ToolDef

    async def random_draws(count: int) -> str:
        return handle_draw_tool(space, {"count": count})

    return ToolDef(random_draws, about["name"], about["description"], {"count": _COUNT})


def handle_draw_tool(
    space: SpaceLike,
    arguments: str | Mapping[str, Any],
    source: random.Random | None = None,
    most: int = 102,
    *,
    given: object = None,
) -> str:
    """The text that answers a call of the draw tool. A bad call is answered with "Error: ...".

    Args:
        space: What to draw from.
        arguments: The call's arguments, as a dict or as JSON.
        source: A generator, in place of the system's secure one.
        most: The most draws to give, since very many could overflow the model's context.
        given: A draw of your own, to come first in the result. Pass it for the model's first call
            alone, or a test could not see that the model calls again until it likes the result.
    """
    try:
        count = (json.loads(arguments) if isinstance(arguments, str) else arguments)["count"]
    except (ValueError, KeyError, TypeError):
        count = None
    if isinstance(count, float) and count.is_integer():  # JSON doesn't tell 1 from 1.0
        count = int(count)
    if not str(count).isdecimal() or len(str(count)) > 9 or not 1 <= int(count) <= most:
        return f"Error: count must be from 1 to {most}"
    asked = as_space(space, "tool")
    draws = asked.draws_from(source or random.SystemRandom(), int(count))
    if given is not None:
        draws[0] = given_draw(asked, given)
    return asked.write(draws)
