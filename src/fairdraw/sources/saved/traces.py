"""Turn an OpenTelemetry export into rows: one for each model call, with its attributes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from fairdraw.files import Data
from fairdraw.files.problem import quoted
from fairdraw.sources.saved.embedded import parsed
from fairdraw.sources.saved.series import is_blocks, text_of, typed

REPLY, TRACE = "reply", "trace_id"
_IDS = ("spanId", "span_id", "spanID", "context")
_LISTS = (
    "resourceSpans",
    "resource_spans",
    "batches",
    "data",
    "scopeSpans",
    "scope_spans",
    "spans",
)
_PARENTS = ("parentSpanId", "parent_span_id", "parent_id")
_OPERATIONS = ("chat", "text_completion", "generate_content", "completion", "llm")
_KINDS = ("gen_ai.operation.name", "openinference.span.kind", "llm.request.type")
_MESSAGES = ("gen_ai.output.messages", "gen_ai.completion")
_TEXTS = ("gen_ai.completion", "ai.response.text", "output.value")
_MODEL = "gen_ai.request.model"
# OpenLLMetry and OpenInference spell each part of a message as an attribute of its own.
_FLAT = re.compile(r"(?:gen_ai\.completion|llm\.output_messages)\.(\d+)\.(?:message\.)?(.+)")
_FLAT_CALL = re.compile(r"tool_calls\.(\d+)\..*?(name|arguments)")
_WORDS = re.compile(
    r"gen_ai\.(input|output|prompt|completion|system_instructions)|llm\.(in|out)put_messages"
    r"|(in|out)put\.value|ai\.(prompt|response\.text)|.*finish_reason"
)
_DEEPEST = 50
_Row = dict[str, Any]
_Key = tuple[str, str]  # the ids of a trace and of its span


def with_model_calls(data: Data) -> Data | None:
    """The file as its model calls in the order that they began; None if it holds none."""
    spans = {(_trace(span), _id(span)): (span, own) for span, own in _spans(data.value, {})}
    ordered = sorted(spans, key=lambda key: _start(spans[key][0]))
    calls = {key: rows for key in ordered if (rows := list(_rows(*spans[key])))}
    calls = _without_copies(calls, spans)
    failed = {key for key, rows in calls.items() if _failed(*spans[key]) and not _said(rows)}
    rows = [row for key, own in calls.items() if key not in failed for row in own]
    note = f"read {len(rows):,} model calls among its {len(spans):,} spans"
    note += f", and left out {len(failed):,} that failed" * bool(failed)
    if silent := sum(not _said([row]) for row in rows):
        note += f"; {silent:,} record no reply, as when the capture of content is off"
    others = (_kinds(own) for span, own in spans.values() if any(_messages(span, own)))
    if passed := sorted({kinds[0] for kinds in others if kinds and not _is_call(kinds)}):
        note += f", and no reply from a span of the kind {', '.join(map(quoted, passed[:5]))}"
    return replace(data, value=rows, notes=(*data.notes, note)) if rows else None


def _without_copies(
    calls: dict[_Key, list[_Row]], spans: Mapping[_Key, tuple[_Row, _Row]]
) -> dict[_Key, list[_Row]]:
    """One span for a call that a framework and its client both recorded, with the keys of both."""
    kept = dict(calls)
    for key, rows in calls.items():
        if outer := next((above for above in _ancestors(key, spans) if above in calls), None):
            around = calls[outer]
            if _said(around) and not (_said(rows) or _failed(*spans[key])):
                kept.pop(key, None)
            elif _said(around) in ([], _said(rows)):
                kept.pop(outer, None)
                kept |= {key: [around[0] | row for row in rows]} if key in kept else {}
    return kept


def _ancestors(key: _Key, spans: Mapping[_Key, tuple[_Row, _Row]]) -> Iterator[_Key]:
    for _ in range(_DEEPEST):
        span = spans[key][0]
        key = key[0], next((text_of(span[name]) for name in _PARENTS if name in span), "")
        if not key[1] or key not in spans:
            return
        yield key


def _said(rows: list[_Row]) -> list[str]:
    """Each reply's text, or the number of its calls of tools, whose form differs by library."""
    said = (row[REPLY].strip() or "call " * len(row["tool_calls"]) for row in rows)
    return list(filter(None, said))


def _failed(span: _Row, attributes: _Row) -> bool:
    status = span.get("status")
    code = status.get("code", status.get("status_code")) if isinstance(status, dict) else None
    return "error.type" in attributes or text_of(code) in ("2", "ERROR", "STATUS_CODE_ERROR")


def _spans(value: Any, inherited: _Row) -> Iterator[tuple[_Row, _Row]]:
    """Each span, with its own attributes and those of its resource."""
    if isinstance(value, list):
        if value and isinstance(value[0], dict):
            for member in value:
                yield from _spans(member, inherited)
    elif isinstance(value, dict):
        if isinstance(resource := value.get("resource"), dict):
            inherited = inherited | _attributes(resource)
        if any(key in value for key in _IDS) and ("attributes" in value or "tags" in value):
            yield value, inherited | _attributes(value)
        else:
            for key in _LISTS:
                yield from _spans(value.get(key), inherited)


def _attributes(holder: Mapping[str, Any]) -> _Row:
    given = holder.get("attributes", holder.get("tags"))
    if isinstance(given, list):
        pairs = (pair for pair in given if isinstance(pair, dict) and "key" in pair)
        return {str(pair["key"]): _plain(pair.get("value")) for pair in pairs}
    return dict(given) if isinstance(given, dict) else {}


def _plain(value: Any) -> Any:
    """A value without its type's wrapper, as in {"stringValue": "chat"}."""
    if not (isinstance(value, dict) and len(value) == 1):
        return value
    [(kind, inner)] = value.items()
    members = inner.get("values", []) if isinstance(inner, dict) else []
    if kind.startswith("kvlist"):
        return _attributes({"attributes": members})
    return list(map(_plain, members)) if kind.startswith("array") else inner


def _trace(span: _Row) -> str:
    holder = span["context"] if isinstance(span.get("context"), dict) else span
    return text_of(next((holder[k] for k in ("traceId", TRACE, "traceID") if k in holder), ""))


def _id(span: _Row) -> str:
    given = next(span[key] for key in _IDS if key in span)
    return text_of(given.get("span_id", given) if isinstance(given, dict) else given)


def _start(span: _Row) -> str:
    """Text that sorts as the span's start does, whether that is a number or a date."""
    return next((text_of(v).zfill(40) for k, v in span.items() if k.startswith("start")), "")


def _kinds(attributes: _Row) -> list[str]:
    return [text_of(attributes[key]).lower() for key in _KINDS if key in attributes]


def _is_call(kinds: list[str]) -> bool:
    return any(normalize("NFKC", kind).strip(" .") in _OPERATIONS for kind in kinds)


def _rows(span: _Row, attributes: _Row) -> Iterator[_Row]:
    """A row for each reply of a model call. An agent's span, which repeats one, has none."""
    kinds, messages = _kinds(attributes), list(_messages(span, attributes))
    if not (_is_call(kinds) if kinds else messages or _MODEL in attributes):
        return
    kept = {key: value for key, value in attributes.items() if not _WORDS.match(key)}
    reasons = next((v for k, v in attributes.items() if "finish_reason" in k), "")
    for message in messages or [{"content": _only_text(attributes)}]:
        parts = typed("parts", message.get("parts", parsed(message.get("content"), only=is_blocks)))
        said = text_of(parts) if is_blocks(parts) or not isinstance(parts, list) else ""
        calls = [p for p in parts if isinstance(p, dict)] if isinstance(parts, list) else []
        yield {"name": span.get("name"), TRACE: _trace(span), **kept} | {
            REPLY: said,
            "finish_reason": text_of(message.get("finish_reason") or reasons),
            "tool_calls": message.get("tool_calls") or [c for c in calls if "name" in c],
        }


def _only_text(attributes: _Row) -> str:
    """The reply of a call that has no messages, unless what it has is a whole response in JSON."""
    texts = (parsed(attributes.get(key)) for key in _TEXTS)
    return next((text for text in texts if isinstance(text, str)), "")


def _messages(span: _Row, attributes: _Row) -> Iterator[_Row]:
    events = [event for event in span.get("events") or () if isinstance(event, dict)]
    for holder in (attributes, *map(_attributes, events)):
        for listed in (parsed(holder[key]) for key in _MESSAGES if key in holder):
            if isinstance(listed, list):
                yield from (message for message in listed if isinstance(message, dict))
                return
    if choices := [_attributes(event) for event in events if event.get("name") == "gen_ai.choice"]:
        for choice in choices:
            message = parsed(choice.get("message", {}))
            yield choice | (message if isinstance(message, dict) else {"content": message})
        return
    flat: dict[str, _Row] = {}
    for key, value in attributes.items():
        if match := _FLAT.fullmatch(key):
            message = flat.setdefault(match[1], {"tool_calls": {}})
            if call := _FLAT_CALL.fullmatch(match[2]):
                message["tool_calls"].setdefault(call[1], {})[call[2]] = value
            elif match[2].endswith("message_content.text"):
                message["content"] = f"{message.get('content', '')}\n{text_of(value)}"
            elif match[2] != "tool_calls":
                message[match[2]] = value
    for message in flat.values():
        yield message | {"tool_calls": list(message["tool_calls"].values())}
