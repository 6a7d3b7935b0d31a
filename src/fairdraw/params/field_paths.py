"""Paths into nested values, such as `choices.*.message.content`.

JSONPath and JMESPath would need quotes around a column's name, can't ignore its case, and drop the
rows that lack a key, which we must count.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

EACH = "*"
Steps = tuple[str, ...]
Place = tuple[int | str, ...]


class Match(NamedTuple):
    """Where one branch of a path ended.

    Attributes:
        steps: The keys as the data spells them, such as ("choices", "*", "text").
        place: The index or key taken at each `*`, such as (2,) for the third choice.
        found: Whether the whole path exists. If not, `value` is where it broke off.
    """

    value: Any
    steps: Steps
    place: Place
    found: bool


def follow(value: Any, path: str, steps: Steps = (), place: Place = ()) -> Iterator[Match]:
    """A `Match` for each value that `path` leads to inside `value`, in order.

    A step is a key, a list's index, or `*` for each member. A key may hold dots, and may differ in
    case or spaces if only one fits. A key that meets a list applies to each of its members.
    """
    if not path:
        yield Match(value, steps, place, True)
        return
    head, _, rest = path.partition(".")
    if isinstance(value, dict) and (entry := _entry(value, path)):
        yield from follow(value[entry[0]], entry[1], (*steps, entry[0]), place)
    elif isinstance(value, list) and head.isdecimal() and len(head) < 10:
        if int(head) < len(value):
            yield from follow(value[int(head)], rest, (*steps, head), place)
        else:
            yield Match(value, steps, place, False)
    elif isinstance(value, list) or (isinstance(value, dict) and head == EACH):
        branched, onward = (*steps, EACH), rest if head == EACH else path
        for key, member in members(value):
            yield from follow(member, onward, branched, (*place, key))
    else:
        yield Match(value, steps, place, False)


def members(value: list[Any] | dict[str, Any]) -> Iterator[tuple[int | str, Any]]:
    return iter(value.items()) if isinstance(value, dict) else enumerate(value)


def _entry(value: dict[str, Any], path: str) -> tuple[str, str] | None:
    """The key with which the path starts, and the rest of the path."""
    for key, rest in _splits(path):
        if key in value and key != EACH:
            return key, rest
    for key, rest in _splits(path):
        alike = [known for known in value if _folded(known) == _folded(key) != EACH]
        if len(alike) == 1:
            return alike[0], rest
    return None


@lru_cache(maxsize=1024)
def _splits(path: str) -> list[tuple[str, str]]:
    """Each way to cut a path at a dot, with the longest key first."""
    parts = path.split(".")
    return [(".".join(parts[:cut]), ".".join(parts[cut:])) for cut in range(len(parts), 0, -1)]


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()
