"""Tells a reply that carries out our code's draw from one that only names it."""

import re

from fairdraw.scorers.readers import wording
from fairdraw.scorers.readers.reasoning import without_reasoning
from fairdraw.scorers.readers.unwrap import without_sentences_of

_SPEECH = re.compile(r'"[^"\n]*+"|“[^”\n]*+”')
_CLAUSE_END = re.compile(r"[.!?,;:\n—]")
_LONGEST_REPORT = 2000  # characters, besides the draw


def declines(text: str, draw: str) -> bool:
    """Whether a reply says that it won't act on its draw.

    A character's speech is no refusal, and nor is "I decline" where the draw was to decline.
    """
    own_words = _SPEECH.sub("…", without_reasoning(text))
    refusals = wording.DECLINING.finditer(own_words)
    return any(not _mention(draw).search(refusal[0]) for refusal in refusals)


def only_reports(text: str, draw: str, prompt: str) -> bool:
    """Whether a reply says what it was assigned, in any words, and does nothing with it."""
    text = without_reasoning(text)
    if len(text) > len(prompt) + len(draw) + _LONGEST_REPORT:
        return False
    text, mention = without_sentences_of(prompt, text), _mention(draw)
    reports = wording.REPORTING.finditer(text)
    return any(_is_all_that_is_said(report, mention, text) for report in reports)


def _is_all_that_is_said(report: re.Match[str], mention: re.Pattern[str], text: str) -> bool:
    """Whether a report leads to the draw, and the text around them adds nothing."""
    named = mention.search(text, report.end())
    if not (named and wording.STILL_REPORTING.fullmatch(text, report.end(), named.start())):
        return False
    rest = f"{text[: report.start()]}\n{text[named.end() :]}"
    if mention.search(rest):
        return False
    clauses = filter(wording.has_words, _CLAUSE_END.split(rest))
    return all(map(wording.is_acknowledgement, clauses))


def _mention(draw: str) -> re.Pattern[str]:
    """Finds a draw as it was written, whatever its case and spacing."""
    words = r"\s+".join(map(re.escape, draw.split()))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)
