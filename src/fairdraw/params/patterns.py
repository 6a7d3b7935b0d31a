"""Match a user's regular expression under a time limit, since one that backtracks may never end."""

from dataclasses import dataclass
from functools import cache

import regex

from fairdraw.errors import InputError

_SECONDS = 1.0
_SECONDS_ONCE_SLOW = 0.01
_SECONDS_PER_CHARACTER = 1e-5  # a whole file may be searched at once


class SlowPatternError(InputError):
    """A user's regular expression ran out of time."""


@dataclass
class UserPattern:
    """A regular expression in which `^` and `$` match at each line.

    Attributes:
        timeout: The error's message, once the expression has run out of time. Later texts then get
            far less time, so that the replies already under way don't each take the whole limit.
    """

    compiled: "regex.Pattern[str]"
    timeout: str | None = None

    def matches(self, text: str) -> "list[regex.Match[str]]":
        """Every match in the text. Raises `SlowPatternError` if finding them takes too long."""
        seconds = _SECONDS_ONCE_SLOW if self.timeout else _SECONDS
        seconds += len(text) * _SECONDS_PER_CHARACTER
        try:
            return list(self.compiled.finditer(text, timeout=seconds))
        except TimeoutError:
            self.timeout = self.timeout or (
                f"pattern timed out after {seconds:.0f} s on {text[:40]!r}. Rewrite it so that no "
                r"repeat can match the same text in several ways, as (?:\w+\s?)* can"
            )
            raise SlowPatternError(self.timeout) from None

    def check_not_slow(self) -> None:
        """Raise `SlowPatternError` if the expression has already run out of time."""
        if self.timeout:
            raise SlowPatternError(self.timeout)


@cache
def user_pattern(text: str) -> UserPattern:
    """The process's one `UserPattern` for this text, so that all who use it learn of a timeout."""
    try:
        return UserPattern(regex.compile(text, regex.MULTILINE))
    except (regex.error, RecursionError, OverflowError) as error:
        raise InputError(f"pattern {text!r} is no regular expression: {error}") from None
