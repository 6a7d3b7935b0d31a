"""Keep untrusted text from acting on the terminal or the file that shows it."""

import re

# Control characters other than tab and newline, text-direction overrides, and what XML can't hold.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: object) -> str:
    """Spell out the characters that a terminal would act on."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))
