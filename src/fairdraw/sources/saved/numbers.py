"""Numbers as spreadsheets write them. One cell can't say what `1,025` means, but its column can."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from fairdraw.errors import InputError
from fairdraw.files.problem import quoted
from fairdraw.stats.spaces import Distribution, Integers, Space
from fairdraw.stats.spaces.bins import Bins

_SPACES = " \xa0\u202f\u2009'\u2019"
_CELL = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+\u2212])?[$€£¥]? ?(?P<body>\d(?:[\d.,{_SPACES}]{{0,40}}\d)?)"
    r"(?P<power>[eE][-+]?\d{1,3})?(?:\s?[$€£¥])?(?(open)\)|(?P<after>-)?)"
)
_STYLES = {
    mark: re.compile(
        rf"(\d+|[1-9]\d{{0,2}}([{other}{_SPACES}])\d{{3}}(?:\2\d{{3}})*)(?:\{mark}(\d+))?"
    )
    for mark, other in (".,", ",.")
}
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d{1,40})?[eE]\+\d\d")
_NARROW = str.maketrans("０１２３４５６７８９．－", "0123456789.-")  # noqa: RUF001
_CLEAR = 0.9


def plain_numbers(
    texts: Iterable[str], spaces: Sequence[Space], notes: list[str]
) -> dict[str, str]:
    """Map cells such as "1,025", "3,5" and "(12)" to plain numbers: "1025", "3.5" and "-12"."""
    if not all(isinstance(space, Integers | Distribution | Bins) for space in spaces):
        return {}
    whole = all(isinstance(s, Integers) or getattr(s, "discrete", False) for s in spaces)
    matches = ((text, _CELL.fullmatch(text.translate(_NARROW))) for text in dict.fromkeys(texts))
    cells = {text: cell for text, cell in matches if cell}

    def fit(numbers: Sequence[str]) -> bool:
        values = [int(float(number)) if whole else float(number) for number in numbers]
        return 2 * sum(any(s.contains(v) for s in spaces) for v in values) >= len(values) > 0

    bodies = _bodies(list(dict.fromkeys(cell["body"] for cell in cells.values())), whole)
    signed = any(cell["sign"] in ("-", "\u2212") for cell in cells.values())
    grouped, negative = {}, {}
    for text, cell in cells.items():
        if body := bodies.get(cell["body"]):
            minus = "-" if cell["sign"] in ("-", "\u2212") else ""
            if (cell["open"] or cell["after"]) and not signed:
                negative[text] = f"-{body}{cell['power'] or ''}"
            if body != cell["body"] or cell[0] != text:
                grouped[text] = f"{minus}{body}{cell['power'] or ''}"
    plain: dict[str, str] = {}
    for rewritten in (grouped, negative, _unscaled(list(cells)) if whole else {}):
        if fit([number for number in rewritten.values() if abs(float(number)) < 1e300]):
            text = next(iter(rewritten))
            if rewritten is negative and len(negative) == len(cells):
                raise InputError(
                    f"every number is written like {quoted(text)}, which may be negative. Write "
                    "them with a minus sign or without brackets."
                )
            notes.append(f"Read numbers like {quoted(text)} as {rewritten[text]}")
            plain |= rewritten
    return plain


def in_full(text: str) -> str:
    """The cell without an exponent, if it is written like 1.166E+03."""
    return f"{Decimal(text.replace(',', '.')):f}" if _SCIENTIFIC.fullmatch(text) else text


def _unscaled(cells: Sequence[str]) -> dict[str, str]:
    """Map cells like 1.166E+03 to whole numbers, unless the notation has rounded most of them."""
    values = {c: Decimal(c.replace(",", ".")) for c in cells if _SCIENTIFIC.fullmatch(c)}
    rounded = [cell for cell, value in values.items() if int(value.as_tuple().exponent) > 0]
    if 2 * len(rounded) > len(cells):
        raise InputError(
            f"numbers like {quoted(rounded[0])} may have lost their last digits. Save them in full."
        )
    if 2 * len(rounded) > len(values):
        return {}
    return {cell: str(int(value)) for cell, value in values.items() if value == int(value)}


def _bodies(bodies: Sequence[str], whole: bool) -> dict[str, str]:
    """Map unsigned numbers to their plain forms, by the decimal mark that the column uses."""
    options = {body: _meanings(body, whole) for body in bodies}
    marked = [
        body for body in bodies if not body.isdecimal() and (options[body] or "." not in body)
    ]
    if sum(bool(options[body]) for body in marked) < _CLEAR * len(marked):
        return {}  # They are lists of draws, such as "12 7".
    # Where 1214 is written so, "1 214" is two draws, and "1.214" is no whole number.
    longest = max((len(body) for body in bodies if body.isdecimal()), default=0)
    for body, meanings in options.items():
        for mark, number in list(meanings.items()):
            if not body.startswith(digits := number.partition(".")[0]) and len(digits) <= longest:
                del meanings[mark]

    votes = Counter(next(iter(options[body])) for body in marked if len(options[body]) == 1)
    unclear = [body for body in marked if len(set(options[body].values())) > 1]
    mark, count = votes.most_common(1)[0] if votes else (".", 0)
    doubtful = [body for body in unclear if "," in body] if not votes else unclear
    if doubtful and count <= _CLEAR * votes.total():
        raise InputError(
            f"{quoted(doubtful[0])} may be a decimal or thousands, and the other cells don't "
            "settle it. Write the numbers with a decimal point and no thousands separator."
        )
    return {
        body: meanings.get(mark) or next(iter(meanings.values()))
        for body, meanings in options.items()
        if meanings
    }


def _meanings(body: str, whole: bool) -> dict[str, str]:
    """The plain number by decimal mark: "1,025" gives {".": "1025", ",": "1.025"}."""
    meanings = {}
    for mark, style in _STYLES.items():
        if not (parts := style.fullmatch(body)):
            continue
        digits, fraction = re.sub(r"\D", "", parts[1]), parts[3]
        # Among whole numbers, "7,0" is two draws.
        if whole and fraction and (fraction.strip("0") or (mark == "," and not parts[2])):
            continue
        meanings[mark] = f"{digits}.{fraction}" if fraction else digits
    return meanings
