"""Find the saved calls of the tool whose argument holds the draw, in any provider's form."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fairdraw.files.json_text import as_json
from fairdraw.sources.saved.embedded import parsed
from fairdraw.sources.saved.names import meaning
from fairdraw.sources.saved.series import text_of
from fairdraw.sources.saved.survey import NOT_MODEL
from fairdraw.sources.saved.traces import TRACE

_NAMES = ("name", "function", "toolName", "tool_name", "tool")
_ARGUMENTS = ("arguments", "args", "input")
_HISTORY = ("messages", "history", "chat_history")
_RESULT = re.compile("tool_result|toolResult|functionResponse|function_call_output")


def replies_in(tool: str, row: Any) -> list[str]:
    """For each message of a row that calls the tool, its calls as `[{tool: arguments}]` in JSON."""
    return [as_json([{tool: each} for each in calls]) for calls in _by_message(tool, row)]


def _by_message(tool: str, value: Any) -> Iterator[list[Any]]:
    if isinstance(value, str):
        value = parsed(value) if tool in value else None
    if isinstance(value, list):
        calls = [arguments for member in value for arguments in _call(tool, member)]
        yield from [calls] if calls else (c for m in value for c in _by_message(tool, m))
    elif isinstance(value, dict):
        if calls := _call(tool, value):
            yield calls
            return
        # What was sent to the model repeats its earlier calls.
        answers = {
            k: parsed(v) for k, v in value.items() if k == "choices" or meaning(k) == "reply"
        }
        answers = {k: v for k, v in answers.items() if isinstance(v, list | dict)}
        inner = answers or {k: v for k, v in value.items() if meaning(k) != "prompt"}
        found = {k: own for k, v in inner.items() if (own := list(_by_message(tool, v)))}
        parts = [own for key, own in found.items() if key not in _HISTORY] or [*found.values()]
        # A message may hold its calls twice: in the provider's form, and in a framework's.
        for part in parts[: 1 if "tool_calls" in value else None]:
            yield from part


def turns_of(rows: Iterable[Mapping[str, Any]]) -> Iterator[str | int | None]:
    """For each row, a label for the model's turn that it is part of, or None if it is no part.

    The spans of a trace are one turn, and so are a call and what the model says to its result.
    """
    turn, after_result, in_chat = 0, False, False
    for row in rows:
        role = text_of(row.get("role"))
        in_chat = bool(role) or (in_chat and "type" in row)
        is_result = role in ("tool", "function") or bool(_RESULT.search(str(row)))
        if NOT_MODEL.fullmatch(role) or (in_chat and is_result):
            yield None
        else:
            turn += not in_chat or bool(role and not after_result)
            yield text_of(row.get(TRACE)) or turn
        after_result = is_result or (after_result and not role)


def _call(tool: str, value: Any) -> list[Any]:
    """The arguments, if the value is a call of the tool, or wraps one as OpenAI's calls do."""
    if not isinstance(value, dict):
        return []
    wrapped = (value.get(key) for key in ("function", "functionCall", "function_call", "toolUse"))
    for call in (value, *(() if "role" in value else wrapped)):
        is_ours = isinstance(call, dict) and any(call.get(key) == tool for key in _NAMES)
        if call and is_ours and (given := [call[key] for key in _ARGUMENTS if key in call]):
            return [parsed(given[0])]
    return []
