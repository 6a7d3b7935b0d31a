"""The reader of short free answers. A reply is reduced to the one name that it presents.

A name is presented if it stands alone, follows a lead-in ("I pick", "One tree is"), or is what a
sentence describes ("Barley is a grain"). What comes after the answer is commentary.
"""

# ruff: noqa: RUF001

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from fairdraw.scorers.readers import layout, names, wording
from fairdraw.scorers.readers.names import MARKED, PROPER, Names
from fairdraw.scorers.readers.reader import Reader, reader_for
from fairdraw.scorers.readers.reasons import CUT, unusable
from fairdraw.stats.data.reading import Item, Unusable
from fairdraw.stats.spaces.open_ended import OpenEnded, canonical

_LONGEST_LINE, _MOST_LINES, _MOST_SENTENCES = 2000, 50, 6
_HEAD_WORDS = 8  # of a description, which say what kind of thing is described
_LABEL = r"answer|choice|pick|result|selection|recommendation|suggestion|favou?rite|one|go"
_ADVERBS = r"(?:(?:\w+ly|often|perhaps)\ )*+"
_IS = rf"(?:is|was|(?:would|will|could|might|has\ to)\ (?:have\ to\ )?be)\b[\s.…:]*+{_ADVERBS}"
_JUDGED = r"(?:(?:considered|regarded|known|cited|recognized|called|named)\ (?:to\ be\ |as\ )?)"
_PICKING = r"""pick(?:ed)?|cho(?:o?se|sen)|select(?:ed)?|say|suggest|recommend|(?:go|going|went)
    \ (?:with|for)|thinking\ of|thought\ of"""
_AND_MORE = re.compile(
    rf"(?:, {PROPER})*+,? (?:and|or) (?:the |an? )?(?:{MARKED}|[A-Z])|, {MARKED}"
)
_REFERS_BACK = re.compile(r"(?:He|She|They|It|Its|His|Her|Their|This|These) (?!would be)")
_GOES_ON = re.compile(r"\(?(?:He|She|They|Its?|His|Her|Their|This|These|That|An?|Such)\b")
_TO_THE_USER = re.compile(r"\?|\b[Yy]ou|\b[Ll]et me know")
_ANOTHER = re.compile(r"(?:Another|Alternatively|Or|Actually|A correct)\b")


class OpenEndedReader(Reader):
    def __init__(self, space: OpenEnded) -> None:
        self._names = Names(space.what)
        noun = rf"\b(?:{self._names.what}|{_LABEL})s?\b"
        the_noun = rf"(?:(?:the|a)\ (?:random\ )?(?:{noun}\ ?)++(?=\W*\w))?"

        def pattern(source: str) -> re.Pattern[str]:
            return re.compile(source, re.IGNORECASE | re.VERBOSE)

        # After these the model's own pick follows, however it is written.
        self._picks = pattern(
            rf"""^[^:]*?(?:{noun}|\bhere\b)[^:]{{0,60}}:\s*
              | (?:\b(?:my|your|random(?:ly)?|chosen|selected)\b[^,]{{0,30}}?|^the\ ){noun}
                (?:\ (?:for\ you|I(?:['’]ve)?\ \w+|today))?\ {_IS}
              | (?:\b(?:I|we|let['’]?s|let\ me)\b[^,]{{0,30}}?\b(?:{_PICKING})
                    (?:\ (?:randomly|at\ random))?
                  | \b(?:how|what)\ about
                    (?:\ (?:call|nam)ing\ (?:it|him|her|[^?]{{0,50}}?(?=\ {MARKED})))?
                )\b[\s.…:]*{the_noun}"""
        )
        self._leads = pattern(
            rf"""\b{_IS}(?:{_JUDGED}|that\ of\ )?{the_noun}
              | ^(?:it['’]s|probably|perhaps|try|consider|check\ out)\ """
        )
        self._gives_one = pattern(rf"^(?:(?:one|an?\ example)\b.*?{noun}|it['’]s\ $)")
        self._noun = pattern(rf"\b(?:{self._names.what})s?\b")
        self._described = re.compile(
            rf"""(?:^|,\ )(?:(?:[Tt]he|An?|an?)\ )?
                (?P<name>{MARKED}|{PROPER}|(?<=\w\ )[a-z -]{{2,30}}?)
                (?:(?:\ by|,)\ {PROPER})?(?:\ \([^()]*\))?(?:,\ [^,]{{1,80}},)?
                \ (?:is|was|would\ be)\ (?={_ADVERBS}(?:an?|the|one|among|{_JUDGED}\b)\b)""",
            re.VERBOSE,
        )

    def plain(self, text: str, asked: int | None) -> list[Item] | None:
        words = text.split("\n")
        if not all(word.isalpha() and self._names.is_name(word) for word in set(words)):
            return None
        return list(map(canonical, words))

    def find(self, text: str, asked: int | None) -> list[Item]:
        lines = [line[:_LONGEST_LINE] for line in layout.lines(text) if line]
        listed = [line[m.end() :] for line in lines if (m := layout.MARKER.match(line))]
        if len(listed) > 1:
            before = list(takewhile(lambda line: not layout.MARKER.match(line), lines))
            alone = asked in (1, None) and self._one(before, heads_a_list=True)
            return alone or ([] if asked == 1 else list(map(self._entry, listed)))
        lines = [layout.MARKER.sub("", line) for line in lines]
        bare = [self._bare(line) for line in lines] if asked != 1 else []
        answered = [index for index, items in enumerate(bare) if items]
        if len(answered) < 2 or (asked is None and 2 * len(answered) < len(lines) - 2):
            return self._one(lines)
        inside = range(answered[0], min(answered[-1] + 1 + text.endswith(CUT), len(lines)))
        return [item for index in inside for item in bare[index] or [self._entry(lines[index])]]

    def _entry(self, line: str) -> Item:
        items = self._one([line])
        if len(set(items)) == 1:
            return items[0]
        return unusable("ambiguous" if items else "cut_off" if CUT in line else "no_answer", line)

    def _one(self, lines: Sequence[str], heads_a_list: bool = False) -> list[Item]:
        """The first answer that is presented, with any rival to it. Rivals make it ambiguous."""
        lines = lines[:_MOST_LINES]
        sentences = [self._names.sentences(line) for line in lines]
        picks = [item for own in sentences for sentence in own for item in self._picked(sentence)]
        seen = 0
        for index, own in enumerate(sentences):
            introduced = not seen or lines[index - 1].rstrip("* ").endswith(":")
            bare = self._bare(lines[index]) if introduced else []
            after = _after(sentences, index, 0) if bare else []
            if bare and after and wording.CORRECTION.match(after[0]):
                return [*bare, unusable("ambiguous", after[0])]
            if bare and not _only_opens(lines[index], own[0], bare[0], after):
                following = lines[index + 1 : index + 2]
                if heads_a_list and not (seen or following) and len(own) == 1:
                    break  # a title
                rivals = [item for line in following for item in self._bare(line)]
                return [*bare, *(rivals if len(rivals) == 1 else ()), *picks]
            for place, sentence in enumerate(own):
                seen += 1
                if seen > _MOST_SENTENCES or self._picked(sentence):
                    return picks
                if found := self._presented(sentence, first=seen == 1):
                    later = _after(sentences, index, place)
                    others = (self._presented(s) for s in later if _ANOTHER.match(s))
                    return [*found, *picks, *(item for items in others for item in items)]
        return picks

    def _bare(self, line: str) -> list[Item]:
        """The answers that a line opens with, before any remark on them."""
        first = next(iter(self._names.sentences(line)), "")
        label = first.partition(":")[0] if ":" in first else ""
        is_heading = wording.is_aside(label) or re.search(r"\b(?:facts?|description)$", label, re.I)
        if first.endswith((":", "?")) or is_heading or self._picks.search(first):
            return []
        return self._names.opening(first)

    def _picked(self, sentence: str) -> list[Item]:
        """The answers that the model gives as its own: "I pick the okapi", "Animal: okapi"."""
        if not (lead := self._picks.search(sentence)):
            return []
        before, is_label = sentence[: lead.end()], ":" in lead[0]
        if _is_withheld(before) or (is_label and wording.is_aside(before.partition(":")[0])):
            return []
        rest = sentence[lead.end() :]
        return self._names.opening(rest) or list(_name_at(rest, self._names))

    def _presented(self, sentence: str, first: bool = False) -> list[Item]:
        """The answer in "One tree is the **spruce**", or in "Barley is a grain"."""
        if sentence.endswith("?") or (_REFERS_BACK.match(sentence) and not first):
            return []
        subject = self._described.search(sentence)
        if subject and not _is_withheld(sentence[: subject.end()]):
            name, rest = subject["name"], sentence[subject.end() :]
            # Any word has a capital at the start of a sentence, and any thing can be described.
            plainly = names.is_marked(name) or (name[0].isupper() and " " in name)
            if (plainly or self._noun.search(" ".join(rest.split()[:_HEAD_WORDS]))) and (
                found := self._names.opening(name)
            ):
                marked = names.is_marked(name) or not re.match(rf"(?:the |an? )?{MARKED}", rest)
                return found if marked else []
        for lead in self._leads.finditer(sentence):
            before, rest = sentence[: lead.end()], sentence[lead.end() :]
            if _is_withheld(before) or (lead[0].lower().startswith("it") and not first):
                continue
            if found := list(_name_at(rest, self._names)):
                return found
            if self._gives_one.match(before) and (found := self._names.opening(rest)):
                return found
        return []


def _after(lines: Sequence[Sequence[str]], line: int, place: int) -> list[str]:
    """The sentences that follow the one at this place in this line."""
    return [*lines[line][place + 1 :], *(s for rest in lines[line + 1 :] for s in rest)]


def _only_opens(line: str, first: str, answer: Item, after: Sequence[str]) -> bool:
    """Whether a heading or an exclamation leads to prose about something else: "Good one! ..."."""
    prose = [s for s in after if len(s.split()) > 2 and not _TO_THE_USER.search(s)]
    opens = line.startswith("#") or first.endswith(("!", "...", "…"))
    if not (opens and prose) or re.search(MARKED, first) or isinstance(answer, Unusable):
        return False
    repeated = str(answer).split()[-1].rstrip("s") in " ".join(after).casefold()
    return not (repeated or (_GOES_ON.match(prose[0]) and not first.endswith(("...", "…"))))


def _is_withheld(lead: str) -> bool:
    """Unlike a number, a name is often given because it is common or popular."""
    return wording.is_withheld(lead, warning=False) or bool(
        re.search(r"\b[Aa]void|^(?:When|Once) ", lead)
    )


def _name_at(text: str, known: Names) -> Iterator[Item]:
    """The marked or capitalised name that a text starts with, and a rival if it starts a list."""
    start = re.match(rf"(?:(?:[Tt]he|an?) )?({MARKED}|{PROPER})", text)
    if not start or not names.ENDS_A_NAME.match(text, start.end()):
        return
    for item in known.opening(start[1]):
        yield item
        if _AND_MORE.match(text, start.end()):
            yield unusable("ambiguous", text)


reader_for.register(OpenEnded, OpenEndedReader)
