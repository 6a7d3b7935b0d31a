"""The kinds of block that a report is made of.

Their text is plain, and each renderer escapes it. A renderer leaves out the kinds that its form
can't hold, as the terminal does figures.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from fairdraw.report.answers.entries import Entry
from fairdraw.report.figures.chart import Chart


class Tone(StrEnum):
    """How much a piece of text stands out. The values are the page's CSS classes."""

    PLAIN = ""
    LEAD = "lead"
    NOTE = "note"
    WARNING = "warnings"
    REMEDY = "remedy"
    ASIDE = "aside"
    PUBLISHED = "published"  # a row that a paper printed
    CONTROL = "control"  # a row that fair sources give


@dataclass(frozen=True)
class Link:
    """Text that leads to a cell's details, in a form that has them."""

    text: str
    entry: Entry

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Paragraph:
    """Some sentences. A `label` is a few words that stand out before them."""

    text: str
    tone: Tone = Tone.PLAIN
    label: str = ""


@dataclass(frozen=True)
class Item:
    """A sentence in a list, after the `subject` that it is about, and before a short `tag`."""

    text: str
    tone: Tone = Tone.PLAIN
    subject: str | Link = ""
    tag: str = ""

    def __str__(self) -> str:
        text = f"{self.subject}: {self.text}" if self.subject else self.text
        return f"{text} ({self.tag})" if self.tag else text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Item]
    title: str = ""
    subtitle: str = ""


@dataclass(frozen=True)
class Row:
    texts: Sequence[str | Link]
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Table:
    """Rows of text under a title, with the lines of a legend below them.

    Attributes:
        names: How many of the first columns say what a row is about.
        main: The column that holds the answer.
        sentences: The columns whose text is long enough to need wrapping.
        folds: On a narrow page each row becomes a few lines, where other tables scroll.
        may_be_cut: If it is very long, the terminal shows only its first rows.
        may_be_split: If it is too wide, the terminal shows its columns a few at a time.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    legend: Sequence[str] = ()
    names: int = 1
    main: str = ""
    sentences: Collection[str] = ()
    folds: bool = False
    may_be_cut: bool = True
    may_be_split: bool = False


@dataclass(frozen=True)
class Code:
    """Lines to paste. `commands` says that each is a whole command, which must stay on one line."""

    lines: Sequence[str]
    commands: bool = False


@dataclass(frozen=True)
class Figures:
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Glossary:
    meanings: Mapping[str, str]


@dataclass(frozen=True)
class Cards:
    """A grid of sources against tasks and protocols, with a card for each cell."""

    entries: Sequence[Entry]


@dataclass(frozen=True)
class CellDetails:
    """Every finding, message, plot and test of each of these cells."""

    entries: Sequence[Entry]


@dataclass(frozen=True)
class Group:
    """Blocks that stand side by side where there is room, and otherwise follow one another.

    Those of a `stacked` one always follow one another, so it makes one column of another group.
    """

    blocks: Sequence["Block"]
    stacked: bool = False


@dataclass(frozen=True)
class Folded:
    """Blocks that a reader of the page can open or close, by a line that sums them up."""

    summary: str
    blocks: Sequence["Block"]
    is_open: bool = False


Block: TypeAlias = (
    Paragraph | Bullets | Table | Code | Figures | Glossary | Cards | CellDetails | Group | Folded
)


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. On the page, `name` is its anchor and `link` its word in the menu."""

    name: str
    heading: str
    link: str
    blocks: Sequence[Block]


def in_sequence(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks one after another, for a form that can neither group nor fold them."""
    for block in blocks:
        if isinstance(block, Folded):
            yield Paragraph(block.summary)
        if isinstance(block, Group | Folded):
            yield from in_sequence(block.blocks)
        else:
            yield block
