"""The steps that every reply goes through, whatever its space."""

import json
from functools import cache
from typing import TYPE_CHECKING

from fairdraw.scorers.readers import json_values, layout, unwrap
from fairdraw.scorers.readers.reader import Reader, reader_of
from fairdraw.scorers.readers.reasoning import without_reasoning
from fairdraw.scorers.readers.reasons import CUT, unusable
from fairdraw.scorers.readers.wording import REFUSAL
from fairdraw.stats.data.reading import Item, Unusable

if TYPE_CHECKING:
    from fairdraw.stats.data.odds import Odds
    from fairdraw.stats.spaces import Space


def read(
    space: "Space | Odds",
    text: str,
    *,
    asked: int | None = 1,
    cut_off: bool = False,
    field: str | None = None,
    tagged: bool = False,
    prompt: str = "",
    pattern: str | None = None,
) -> tuple[Item, ...]:
    """The draws of a reply, in order, with an `Unusable` in the place of each bad item.

    The result is never empty: a reply with no draw gives one `Unusable`.

    Args:
        space: What was asked for. No draw outside it is returned.
        asked: How many draws were asked for. With 1, exactly one item is returned. With None,
            a list is read if the reply is one, and otherwise one draw.
        cut_off: The reply hit the token limit, so its last item may be half-written.
        field: Read only this field of a JSON object; dots lead into nested objects.
        tagged: Read only the last `<answer>...</answer>`. With a `field`, the tags are optional,
            since JSON sets the answer apart already.
        prompt: The prompt, so that an echo of it is not read.
        pattern: A regular expression whose one group is the draw. It replaces the rules for prose.

    Raises:
        SlowPatternError: If the `pattern` runs out of time.
    """
    reader, tagged = reader_of(space), tagged and (not field or "<answer>" in text.lower())
    field = None if tagged else field
    # Before any unwrapping, since a label or a password may itself look like markup.
    items = None if cut_off or tagged or field or pattern else reader.plain(text.strip(), asked)
    if pattern and not tagged:
        items = _matched(reader, without_reasoning(text), pattern, cut_off)
    elif not items:
        cut_off = cut_off or (asked == 1 and _breaks_off(space, text))
        cut_off = cut_off or layout.ends_in_a_marker(without_reasoning(text), many=(asked or 1) > 1)
        answer = unwrap.answer(text, cut_off=cut_off, tagged=tagged, prompt=prompt)
        if isinstance(answer, Unusable):
            return (answer,)
        if field:
            items = _read_field(reader, answer, field, asked)
        else:
            items = _read_text(reader, answer, asked)
        items = items or [_no_draw(answer, "no_field" if field else "no_answer")]
    if asked == 1 and len(items) > 1:
        return (_only(items, text),)
    if len(items) > 1 and all(isinstance(item, Unusable) for item in items):
        return (items[0],)
    return tuple(items)


def _breaks_off(space: "Space | Odds", text: str) -> bool:
    """Whether a reply ends in a comma that isn't part of a draw, which shows it was cut short."""
    return text.rstrip().endswith(",") and not space.contains(text.rsplit(maxsplit=1)[-1])


def _read_text(reader: Reader, text: str, asked: int | None) -> list[Item]:
    if items := reader.plain(text.strip(), asked):
        return items
    if reader.structured:
        return reader.find(text, asked)
    text = json_values.as_lines(
        layout.without_warnings(unwrap.without_code(text)),
        keep=lambda span: reader.plain(span, asked),
    )
    return reader.plain(text.strip(), asked) or reader.find(text, asked)


def _matched(reader: Reader, text: str, pattern: str, cut_off: bool) -> list[Item]:
    # Imported here because the remedies, which have no pattern, need only the standard library.
    from fairdraw.params.patterns import user_pattern

    text, items = text.replace("\r\n", "\n").rstrip(), []
    for match in user_pattern(pattern).matches(text):
        value, is_cut = match[1] or "", cut_off and match.end(1) == len(text)
        items.append(
            unusable("cut_off", value) if is_cut else _only(_read_text(reader, value, 1), value)
        )
    return items or [unusable("cut_off" if cut_off else "no_match", text)]


def _read_field(reader: Reader, text: str, field: str, asked: int | None) -> list[Item]:
    @cache
    def one(value: str) -> Item:
        return _only(_read_text(reader, value, 1), value)

    items: list[Item] = []
    for value in json_values.field_values(text, field):
        if reader.structured and isinstance(value, dict | list):
            items += reader.find(json.dumps(value), asked)
        elif isinstance(value, list) and not reader.compound:
            items += [one(json_values.render(element)) for element in value]
        elif asked == 1 or value is None:
            items.append(one(json_values.render(value)))
        else:
            written = json_values.render(value)
            items += _read_text(reader, written, None) or [one(written)]
    return items


def _only(items: list[Item], text: str) -> Item:
    """Reduce the items to the single one that was asked for; unusable if they differ."""
    if not items:
        return _no_draw(text)
    if all(item == items[0] for item in items):
        return items[0]
    return unusable("cut_off" if text.endswith(CUT) else "ambiguous", text)


def _no_draw(text: str, otherwise: str = "no_answer") -> Unusable:
    if unwrap.has_code(text):
        return unusable("code", text)
    if REFUSAL.search(text, 0, 2000):
        return unusable("refusal", text)
    return unusable("cut_off" if text.endswith(CUT) else otherwise, text)
