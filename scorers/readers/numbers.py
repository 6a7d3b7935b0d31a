"""Integers and reals as models write them."""

import math
import re
from abc import abstractmethod
from typing import TYPE_CHECKING

from fairdraw.scorers.readers.reasons import unusable
from fairdraw.scorers.readers.vocabulary import TRIMMINGS, Vocabulary
from fairdraw.scorers.readers.wording import LETTER
from fairdraw.stats.data.reading import Item

if TYPE_CHECKING:
    from fairdraw.stats.spaces import Space

_MINUS = "\u2212\u2013\u2010\u2011\uff0d"
_SIGN = f"[-+{_MINUS}]?"
_ASCII_MINUS = str.maketrans(dict.fromkeys(_MINUS, "-") | dict.fromkeys("$€£¥", ""))
_NUMERAL = (
    rf"(?:(?<!\d)[-{_MINUS}][$€£¥]|{_SIGN})"  # -$7 is a debt, and $5-$7 a range
    rf"(?:\d++(?:,\d++)*+(?:\.\d++)?|(?<!\.)\.\d++)(?:[eE]{_SIGN}\d++)?"
)

# Takes any letters that follow, so that "3rd" and "9:30" fail whole and nothing is scanned twice.
NUMBER = rf"(?<!{LETTER}|_)(?<!\d\.)(?<![^\W\d]-){_NUMERAL}(?:{LETTER}|_|\.\d|:\d\d|-[^\W\d])*+"

_IS_NUMERAL = re.compile(_NUMERAL)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})++(?:\.\d++)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d++,\d++")
_MAX_LENGTH = 4000  # int() is quadratic, and refuses more than 4,300 digits.
_LEADING = TRIMMINGS.replace(".", "")

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_COMPOUNDS = [f"{t} {u}" if u != "zero" else t for t in _TENS for u in _UNITS[:10]]
NAMES = {str(value): name for value, name in enumerate([*_UNITS, *_COMPOUNDS, "one hundred"])}
_SPELLED = {name: int(numeral) for numeral, name in NAMES.items()}


class Numbers(Vocabulary):
    mention = re.compile(NUMBER)
    numeric = True

    def __init__(self, space: "Space") -> None:
        self._space = space

    @abstractmethod
    def _value(self, numeral: str, text: str) -> Item:
        """The item for `numeral`, which has an ASCII sign. `text` is how the reply wrote it."""

    def item(self, text: str) -> Item | None:
        return None if "," in text else self._numeral(text)

    def decorated(self, text: str) -> Item | None:
        bare = text.rstrip(TRIMMINGS).lstrip(_LEADING)
        return self._numeral(bare.lstrip(". ") if bare.startswith("..") else bare)

    def _numeral(self, text: str) -> Item | None:
        if not _IS_NUMERAL.fullmatch(text):
            return None
        if len(text) > _MAX_LENGTH:
            return unusable("out_of_range", text)
        is_plain = text.isascii() and "$" not in text
        return self._value(text if is_plain else text.translate(_ASCII_MINUS), text)

    def _split(self, word: str) -> list[Item] | None:
        parts = word.split(",")
        items = {part: self.item(part) for part in set(parts)}
        if sum(items[part] is None for part in parts) * 2 >= len(parts):
            return None
        return [unusable("out_of_range", p) if (i := items[p]) is None else i for p in parts]


class WholeNumbers(Numbers):
    def __init__(self, space: "Space", low: float, high: float) -> None:
        super().__init__(space)
        self._low, self._high = low, high
        self.least_total = int(low) if low >= 2 else 0

    def item(self, text: str) -> Item | None:
        if len(text) < 100 and text.isdecimal() and self._space.contains(value := int(text)):
            return value  # The usual case, at a third of the cost.
        return super().item(text)

    def _value(self, numeral: str, text: str) -> Item:
        if "," in numeral and _THOUSANDS.fullmatch(numeral):
            numeral = numeral.replace(",", "")
        if "," in numeral or "e" in numeral or "E" in numeral:
            return unusable("ambiguous", text)
        whole, _, fraction = numeral.partition(".")
        if fraction.strip("0") or not whole.lstrip("+-"):
            return unusable("out_of_range", text)
        value = int(whole)
        if self._space.contains(value):
            return value
        return unusable("zero" if value == 0 and self._low == 1 else "out_of_range", text)

    def decorated(self, text: str) -> Item | None:
        # Spelled numbers only where every outcome has a name here, so that none is favoured.
        if len(text) < 30 and self._low >= 0 and self._high <= 100:
            value = _SPELLED.get(text.strip(TRIMMINGS).lower().replace("-", " "))
            if value is not None:
                return self._value(str(value), text)
        return super().decorated(text)

    def unpack(self, word: str, alone: bool) -> list[Item] | None:
        if "," in word:
            return None if self._is_one_number(word, alone) else self._split(word)
        return self.run(word) if len(word) >= 5 else None

    def run(self, word: str) -> list[Item] | None:
        if not (word.isdecimal() and self._low >= 0 and self._high <= 9):
            return None
        digits = {digit: int(digit) for digit in set(word)}
        if all(map(self._space.contains, digits.values())):
            return [digits[digit] for digit in word]
        return None

    def _is_one_number(self, word: str, alone: bool) -> bool:
        """Whether the commas of "1,234" separate thousands rather than draws."""
        numeral = word.translate(_ASCII_MINUS)
        if not _THOUSANDS.fullmatch(numeral):
            return False
        digits = len(numeral.partition(".")[0].lstrip("+-").replace(",", ""))
        fits = digits < _MAX_LENGTH and 10 ** (digits - 1) <= max(-self._low, self._high) < math.inf
        return fits or (digits <= 9 and (not alone or word.endswith(",000")))


class Reals(Numbers):
    def _value(self, numeral: str, text: str) -> Item:
        if "," in numeral:
            thousands, decimal = _THOUSANDS.fullmatch(numeral), _DECIMAL_COMMA.fullmatch(numeral)
            if bool(thousands) == bool(decimal):
                return unusable("ambiguous", text)
            numeral = numeral.replace(",", "." if decimal else "")
        value = float(numeral)
        if math.isfinite(value) and self._space.contains(value):
            return value
        return unusable("out_of_range", text)

    def unpack(self, word: str, alone: bool) -> list[Item] | None:
        if "," not in word or _DECIMAL_COMMA.fullmatch(word.translate(_ASCII_MINUS)):
            return None
        return None if "." in word and _THOUSANDS.fullmatch(word) else self._split(word)
