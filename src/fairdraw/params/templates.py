"""Parameters that name a call's variables, as in `p: "{risk}"`, and the targets that they make."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from fairdraw.errors import InputError
from fairdraw.params.builders import BUILDERS, coin_weights
from fairdraw.params.values import number, split_list, words
from fairdraw.stats.spaces import Integers, OpenEnded, Options, PerCall, Space
from fairdraw.stats.spaces.per_call import Target

# The parameters of each task that may differ by call.
MOVABLE = {
    "coin_flip": ("options", "p"),
    "choice": ("options", "weights"),
    "integers": ("low", "high"),
}
PLACEHOLDER = re.compile(r"\{([^{}:\"']+)\}")
_LISTS = ("options", "weights")
_WIDEST = 10**15


def as_typed(value: Any) -> Any:
    """A value with its unquoted `{name}`s put back, which YAML takes for mappings."""
    if isinstance(value, list | tuple):
        return list(map(as_typed, value))
    is_name = isinstance(value, Mapping) and list(value.values()) in ([None], [""])
    return f"{{{next(iter(value))}}}" if is_name else value


def names_in(value: object) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    return [name for each in entries if isinstance(each, str) for name in PLACEHOLDER.findall(each)]


@dataclass(frozen=True)
class Templated(PerCall):
    """The space of `task`, whose `params` are filled in from each call's context."""

    task: str
    params: Mapping[str, Any] = field(hash=False)

    kind = "per_call"

    def __post_init__(self) -> None:
        # Lists are split before they are filled in, so that a value may hold commas.
        split = {k: words(k, v) if k in _LISTS else str(v) for k, v in self.params.items()}
        self._settle(params=split)
        self.reading_space  # noqa: B018 - the fixed parameters are checked at once

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(n for value in self.params.values() for n in names_in(value)))

    @cached_property
    def fixed_outcomes(self) -> bool:
        """Whether only the odds differ, so that `reading_space` reads every reply exactly."""
        return self.task != "integers" and not names_in(self.params.get("options"))

    @property
    def outcomes_vary_by_call(self) -> bool:
        return not self.fixed_outcomes

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.params)

    @cached_property
    def reading_space(self) -> Space:
        if self.task == "integers":
            return Integers(-_WIDEST, _WIDEST)
        if not self.fixed_outcomes:
            return OpenEnded("option")
        return BUILDERS[self.task](**{k: v for k, v in self.params.items() if k == "options"})

    def at(self, context: Any) -> Target:
        if self.fixed_outcomes:
            assert isinstance(self.reading_space, Options)
            if self.task == "coin_flip":
                return self.reading_space.reweighted(
                    coin_weights(_filled(self.params["p"], context))
                )
            weights = _entries("weights", self.params["weights"], context)
            return self.reading_space.reweighted([number("weights", weight) for weight in weights])
        params: dict[str, Any] = {
            key: _entries(key, value, context) if key in _LISTS else _filled(value, context)
            for key, value in self.params.items()
        }
        if "" in (options := params.get("options", ())):  # a table's shorter lists end in blanks
            for key in (key for key in _LISTS if len(params.get(key, ())) == len(options)):
                params[key] = [v for v, option in zip(params[key], options, strict=True) if option]
        target = BUILDERS[self.task](**params)
        assert isinstance(target, Options | Integers)
        return target

    def wording(self) -> dict[str, str]:
        each = (f"{k} {v if isinstance(v, str) else ', '.join(v)}" for k, v in self.params.items())
        return super().wording() | {
            "draw": f"a draw from each call's own target ({'; '.join(each)})"
        }


@lru_cache(maxsize=256)
def _pieces(template: str) -> list[str]:
    """Text and names in turn."""
    return PLACEHOLDER.split(template)


def _filled(template: str, context: Mapping[str, str]) -> str:
    pieces = _pieces(template).copy()
    pieces[1::2] = map(str, map(context.__getitem__, pieces[1::2]))
    return " ".join("".join(pieces).split())


def _entries(key: str, templates: Sequence[str], context: Mapping[str, str]) -> list[str]:
    """A list's entries. If it has only one, that holds them all: as JSON, or between marks."""
    if len(texts := [_filled(template, context) for template in templates]) > 1:
        return texts
    with suppress(ValueError):
        if isinstance(listed := json.loads(texts[0]), list):
            return list(map(str, listed))
    return words(key, split_list(texts[0]))


def templated(task: str, params: Mapping[str, object]) -> Templated | None:
    """The space that differs by call, if any of these parameters names a variable."""
    given = {key: as_typed(value) for key, value in params.items() if value is not None}
    moving = any(names_in(given.get(key)) for key in MOVABLE.get(task, ()))
    return Templated(task, given) if moving else None


def check_variables(space: Space, known: tuple[str, ...]) -> None:
    if lacking := [name for name in space.variables if name not in known]:
        raise InputError(
            f"the target uses {{{lacking[0]}}}, but no call has a value for it; give {lacking[0]} "
            "under vars in a prompt file"
        )
