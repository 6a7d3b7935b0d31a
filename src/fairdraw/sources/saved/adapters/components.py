"""Find the questions in MDX, where each is a component such as `<Question choices={[...]} />`."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

import pyjson5

from fairdraw.files.limits import DEPTH
from fairdraw.scorers.readers.questions import Question, of_object

_CHOICES = re.compile(r"\b(?:choices|options|answers)=\{\s*+(?=\[)")
_COMPONENT = re.compile(r"<[A-Z]\w*+(?=\s++\w++=)")
_KEY_PROPERTY = re.compile(
    r"""\s(?P<name>(?:answer|correct)\w*+)=
    (?: \{\s*+(?P<index>\d++) | \{?(?P<quote>["'])(?P<text>.*?)(?P=quote) )""",
    re.VERBOSE,
)
# Comments and quoted strings are matched too, so that a backtick within one is left alone.
_TEMPLATE_STRING = re.compile(
    r"""//[^\n]*+|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|`(?P<text>(?:\\.|[^`\\])*+)`?""",
    re.DOTALL,
)


def component_questions(text: str) -> Iterator[tuple[int, Question]]:
    """Each component with a list of choices, and the line on which that list starts.

    One whose list can't be read gives a question with no options, which is counted as unusable.
    """
    starts = [match.end() for match in _CHOICES.finditer(text)]
    pieces = [text[start:end] for start, end in pairwise([0, *starts, len(text)])]
    line = 1
    for before, after in pairwise(pieces):
        line += before.count("\n")
        tag = _COMPONENT.split(before)[-1] + _COMPONENT.split(after)[0]
        keys = {key["name"]: key["index"] or key["text"] for key in _KEY_PROPERTY.finditer(tag)}
        yield line, of_object(keys | {"choices": _leading_list(after)}) or Question([], "")


def _leading_list(source: str) -> object:
    """The JavaScript list that a text starts with, or None if it holds more than literals."""
    try:
        return pyjson5.decode(_TEMPLATE_STRING.sub(_quoted, source), maxdepth=DEPTH, some=True)
    except pyjson5.Json5Exception:
        return None


def _quoted(match: re.Match[str]) -> str:
    """A string in backticks, which JSON5 lacks, as one in quotes."""
    if match["text"] is None:
        return match[0]
    return json.dumps(re.sub(r"\\(.)", r"\1", match["text"]))
