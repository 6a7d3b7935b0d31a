"""Split CSV and TSV text into rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

from fairdraw.files.header import SAMPLE, Sheet
from fairdraw.files.limits import TABLE_BYTES, check_shape
from fairdraw.files.notes import Notes
from fairdraw.files.problem import Problem, quoted
from fairdraw.numerals import parse_numeral

_DECLARATION = re.compile(r'"?sep=([,;\t|])"?[ ,;\t]*\n', re.IGNORECASE)


@contextmanager
def long_cells() -> Iterator[None]:
    """Lift the csv module's limit on a cell, which is shared by the whole process."""
    before = csv.field_size_limit(TABLE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def find_delimiter(text: str) -> str:
    """The delimiter that splits the most of the first rows into the same number of cells.

    A comma loses ties, since it may be a decimal comma.
    """
    declared = _DECLARATION.match(text)
    if declared:
        return declared[1]
    head = text[:1_000_000]
    shares = {}
    for delimiter in "\t;,":
        reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
        rows = list(islice((row for row in reader if any(row)), SAMPLE))
        # Tabs that only indent or trail a line divide nothing.
        if delimiter == "\t" and not any(sum(map(bool, row)) > 1 for row in rows):
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        shares[delimiter] = max(widths.values(), default=0) / max(len(rows), 1)
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 or shares[best] > shares[","] > 0 else ","


def split_rows(text: str, delimiter: str) -> Sheet:
    """The text's rows of cells, without Excel's declaration of the delimiter."""
    check_shape(cells=text.count(delimiter))
    declared = _DECLARATION.match(text)
    if declared:
        text = "\n" + text[declared.end() :]
    with suppress(Problem):
        return _split(text, delimiter)
    # The strict reader refuses spaces after a closing quote; a lax one would let a quote that
    # never closes swallow rows.
    cell = rf'(?<![^{delimiter}\n]) *+("(?:[^"]++|"")*+") *+'
    return _split(re.sub(cell, r"\1", text), delimiter)


def _split(text: str, delimiter: str) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    grid = Sheet([], [], [])
    raw: list[str] = []
    line, gap = 1, 0
    try:
        for row in reader:
            cells = tuple(map(str.strip, row))
            keep = any(cells)
            if cells == ("",):  # A lone "" is how a one-column file writes an empty cell.
                raw = raw or text.split("\n")
                keep = '"' in raw[line - 1]
            if keep:
                grid.rows.append(cells)
                grid.lines.append(line)
                grid.gaps.append(gap)
            gap = 0 if keep else gap + 1
            line = reader.line_num + 1
    except csv.Error:
        raise Problem(
            "a quoted cell doesn't close properly. Quote the whole cell, and double each quote "
            "inside it.",
            line,
        ) from None
    return grid


def use_decimal_points(grid: Sheet, notes: Notes) -> None:
    """Rewrite cells such as "1.234,5" as "1234.5", in place. Refuse if the marks are ambiguous.

    This is for files with semicolons between their cells, which are saved so because the comma is
    the decimal mark.
    """
    cells = dict.fromkeys(chain.from_iterable(grid.rows))
    plain = _with_decimal_commas(cells)
    if not plain:
        return
    example = next(iter(plain))
    _check_unambiguous(grid, [cell for cell in cells if "." in cell], plain)
    for index, row in enumerate(grid.rows):
        grid.rows[index] = tuple(map(plain.get, row, row))
    notes.layout(f"read commas in numbers as decimal points, as in {quoted(example)}")


def _with_decimal_commas(cells: Iterable[str]) -> dict[str, str]:
    """The plain form of each cell that is a number or a percentage with a decimal comma."""
    plain = {}
    for cell in cells:
        numeral = parse_numeral(cell.removesuffix("%"), ",") if "," in cell else None
        # With a space, "1 234,5" may be two draws, which only its column can show.
        if numeral and numeral.separator in ("", "."):
            plain[cell] = f"{numeral.plain}%" if cell.endswith("%") else numeral.plain
    return plain


def _check_unambiguous(grid: Sheet, with_points: list[str], with_commas: Iterable[str]) -> None:
    """Refuse "1.234" in a file that has decimal commas, and "1,234" if it has points too."""
    unclear = next((cell for cell in with_points if _may_be_thousands(cell, ".")), None)
    decimal = next(iter(with_commas))
    if unclear is None:
        decimal = next(filter(_has_decimal_point, with_points), "")
        if not decimal:
            return
        unclear = next((cell for cell in with_commas if _may_be_thousands(cell, ",")), None)
    if unclear is not None:
        raise Problem(
            f"{quoted(unclear)} may be a decimal or thousands, since line {_line(grid, decimal)} "
            f"has {quoted(decimal)}. Use one decimal mark and no thousands separator.",
            _line(grid, unclear),
        )


def _may_be_thousands(cell: str, separator: str) -> bool:
    """Whether a cell is a whole number if this point or comma separates its thousands."""
    numeral = parse_numeral(cell, "," if separator == "." else ".")
    if numeral is None:
        return False
    return numeral.separator == separator and not (numeral.fraction or numeral.exponent)


def _has_decimal_point(cell: str) -> bool:
    numeral = parse_numeral(cell, ".")
    return bool(numeral and numeral.fraction and not (numeral.separator or numeral.exponent))


def _line(grid: Sheet, cell: str) -> int:
    """The line on which a cell first appears."""
    return next(line for row, line in zip(grid.rows, grid.lines, strict=True) if cell in row)
