"""Keep the rows that `--where PATH=VALUE` asks for."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from fairdraw.errors import InputError
from fairdraw.files.problem import quoted

_SHOWN = 10


def kept_where(
    where: Sequence[tuple[str, str]], rows: Sequence[Sequence[str]], notes: list[str]
) -> list[bool]:
    """Whether each row has, at every path, one of the values that are given for that path.

    A row holds its value at each path, in the order in which the paths are first named.
    """
    wanted: dict[str, set[object]] = {}
    for path, value in where:
        wanted.setdefault(path, set()).add(_meaning(value))
    keep = [all(map(set.__contains__, wanted.values(), map(_meaning, row))) for row in rows]
    if not any(keep):
        columns = (list(dict.fromkeys(column))[:_SHOWN] for column in zip(*rows, strict=True))
        known = (
            f"{p} has {', '.join(map(quoted, c))}" for p, c in zip(wanted, columns, strict=True)
        )
        raise InputError(f"no row matches --where; {'; '.join(known)}")
    notes.append(f"--where kept {sum(keep):,} of {len(rows):,} replies")
    return keep


@lru_cache(maxsize=4096)
def _meaning(text: str) -> object:
    """What is equal for 1 and 1.0, or for true and TRUE, as a spreadsheet saves it."""
    with suppress(InvalidOperation):
        if (number := Decimal(text)).is_finite():
            return number
    text = unicodedata.normalize("NFC", text.strip())
    return text.lower() if text.lower() in ("true", "false") else text
