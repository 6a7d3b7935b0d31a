"""Question banks that are documents: Markdown with checkboxes, MDX, or lettered options."""

import json
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from fairdraw.errors import InputError
from fairdraw.files import Data
from fairdraw.files.left_out import LeftOut
from fairdraw.scorers.readers.questions import Question, in_text, of_object
from fairdraw.sources.saved.sources import is_readme

DOCUMENTS = (".md", ".mdx", ".markdown")
_LINE = "(line)"
_FEWEST_IN_README = 5  # Fewer questions are taken to show a bank's format.
_BOX = re.compile(r"[ \t]*+(?:[-*+]|\d{1,2}[.)])[ \t]++\[([ xX])\](?:[ \t]++(.*))?")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^`]*")
_CHOICES = re.compile(r"\b(?:choices|options|answers)=\{\s*+(?=\[)")
_COMPONENT = re.compile(r"<[A-Z]\w*+(?=\s++\w++=)")
_KEY_PROPERTY = re.compile(r"""\s((?:answer|correct)\w*+)=(?:\{\s*+(\d++)|\{?(["'])(.*?)\3)""")
_TOKEN = re.compile(
    r"""\s++|//[^\n]*+|(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)"""
    r"|(?P<word>[\w.]++)|(?P<mark>.)",
    re.DOTALL,
)
_MIXED = "left out the lettered questions, {:,} in all; put them in a file of their own"


@dataclass
class _Box:
    """One option. `block` is the code or the paragraphs under it, which may only explain it."""

    line: int
    indent: int
    ticked: bool
    text: str
    block: list[str] = field(default_factory=list)


def with_questions(files: Sequence[Data]) -> list[Data]:
    """The files with a row for each question, if they are documents of questions.

    Text files that each hold one lettered question are a model's replies, and stay as they are.
    """
    marked = [_marked(data.text or "") for data in files]
    others = [data for data in files if not is_readme(data.name)]
    documents = len(others) == 1 or any(data.name.endswith(DOCUMENTS) for data in others)
    read = []
    for data, rows in zip(files, marked, strict=True):
        readme = is_readme(data.name)
        lettered = list(in_text(data.text or "")) if documents or readme else []
        mixed = sum(question.by_letter() is not None for question in lettered) if rows else 0
        notes = [LeftOut(_MIXED.format(mixed))] if mixed else []
        if not rows and any(question.key for question in lettered):
            rows = list(map(_row, lettered))
        if not (readme and len(files) > 1 and len(rows) < _FEWEST_IN_README):
            read.append(replace(data, value=rows, notes=tuple(notes), text=None) if rows else data)
    if any(marked) and not any(row["answer"] for rows in marked for row in rows):
        raise InputError(
            "no question shows its right answer. Tick it, as in '- [x]', or in a component give it "
            "'correct: true'"
        )
    return read or list(files)


def _marked(text: str) -> list[dict[str, Any]]:
    """A row for each question of checkboxes or in a component, by line."""
    rows = [_row(_keyed(boxes), boxes[0].line) for boxes in _runs(text)]
    rows = rows if any(len(row["options"]) > 1 for row in rows) else []
    return sorted([*rows, *_in_components(text)], key=lambda row: row[_LINE])


def _row(question: Question, line: int | None = None) -> dict[str, Any]:
    return {"options": list(question.options), "answer": question.key, _LINE: line}


def _keyed(boxes: Sequence[_Box]) -> Question:
    """Blocks are part of the options if every option has one."""
    whole = all(box.block for box in boxes)
    options = [" ".join([box.text, *box.block * whole]).strip() for box in boxes]
    ticks = zip(string.ascii_uppercase, boxes, strict=False)
    letters = [letter for letter, box in ticks if box.ticked]
    return Question(options, f"{letters[0]})" if len(letters) == 1 else " and ".join(letters))


def _runs(text: str) -> Iterator[list[_Box]]:
    """Each run of checkboxes. Code, a quoted hint and what is indented under one don't end it."""
    boxes: list[_Box] = []
    fence, wraps = "", False
    for number, line in enumerate(text.expandtabs(4).split("\n"), 1):
        words, indent = line.strip(), len(line) - len(line.lstrip())
        under = bool(boxes) and indent > boxes[-1].indent
        if box := _BOX.fullmatch(line.rstrip()):
            boxes.append(_Box(number, indent, box[1] != " ", box[2] or ""))
            fence = ""  # one that was never closed
        elif mark := _FENCE.fullmatch(words):
            fence = "" if fence and words.startswith(fence) else fence or mark[1]
        elif words.startswith(">") and not fence and (under or not words.endswith("?")):
            under = False
        elif under and wraps and words:
            boxes[-1].text += f" {words}"
        elif boxes and words and (under or fence):
            boxes[-1].block.append(words)
        elif boxes and words:
            yield boxes
            boxes = []
        wraps = bool(box) or (wraps and under and bool(words) and not fence)
    if boxes:
        yield boxes


def _in_components(text: str) -> Iterator[dict[str, Any]]:
    """Each component with a list of choices. One that can't be read has no options."""
    starts, line = [match.end() for match in _CHOICES.finditer(text)], 1
    for last, start, end in zip([0, *starts], starts, [*starts[1:], len(text)], strict=False):
        line += text.count("\n", last, start)
        tag = _COMPONENT.split(text[last:start])[-1] + _COMPONENT.split(text[start:end])[0]
        keys = {key[1]: key[2] or key[4] for key in _KEY_PROPERTY.finditer(tag)}
        question = None
        with suppress(ValueError, RecursionError):
            question = of_object(keys | {"choices": json.loads(_as_json(text[start:end]))})
        yield _row(question or Question([], ""), line)


def _as_json(source: str) -> str:
    """The JavaScript list that a text starts with, as JSON in which every scalar is a string."""
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.finditer(source):
        if mark := token["mark"]:
            depth += (mark in "[{") - (mark in "]}")
            if mark in "]}" and tokens[-1] == ",":
                tokens.pop()
            tokens.append(mark)
            if not depth:
                break
        elif token["quote"] or token["word"]:
            tokens.append(json.dumps(token["word"] or re.sub(r"\\(.)", r"\1", token["text"])))
    return "".join(tokens)


def places(
    data: Data, rows: Sequence[dict[str, Any]], bank: Sequence[Question | None]
) -> Iterable[str]:
    """Where each question is: its file and the line of its first option, or else its number."""
    if all(row.get(_LINE) for row in rows):
        return (f"{data.name}:{row[_LINE]}" for row in rows)
    return _searched_places(data, bank)


def _searched_places(data: Data, bank: Sequence[Question | None]) -> Iterator[str]:
    source, position, line = data.source or "", 0, 1
    for number, question in enumerate(bank, 1):
        found, end = -1, position
        for option in question.options if question else ():
            # Quotes and other signs may be escaped in the file, so only plain words are sought.
            words = max(re.findall(r"\w[\w ]*", option) or [option], key=len)
            if (at := source.find(words, end, end + 20_000)) < 0:
                found = -1
                break
            found, end = at if found < 0 else found, at + len(words)
        if found >= 0:
            line, position = line + source.count("\n", position, found), found
        yield f"{data.name}:{line}" if found >= 0 else f"{data.name}, question {number}"
        line, position = line + source.count("\n", position, end), end
