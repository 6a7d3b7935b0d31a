"""Text files that a program printed, in which only some of the words are replies or counts."""

import re
from dataclasses import replace
from itertools import pairwise

from fairdraw.errors import InputError
from fairdraw.files import Data
from fairdraw.files.formats import REPLY
from fairdraw.formats.eval_log import Spec
from fairdraw.params.patterns import user_pattern
from fairdraw.sources.saved.finding import is_one_draw
from fairdraw.sources.saved.names import is_lost

_COUNTED = re.compile(
    r"(?:^|(?<=[,;|\t])|(?<=  )|(?<=\d ))[ *-]*+(\w[\w ]{0,40}?) ?[:=][ \t]*+"
    r"(\d{1,3}(?:,\d{3})++|\d++)(?![.%\w]| %)",
    re.MULTILINE,
)


def with_matching_lines(data: Data, pattern: str) -> Data:
    """A log's lines that hold the pattern. If most lines do, every line is a reply, as usual."""
    text = data.text or ""
    spans = dict.fromkeys(
        (text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.end() - 1) + 1 or len(text))
        for match in user_pattern(pattern).matches(text)
    )
    replies = [text[start:end] for start, end in spans]
    lines = sum(bool(line.strip()) for line in text.split("\n"))
    is_by_line = 2 * len(replies) > lines and not any("\n" in reply.strip() for reply in replies)
    if not replies or is_by_line:
        return data
    note = (
        f"read it as a log: of its {lines:,} lines, only the {len(replies):,} matches are replies"
    )
    return replace(data, value={REPLY: replies}, notes=(note,))


def with_printed_counts(data: Data, spec: Spec) -> Data:
    """A row for each tally such as "Heads: 141  Tails: 59", wherever it stands in the text."""
    rows: list[dict[str, str]] = [{}]
    for label, count in _COUNTED.findall(data.text or ""):
        if is_lost(label) or is_one_draw(spec, label):
            rows += [{}] * (label.casefold() in rows[-1])
            rows[-1][label.casefold()] = count.replace(",", "")
    if len(rows[0]) < 2:
        return data
    rising = [
        after != before and all(int(after.get(k, 0)) >= int(v) for k, v in before.items())
        for before, after in pairwise(rows)
    ]
    if rising and 2 * sum(rising) > len(rising):
        raise InputError(
            f"{data.name}: its tallies only rise, so they may be running totals. Keep just the "
            "last of each run, or save separate runs as a table."
        )
    note = f"added up {len(rows):,} tallies of {', '.join(rows[0])}"
    return replace(data, value=rows, notes=(note,))
