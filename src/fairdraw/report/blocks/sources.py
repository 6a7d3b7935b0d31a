"""Blocks that set the sources beside one another: by task, by their faults, and in pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fairdraw.report.answers.pairs import NamedPair, pairs_of, sources_without_a_rival
from fairdraw.report.answers.summary import Profile, Summary
from fairdraw.report.blocks.cells import at_most, short_names
from fairdraw.report.blocks.kinds import (
    Block,
    Bullets,
    Figures,
    Folded,
    Group,
    Item,
    Link,
    Paragraph,
    Row,
    Table,
    Tone,
)
from fairdraw.report.figures.main import ranking_charts
from fairdraw.report.wording import counted, pvalue, share_of, some_of

_MOST_LISTED = 10
_FEW_PAIRS = 12
_PAIR_COLUMNS = ("Question", "One source", "The other", "Apart", "Replies", "p", "Outcome")


def task_rankings(answers: Summary) -> Iterator[Block]:
    if answers.rankings:
        yield Paragraph(
            "One source is placed ahead of another only if their intervals don't overlap. Orange "
            "marks a source in which a bias was found.",
            Tone.NOTE,
        )
        yield Figures(ranking_charts(answers))


def profiles(answers: Summary) -> Iterator[Block]:
    """Each source's worst findings and its remedies. The lead has those of a cell that is alone."""
    if answers.profiles and len(answers.entries) > 1:
        yield Group([_profile(profile) for profile in answers.profiles])


def _profile(profile: Profile) -> Bullets:
    items = [
        Item(
            f"{entry.gist}.",
            subject=Link(entry.question, entry),
            tag=f"depends on {entry.depends_on}" if entry.depends_on else "",
        )
        for entry in profile.examples
        if entry.gist
    ]
    items += [
        Item(retrial.sentence, Tone.REMEDY if retrial.helps else Tone.ASIDE)
        for retrial in profile.retrials
    ]
    return Bullets(items, profile.source, profile.verdicts)


def pairs_in_short(answers: Summary) -> Iterator[Block]:
    """How many pairs differ, with the first of those; and how many can't be told, with why."""
    pairs = pairs_of(answers.report, answers.entries)
    tested, untested = _counts(pairs)
    if tested:
        names = short_names(answers.entries)
        differences = [_difference(p, names[p.first]) for p in pairs if p.comparison.differ]
        yield Bullets(list(map(Item, at_most(_MOST_LISTED, differences))), tested)
    if untested:
        reasons = Counter(pair.why_unknown for pair in pairs if pair.comparison.differ is None)
        lines = [f"{why} ({counted(count, 'pair')})" for why, count in reasons.most_common()]
        yield Bullets(list(map(Item, at_most(_MOST_LISTED, lines))), untested)


def _counts(pairs: Sequence[NamedPair]) -> tuple[str, str]:
    """A line on the pairs that were tested and one on the rest, each empty if there are none."""
    outcomes = Counter(pair.comparison.differ for pair in pairs)
    differing, tested, untested = outcomes[True], outcomes[True] + outcomes[False], outcomes[None]
    return (
        f"Pairs of sources that differ: {differing:,} of {tested:,}" if tested else "",
        f"Pairs of sources that could not be compared: {untested:,}" if untested else "",
    )


def _difference(pair: NamedPair, first_name: str) -> str:
    comparison = pair.comparison
    assert comparison.aspect is not None
    assert comparison.distance is not None
    return (
        f"{first_name}: its {comparison.aspect.value} differ from those of {pair.second.source} "
        f"(p = {comparison.pvalue:.2g}); they are {share_of(comparison.distance)} apart, over "
        f"{comparison.distance.over}"
    )


def every_pair(answers: Summary) -> Iterator[Block]:
    pairs = pairs_of(answers.report, answers.entries)
    if not pairs:
        return
    yield Paragraph(
        "A permutation test for each pair that was asked the same thing in the same way, corrected "
        "for the other pairs on that question. It permutes whole replies, so it needs several from "
        "each. “Apart” is the distance between the two sources, with its 95% interval.",
        Tone.NOTE,
    )
    rows = list(map(_pair_row, pairs))
    table = Table("", _PAIR_COLUMNS, rows, names=3, sentences=["Outcome"], folds=True)
    summary = " ".join(f"{line}." for line in _counts(pairs) if line)
    yield Folded(summary, [table], is_open=len(pairs) <= _FEW_PAIRS)


def _pair_row(pair: NamedPair) -> Row:
    first, second, comparison = pair.first, pair.second, pair.comparison
    texts: list[str | Link] = [
        first.question,
        Link(first.source, first),
        Link(second.source, second),
        share_of(comparison.distance),
        f"{first.audit.tally.replies:,} and {second.audit.tally.replies:,}",
        pvalue(None if comparison.differ is None else comparison.pvalue),
        _outcome(pair),
    ]
    return Row(texts, Tone.PLAIN if comparison.differ else Tone.ASIDE)


def _outcome(pair: NamedPair) -> str:
    comparison = pair.comparison
    if comparison.differ is None:
        return f"can't tell. {pair.why_unknown}"
    if comparison.differ and comparison.aspect and comparison.distance:
        return f"differ in {comparison.aspect.value}, over {comparison.distance.over}"
    return "no difference found"


def without_a_rival(answers: Summary) -> Iterator[Block]:
    alone = sources_without_a_rival(answers.entries)
    if alone:
        yield Paragraph(
            f"Not compared, since no other source was asked the same thing: {some_of(alone)}."
        )
