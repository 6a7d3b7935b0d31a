"""Blocks that show each cell: as a row of a table, a list of findings, a card, or in full."""

from collections.abc import Iterator, Mapping, Sequence

from fairdraw.cells.notes import RunFinding
from fairdraw.cells.results import Result
from fairdraw.redaction import brief
from fairdraw.report.answers.entries import Entry
from fairdraw.report.answers.summary import Summary
from fairdraw.report.blocks import legend
from fairdraw.report.blocks.kinds import (
    Block,
    Bullets,
    Cards,
    CellDetails,
    Item,
    Paragraph,
    Row,
    Table,
    Tone,
)
from fairdraw.report.cell_names import facets, grouped, labelled
from fairdraw.report.contents import shared_warnings
from fairdraw.report.wording import (
    apart_of,
    change_of,
    dollars,
    exploitability_of,
    listed,
    score,
    share_of,
    spaced,
    usable_of,
    variety_of,
)
from fairdraw.stats.data.formatting import percent
from fairdraw.stats.data.notes import NO_BIAS, Finding
from fairdraw.stats.data.sentences import sentence

_IN_TITLE = ("prompt", "T", "per_reply")
_ONLY_IN_FULL_TABLE = ("over", "chance", "limit", "depends on")
_MOST_FINDINGS = 5
_FEW_CELLS = 4


def narrow_table(answers: Summary) -> Iterator[Block]:
    """A row for each cell, with what they all share in the title, so that it fits a terminal."""
    entries = _listed_in_short(answers)
    if len(entries) < len(answers.entries):
        yield Paragraph("The benchmark's cells are in --json and the report.", Tone.NOTE)
    if not entries:
        return
    names = _differing(_name_columns(entries))
    figures = _figure_columns(entries, bool(answers.report.against))
    columns = names | {k: v for k, v in figures.items() if k not in _ONLY_IN_FULL_TABLE}
    lines = list(legend.under_table(entries, answers.report.against))
    if any(entry.cell.baseline for entry in entries):
        lines.append("* A baseline: the prompt doesn't ask for randomness.")
    yield Table(
        _in_common(entries),
        list(columns),
        _rows(columns),
        lines,
        names=len(names),
        may_be_cut=False,
    )


def full_table(answers: Summary) -> Iterator[Block]:
    """The same figures and a few more, with each row named in full, for a document."""
    entries = answers.entries
    if not entries:
        return
    questions = [f"{e.question} (baseline)" if e.cell.baseline else e.question for e in entries]
    columns = {"source": [entry.source for entry in entries], "question": questions}
    columns |= _figure_columns(entries, bool(answers.report.against))
    columns["verdict"] = list(map(spaced, columns["verdict"]))
    lines = [*legend.under_table(entries, answers.report.against)]
    lines.append("No bias found is not proof of fairness.")
    titles, lines = list(map(_capitalised, columns)), list(map(_capitalised, lines))
    yield Table("Each cell", titles, _rows(columns), lines, names=2)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _rows(columns: Mapping[str, Sequence[str]]) -> list[Row]:
    return [Row(texts) for texts in zip(*columns.values(), strict=True)]


def _listed_in_short(answers: Summary) -> list[Entry]:
    """The cells, but for those of the benchmark if its scores stand for them."""
    return [entry for entry in answers.entries if not (answers.scores and entry.in_bench)]


def _name_columns(entries: Sequence[Entry]) -> dict[str, list[str]]:
    return {
        "source": [entry.source for entry in entries],
        "task": [entry.cell.task for entry in entries],
        "protocol": [entry.cell.protocol or "" for entry in entries],
        "with": [f"{e.variant}*" if e.cell.baseline else e.variant for e in entries],
    }


def _differing(columns: Mapping[str, list[str]]) -> dict[str, list[str]]:
    return {title: texts for title, texts in columns.items() if len(set(texts)) > 1}


def _in_common(entries: Sequence[Entry]) -> str:
    """The names and the main settings that all these cells share."""
    settings = [[labelled(facets(entry.cell), [key]) for entry in entries] for key in _IN_TITLE]
    columns = [*_name_columns(entries).values(), *settings]
    shared = [texts[0] for texts in columns if len(set(texts)) == 1]
    return ", ".join(text for text in shared if text not in ("", "per_reply 1"))


def short_names(entries: Sequence[Entry]) -> dict[Entry, str]:
    """Each cell's name among these, as in the narrow table. A cell that is alone needs none."""
    columns = _differing(_name_columns(entries)).values()
    return {
        entry: ", ".join(texts[place] for texts in columns if texts[place])
        for place, entry in enumerate(entries)
    }


def _figure_columns(entries: Sequence[Entry], beside_sample: bool) -> dict[str, list[str]]:
    """The cells' figures by column, without the columns that none of them has."""
    rows = [_figures(entry, beside_sample) for entry in entries]
    columns = {title: [row[title] for row in rows] for title in rows[0]}
    # Where a cell has a target, a dash stands for a figure that it should have had.
    absent = {"", "-"} if all(entry.audit.answers for entry in entries) else {""}
    return {title: texts for title, texts in columns.items() if not set(texts) <= absent}


def _figures(entry: Entry, beside_sample: bool) -> dict[str, str]:
    result, audit = entry.result, entry.audit
    from_sample = {"change": change_of(audit), "from sample": apart_of(audit)}
    from_target = {
        "exploitability": exploitability_of(audit),
        "distance": share_of(entry.distance),
        "over": entry.other_view,
        "chance": entry.chance,
        "answers": variety_of(audit),
    }
    tolerance = {
        "tolerance": audit.tolerance_verdict or "",
        "limit": "" if audit.tolerance is None else percent(audit.tolerance, 1e-4),
    }
    rest = {
        "verdict": result.verdict,
        "depends on": entry.depends_on,
        "draws": f"{audit.tally.draws:,}" if result.sampled else "-",
        "usable": usable_of(audit),
        "cost": "" if result.cost is None else dollars(result.cost),
        "randomness": "-" if audit.randomness is None else score(audit.randomness),
    }
    # The tolerance follows the distance that it is a limit on.
    if beside_sample:
        return from_sample | tolerance | from_target | rest
    return from_target | tolerance | rest


def shared_by_all(answers: Summary) -> list[str]:
    """The warnings that every cell of the narrow table has, if it has several."""
    entries = _listed_in_short(answers)
    return shared_warnings([entry.result for entry in entries]) if len(entries) > 1 else []


def findings(answers: Summary) -> Iterator[Block]:
    """For each cell of the narrow table, its strongest findings and its own warnings."""
    entries, shared = _listed_in_short(answers), shared_by_all(answers)
    views = {entry.distance.over for entry in entries if entry.distance}
    for entry, name in short_names(entries).items():
        warnings = [warning for warning in _warnings(entry.result) if warning not in shared]
        items = [Item(text) for text in _strongest(entry.result, len(entries) > _FEW_CELLS)]
        items += [Item(text, Tone.WARNING) for text in warnings]
        # If every cell has the same view, the table's legend names it.
        view = f"distance over {entry.other_view}" if entry.other_view and len(views) > 1 else ""
        if items or view:
            yield Bullets(items, name, view)


def _strongest(result: Result, among_many: bool) -> list[str]:
    """A cell's first findings. Among many cells, those that only say all is well are left out."""
    notes = result.audit.finding_notes
    if among_many and result.audit.verdict == "no_bias_found":
        obeyed = [RunFinding.TOOL_USE] if result.tool and result.tool.followed == 1 else []
        notes = [note for note in notes if note.kind not in (*NO_BIAS, Finding.WITHIN, *obeyed)]
    return at_most(_MOST_FINDINGS, list(map(sentence, notes)), "more findings")


def at_most(most: int, sentences: Sequence[str], more: str = "more") -> list[str]:
    """The first sentences, and one that counts the rest, unless the rest is only one."""
    left_out = len(sentences) - most
    if left_out <= 1:
        return list(sentences)
    return [*sentences[:most], f"and {left_out:,} {more}, in --json and the report"]


def _warnings(result: Result) -> list[str]:
    warnings = list(result.audit.warnings)
    if result.failed and result.audit.tally.replies:
        why = f". One said: {brief(result.error)}" if result.error else ""
        warnings.append(f"{result.failed:,} calls failed; they are not counted as replies{why}")
    return warnings


def cards(answers: Summary) -> Iterator[Block]:
    """A card for each cell and then, once, each warning that all of a source's cells have."""
    entries = answers.entries
    if not entries:
        return
    if any(entry.cell.space.targeted_parts for entry in entries):
        yield Paragraph(legend.ABOUT_CARDS, Tone.NOTE)
    by_source = {
        source: shared_warnings([entry.result for entry in own])
        for source, own in grouped(entries, lambda entry: entry.source).items()
    }
    yield Cards(entries, said_elsewhere=by_source)
    items = []
    for warning in dict.fromkeys(warning for own in by_source.values() for warning in own):
        whose = listed(source for source, own in by_source.items() if warning in own)
        items.append(Item(warning, Tone.WARNING, subject=whose if len(by_source) > 1 else ""))
    if items:
        yield Bullets(items)


def details(answers: Summary) -> Iterator[Block]:
    if answers.entries:
        yield Paragraph(
            "In each plot, the fair band holds a fair source's value at least 95% of the time, so "
            "up to one value in twenty falls outside by chance.",
            Tone.NOTE,
        )
        yield CellDetails(answers.entries)
