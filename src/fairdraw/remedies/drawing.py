"""Draws made in code, directly or through a tool that the model calls."""

import json
import random
import string
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from fairdraw.remedies.remedy import REMEDIES, Asked, free_parts, is_kind
from fairdraw.stats.data.odds import Odds
from fairdraw.stats.data.reading import Draw

if TYPE_CHECKING:
    from fairdraw.stats.spaces import Space

SpaceLike: TypeAlias = "Space | Odds | Mapping[str, float]"
_Option = TypeVar("_Option")
_Key = TypeVar("_Key")

TOOL = "random_draws"
_COUNT = "How many draws to return."


def as_space(space: SpaceLike, remedy: str = "") -> Asked:
    """The space, if `remedy` can serve it."""
    asked = Odds(list(space), list(space.values())) if isinstance(space, Mapping) else space
    if getattr(asked, "variables", ()):
        raise ValueError("this target differs by call; pass this call's own, such as a dict")
    if remedy and (why := REMEDIES[remedy].unserved(asked)):
        raise ValueError(why)
    return asked


def draws_from(space: Asked, count: int, source: random.Random) -> tuple[Asked, list[Draw]]:
    """Draws whose every bit comes from `source`, after the space that they are draws of.

    That is `space` itself or, for records, those of its fields that have a target.
    """
    if isinstance(space, Odds) and not is_kind(space, "bins"):
        return space, list(source.choices(space.options, space.weights, k=count))
    from fairdraw.stats.spaces import Records, Space  # these load numpy
    from fairdraw.stats.spaces.generators import generate_draws

    assert isinstance(space, Space)
    if free_parts(space):
        space = Records({str(name): part for name, part in space.targeted_parts.items()})
    return space, generate_draws(space, count, source)


def draw(space: SpaceLike, source: random.Random | None = None) -> Any:
    """One draw, from `source` or the system's secure generator.

    For `Records` it is a dict of the fields that have a target.
    """
    drawn, [value] = draws_from(as_space(space, "assigned"), 1, source or random.SystemRandom())
    names = getattr(drawn, "names", ()) if is_kind(drawn, "records") else ()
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
    api: Literal["openai", "anthropic", "inspect"] = "openai",
    description: str | None = None,
) -> Any:
    """The definition of a tool, `random_draws`, that returns fair draws.

    Args:
        space: What to draw from.
        api: The form: a dict for OpenAI's chat API or Anthropic's, whose calls you pass to
            `handle_draw_tool`; or an Inspect `ToolDef`, which handles its own.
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
    if api == "anthropic":
        return {**about, "input_schema": parameters}
    if api != "inspect":
        raise ValueError(f"api must be openai, anthropic or inspect, not {api!r}")
    from inspect_ai.tool import ToolDef

    async def random_draws(count: int) -> str:
        return handle_draw_tool(space, {"count": count})

    return ToolDef(random_draws, about["name"], about["description"], {"count": _COUNT})


def handle_draw_tool(
    space: SpaceLike,
    arguments: str | Mapping[str, Any],
    source: random.Random | None = None,
    most: int = 102,
) -> str:
    """The text that answers a call of the draw tool. A bad call is answered with "Error: ...".

    Args:
        space: What to draw from.
        arguments: The call's arguments, as a dict or as JSON.
        source: A generator, in place of the system's secure one.
        most: The most draws to give, since very many could overflow the model's context.
    """
    try:
        count = (json.loads(arguments) if isinstance(arguments, str) else arguments)["count"]
    except (ValueError, KeyError, TypeError):
        count = None
    if not str(count).isdecimal() or len(str(count)) > 9 or not 1 <= int(count) <= most:
        return f"Error: count must be from 1 to {most}"
    asked, draws = draws_from(as_space(space, "tool"), int(count), source or random.SystemRandom())
    return asked.write(draws)
