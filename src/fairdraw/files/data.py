"""What a user's file holds, once it is read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from fairdraw.files.notes import FileNote, NoteKind

Record: TypeAlias = dict[str, Any]
"""One row of a table: its cell under each column's name."""

REPLY = "reply"
"""The column for values that have no name, such as the lines of a text file."""


@dataclass(frozen=True)
class Data:
    """One file's contents.

    Attributes:
        name: The file's name, for messages.
        value: A table, which is always a list of records, or else a JSON object as it was saved.
        notes: What was assumed in reading the file.
        columns: The columns' names, if the table was made from a sheet or from lines of text.
        text: The whole file, if it is plain text that has only been split into lines.
        source: The whole file, whatever its form, if it was read as a `document`.
        reply_column: The column that holds the replies, if an adapter made it.
    """

    name: str
    value: list[Record] | dict[str, Any]
    notes: tuple[FileNote, ...] = ()
    columns: tuple[str, ...] = ()
    text: str | None = None
    source: str | None = None
    reply_column: str | None = None

    @property
    def is_headerless(self) -> bool:
        """Whether it is a sheet whose columns had no names, and so were numbered from 1."""
        numbers = tuple(str(number) for number in range(1, len(self.columns) + 1))
        return bool(self.columns) and self.columns == numbers

    def with_table(
        self,
        records: list[Record],
        notes: Iterable[FileNote] = (),
        *,
        reply_column: str | None = None,
    ) -> Self:
        """The file as a table that an adapter made of it, with the adapter's notes added."""
        return replace(
            self,
            value=records,
            notes=(*self.notes, *notes),
            columns=(),
            text=None,
            reply_column=reply_column,
        )

    def without_layout_notes(self) -> Self:
        """The file without the notes on how its rows were found, for laying it out anew."""
        kept = tuple(note for note in self.notes if note.kind is not NoteKind.LAYOUT)
        return replace(self, notes=kept)
