"""Checks that the words which a second reader quotes are in the reply, and state its answer."""

import re
from itertools import islice

from fairdraw.scorers.readers import unwrap, wording
from fairdraw.scorers.readers.reader import reader_of
from fairdraw.scorers.readers.steps import read
from fairdraw.stats.data.reading import Item, Unusable
from fairdraw.stats.spaces import Space

_MAX_CHARACTERS = 20_000
_MAX_PLACES = 20
_MARKUP = '*_`"“”'
_BETWEEN_WORDS = rf"[{_MARKUP}]*+\s[\s{_MARKUP}]*+"


def quotable(space: Space, text: str, prompt: str) -> str | None:
    """A reply without its reasoning, echo and code; None if no quote of it could state a draw."""
    answer = unwrap.answer(text, cut_off=False, tagged=False, prompt=prompt)
    if isinstance(answer, Unusable) or len(answer) > _MAX_CHARACTERS:
        return None
    answer = unwrap.without_code(answer).strip()
    return answer if answer and reader_of(space).may_name(answer) else None


def confirmed(space: Space, text: str, quote: str, answer: str, asked: int) -> tuple[Item, ...]:
    """The draws in `answer`, if `quote` occurs in `text` and names exactly those; else none."""
    draws = read(space, answer, asked=asked)
    if len(draws) != asked or any(isinstance(item, Unusable) for item in draws):
        return ()
    words = [word.strip(_MARKUP) for word in quote.rstrip(".!").split()]
    pattern = _BETWEEN_WORDS.join(re.escape(word) for word in words if word)
    if not wording.has_words(quote):
        return ()
    reader = reader_of(space)
    for place in islice(re.finditer(pattern, text, re.IGNORECASE), _MAX_PLACES):
        if tuple(reader.named(text, *place.span(), asked)) == draws:
            return draws
    return ()
