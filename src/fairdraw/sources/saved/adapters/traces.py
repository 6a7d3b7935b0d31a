"""Turn an OpenTelemetry export into rows: one for each model call, with its attributes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from fairdraw.files import Data
from fairdraw.files.data import REPLY, Record
from fairdraw.files.notes import FileNote, NoteKind
from fairdraw.files.problem import quoted
from fairdraw.sources.saved.adapters.request import Request
from fairdraw.sources.saved.embedded import parsed
from fairdraw.sources.saved.series import is_blocks, select, text_of, typed

TRACE = "trace_id"
"""The column for the id of the trace that a call is part of."""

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
_TRACE_KEYS = frozenset([*_IDS, *_LISTS])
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
_DEEPEST = 50  # spans within spans
_MOST_NAMED = 5  # kinds of span, in a note


class _Key(NamedTuple):
    """What identifies a span."""

    trace_id: str
    span_id: str


class _Span(NamedTuple):
    """A span as it was saved, and its attributes with those of its resource."""

    saved: Record
    attributes: Record


def adapt_traces(files: Sequence[Data], request: Request) -> Sequence[Data]:
    """A row for each model call, in the order in which they began.

    A --column that the files already have leads into the export as it was saved.
    """
    if any(select(data.value, path) for path in request.query.columns for data in files):
        return files
    return list(map(_as_model_calls, files))


def _as_model_calls(data: Data) -> Data:
    spans = {_Key(_trace_id(s.saved), _span_id(s.saved)): s for s in _spans(data.value, {})}
    by_start = sorted(spans, key=lambda key: _start(spans[key].saved))
    recorded = {key: list(_rows(spans[key])) for key in by_start}
    calls = _without_copies({key: rows for key, rows in recorded.items() if rows}, spans)
    failed = {key for key, rows in calls.items() if _failed(spans[key]) and not _said(rows)}
    rows = [row for key, own in calls.items() if key not in failed for row in own]
    if not rows:
        return data
    note = FileNote(NoteKind.LAYOUT, _summary(rows, list(spans.values()), len(failed)))
    return data.with_table(rows, [note], reply_column=REPLY)


def _summary(rows: list[Record], spans: Sequence[_Span], failed: int) -> str:
    """What was read of an export, and what was not."""
    summary = f"read {len(rows):,} model calls among its {len(spans):,} spans"
    if failed:
        summary += f", and left out {failed:,} that failed"
    silent = sum(not _said([row]) for row in rows)
    if silent:
        summary += f"; {silent:,} record no reply, as when the capture of content is off"
    with_messages = (_kinds(span.attributes) for span in spans if any(_messages(span)))
    passed_over = sorted({kinds[0] for kinds in with_messages if kinds and not _is_call(kinds)})
    if passed_over:
        names = ", ".join(map(quoted, passed_over[:_MOST_NAMED]))
        summary += f", and no reply from a span of the kind {names}"
    return summary


def _without_copies(
    calls: dict[_Key, list[Record]], spans: Mapping[_Key, _Span]
) -> dict[_Key, list[Record]]:
    """One span for a call that a framework and its client both recorded, with the keys of both."""
    kept = dict(calls)
    for key, rows in calls.items():
        outer = next((above for above in _ancestors(key, spans) if above in calls), None)
        if outer is None:
            continue
        around = calls[outer]
        if _said(around) and not (_said(rows) or _failed(spans[key])):
            kept.pop(key, None)
        elif _said(around) in ([], _said(rows)):
            kept.pop(outer, None)
            if key in kept:
                kept[key] = [around[0] | row for row in rows]
    return kept


def _ancestors(key: _Key, spans: Mapping[_Key, _Span]) -> Iterator[_Key]:
    """The span's parent, that one's parent, and so on, as far as the export holds them."""
    for _ in range(_DEEPEST):
        saved = spans[key].saved
        parent_id = next((text_of(saved[name]) for name in _PARENTS if name in saved), "")
        key = _Key(key.trace_id, parent_id)
        if not parent_id or key not in spans:
            return
        yield key


def _said(rows: list[Record]) -> list[str]:
    """Each reply's text, or the number of its calls of tools, whose form differs by library."""
    return [
        row[REPLY].strip() or f"{len(row['tool_calls'])} tool calls"
        for row in rows
        if row[REPLY].strip() or row["tool_calls"]
    ]


def _failed(span: _Span) -> bool:
    status = span.saved.get("status")
    code = status.get("code", status.get("status_code")) if isinstance(status, dict) else None
    return "error.type" in span.attributes or text_of(code) in ("2", "ERROR", "STATUS_CODE_ERROR")


def _spans(value: Any, inherited: Record) -> Iterator[_Span]:
    """Each span within a value. `inherited` has the attributes of the resources around it."""
    if isinstance(value, list):
        if value and isinstance(value[0], dict):
            for member in value:
                yield from _spans(member, inherited)
    elif isinstance(value, dict) and not _TRACE_KEYS.isdisjoint(value):
        resource = value.get("resource")
        if isinstance(resource, dict):
            inherited = inherited | _attributes(resource)
        if any(key in value for key in _IDS) and ("attributes" in value or "tags" in value):
            yield _Span(value, inherited | _attributes(value))
        else:
            for key in _LISTS:
                yield from _spans(value.get(key), inherited)


def _attributes(holder: Mapping[str, Any]) -> Record:
    """The attributes of a span, an event or a resource, whether saved as pairs or as an object."""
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


def _trace_id(span: Record) -> str:
    holder = span["context"] if isinstance(span.get("context"), dict) else span
    return text_of(next((holder[k] for k in ("traceId", TRACE, "traceID") if k in holder), ""))


def _span_id(span: Record) -> str:
    given = next(span[key] for key in _IDS if key in span)
    return text_of(given.get("span_id", given) if isinstance(given, dict) else given)


def _start(span: Record) -> str:
    """Text that sorts as the span's start does, whether that is a number or a date."""
    return next((text_of(v).zfill(40) for k, v in span.items() if k.startswith("start")), "")


def _kinds(attributes: Record) -> list[str]:
    """What each convention says that a span is, such as "chat" or "tool"."""
    return [text_of(attributes[key]).lower() for key in _KINDS if key in attributes]


def _is_call(kinds: list[str]) -> bool:
    return any(normalize("NFKC", kind).strip(" .") in _OPERATIONS for kind in kinds)


def _rows(span: _Span) -> Iterator[Record]:
    """A row for each reply of a model call. An agent's span, which repeats one, has none."""
    attributes = span.attributes
    kinds, messages = _kinds(attributes), list(_messages(span))
    is_call = _is_call(kinds) if kinds else bool(messages) or _MODEL in attributes
    if not is_call:
        return
    columns = {"name": span.saved.get("name"), TRACE: _trace_id(span.saved)}
    columns |= {key: value for key, value in attributes.items() if not _WORDS.match(key)}
    reasons = next((value for key, value in attributes.items() if "finish_reason" in key), "")
    for message in messages or [{"content": _only_text(attributes)}]:
        parts = typed("parts", message.get("parts", parsed(message.get("content"), only=is_blocks)))
        listed = parts if isinstance(parts, list) else []
        calls = [part for part in listed if isinstance(part, dict) and "name" in part]
        yield columns | {
            REPLY: text_of(parts) if is_blocks(parts) or not isinstance(parts, list) else "",
            "finish_reason": text_of(message.get("finish_reason") or reasons),
            "tool_calls": message.get("tool_calls") or calls,
        }


def _only_text(attributes: Record) -> str:
    """The reply of a call that has no messages, unless what it has is a whole response in JSON."""
    texts = (parsed(attributes.get(key)) for key in _TEXTS)
    return next((text for text in texts if isinstance(text, str)), "")


def _messages(span: _Span) -> Iterator[Record]:
    """The messages that a span records as the model's output, in whichever way it does that."""
    events = [event for event in span.saved.get("events") or () if isinstance(event, dict)]
    for holder in (span.attributes, *map(_attributes, events)):
        for listed in (parsed(holder[key]) for key in _MESSAGES if key in holder):
            if isinstance(listed, list):
                yield from (message for message in listed if isinstance(message, dict))
                return
    choices = [_attributes(event) for event in events if event.get("name") == "gen_ai.choice"]
    for choice in choices:
        message = parsed(choice.get("message", {}))
        yield choice | (message if isinstance(message, dict) else {"content": message})
    if not choices:
        yield from _flattened_messages(span.attributes)


def _flattened_messages(attributes: Record) -> Iterator[Record]:
    """The messages whose every part is an attribute, such as `gen_ai.completion.0.content`."""
    messages: dict[str, Record] = {}
    for key, value in attributes.items():
        match = _FLAT.fullmatch(key)
        if not match:
            continue
        number, part = match.groups()
        message = messages.setdefault(number, {"tool_calls": {}})
        call = _FLAT_CALL.fullmatch(part)
        if call:
            call_number, call_part = call.groups()
            message["tool_calls"].setdefault(call_number, {})[call_part] = value
        elif part.endswith("message_content.text"):
            message["content"] = f"{message.get('content', '')}\n{text_of(value)}"
        elif part != "tool_calls":
            message[part] = value
    for message in messages.values():
        yield message | {"tool_calls": list(message["tool_calls"].values())}
