"""A report's answers in words: how far off each source is, how it fails, and what to do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fairdraw.cells.results import headline
from fairdraw.report.answers.changes import advice_on_change, changes
from fairdraw.report.answers.entries import Entry
from fairdraw.report.answers.leaderboard import Leaderboard, leaderboard
from fairdraw.report.answers.ranking import Ranking, rankings
from fairdraw.report.answers.remedies import Retrial, fix_command, retrials
from fairdraw.report.cell_names import grouped
from fairdraw.report.contents import PaperTable, Report
from fairdraw.report.wording import (
    counted,
    distance_of,
    exploitability_of,
    listed,
    share,
    spaced,
    span,
    variety_of,
)

_EXAMPLES = 2
_MOST_COMMANDS = 3


@dataclass(frozen=True)
class Profile:
    """What the report says of one source.

    `verdicts` sums up its cells in words, `examples` are the cells whose findings are quoted, and
    `retrials` are the other protocols that did better.
    """

    source: str
    verdicts: str
    examples: Sequence[Entry]
    retrials: Sequence[Retrial]


@dataclass(frozen=True)
class Summary:
    """The top of a report.

    Attributes:
        lead: The opening sentences.
        left_out: The cells that those don't cover, as in "2 baseline cells".
        advice: What to do next.
        commands: The command lines that go with the advice.
    """

    lead: Sequence[str]
    rankings: Sequence[Ranking] = ()
    profiles: Sequence[Profile] = ()
    left_out: str = ""
    advice: str = ""
    commands: Sequence[str] = ()
    leaderboard: Leaderboard | None = None


def summary(report: Report, entries: Sequence[Entry]) -> Summary:
    """Sum up a report. Simulated sources and baselines count only if nothing else ran."""
    if report.fix:
        return Summary(report.fix.lead, advice=" ".join(report.fix.conclusion))
    real = [result for result in report.results if not result.cell.simulated]
    headline_cells = {result.cell for result in headline(real) or headline(report.results)}
    cells = [entry for entry in entries if entry.cell in headline_cells]
    if not cells:
        return Summary(["No draws were sampled, so there is no verdict."])

    sources, tasks = grouped(cells, lambda e: e.source), grouped(cells, lambda e: e.cell.task)
    ranked, profiles = rankings(cells), [_profile(*source) for source in sources.items()]
    who = cells[0].source if len(sources) == 1 else counted(len(sources), "source")
    what = listed(tasks) if len(tasks) <= 3 else counted(len(tasks), "task")
    protocol, *other_protocols = {entry.cell.protocol for entry in cells}
    if not other_protocols and protocol not in (None, "one_shot"):
        what += f" under {protocol}"  # a pass with a remedy says nothing of the model without it
    others = [_kind(entry) for entry in entries if entry.cell not in headline_cells]
    left_out = listed(counted(n, kind) for kind, n in Counter(others).items()) if others else ""
    if report.against:
        lead = [f"{who} on {what}, beside {report.against}: {changes(cells)}."]
        return Summary(lead, ranked, profiles, left_out, advice_on_change(report, cells))
    board = leaderboard(report, entries)
    order = board.conclusion if board else ""
    lead = [_losses(cells), order, f"{who} on {what}: {_verdicts(cells)}.", _worst(cells)]
    fixable = ([e for e in profile.examples if e.fails and e.fixable] for profile in profiles)
    worst = [examples[0] for examples in fixable if examples]
    worst.sort(key=_worst_first)
    return Summary(
        [sentence for sentence in (*lead, _remedies(profiles)) if sentence],
        ranked,
        profiles,
        left_out,
        _advice(cells),
        list(dict.fromkeys(map(fix_command, worst[:_MOST_COMMANDS]))),
        board,
    )


def opening_tables(report: Report, answers: Summary) -> list[PaperTable]:
    """The tables that come before any cell: a paper's claims, and the leaderboard."""
    return [*report.claims, *(answers.leaderboard.tables if answers.leaderboard else ())]


def _losses(entries: Sequence[Entry]) -> str:
    """A warning to go first, if a source lost so much that it can't be ranked."""
    lost = []
    for name, own in grouped(entries, lambda entry: entry.source).items():
        tallies = [entry.audit.tally for entry in own]
        if poor := [tally.usable or 0 for tally in tallies if tally.draws and tally.much_lost]:
            lost.append(f"{name} ({share(min(poor))} usable{' in its worst cell' * bool(own[1:])})")
    if not lost:
        return ""
    return f"Many replies could not be read, so take these results with care: {listed(lost)}."


def _kind(entry: Entry) -> str:
    if not entry.result.sampled:
        return "probability read-out"
    return "baseline cell" if entry.cell.baseline else "simulated cell"


def _verdicts(entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        (entry,) = entries
        text = f"{spaced(entry.audit.verdict)} at {counted(entry.audit.tally.draws, 'draw')}"
        if entry.audit.distance is not None:
            size = f"{share(entry.audit.distance)} from the target"
            text = f"{size} (95% interval {span(*entry.interval)}); {text}"
        if entry.audit.exploitability:
            text = f"an opponent wins {exploitability_of(entry.audit)} a round; {text}"
        elif entry.audit.variety:
            text = f"as varied as {variety_of(entry.audit)} equally likely answers; {text}"
        return f"{text}; {entry.tolerance}" if entry.tolerance else text
    verdicts = Counter(entry.audit.verdict for entry in entries)
    text = f"bias found in {verdicts['biased'] or 'none'} of {len(entries):,} cells"
    if (unsure := verdicts["inconclusive"]) == len(entries):
        text = f"all {unsure:,} cells are inconclusive"
    elif unsure:
        text += f", with {unsure:,} inconclusive"
    tolerated = Counter(entry.tolerance for entry in entries if entry.tolerance)
    return "; ".join([text, *(f"{count:,} {outcome}" for outcome, count in tolerated.items())])


def _worst_first(entry: Entry) -> tuple[float, ...]:
    return not entry.fails, entry.off_default, -entry.interval[0]


def _worst(entries: Sequence[Entry]) -> str:
    """A sentence on the clearest bias among several cells: the interval furthest from 0."""
    biased = [entry for entry in entries if entry.audit.verdict == "biased" and entry.interval[0]]
    if len(entries) == 1 or not biased:
        return ""
    entry = max(biased, key=lambda entry: entry.interval[0])
    whose = f"{entry.source} on " if any(e.source != entry.source for e in entries) else ""
    return f"Clearest bias: {whose}{entry.question}, {distance_of(entry.audit)} from the target."


def _remedies(profiles: Sequence[Profile]) -> str:
    helped = Counter(
        protocol
        for profile in profiles
        for protocol in dict.fromkeys(r.again.cell.protocol for r in profile.retrials if r.helps)
    )
    ways = [
        f"{name}" if len(profiles) == 1 else f"{name} ({counted(count, 'source')})"
        for name, count in helped.most_common()
    ]
    return f"A bias is shown to be smaller under {listed(ways)}." if ways else ""


def _profile(source: str, entries: Sequence[Entry]) -> Profile:
    """A source's profile. Its examples are the worst cells of different tasks.

    If any failed cell has draws that depend on their order or context, one such is included.
    """
    ordered = sorted(entries, key=_worst_first)
    flawed = [entry for entry in ordered if entry.fails] or ordered[:1]
    examples = [cells[0] for cells in grouped(flawed, lambda e: e.cell.task).values()][:_EXAMPLES]
    if not any(entry.audit.dependent for entry in examples):
        examples += [entry for entry in flawed if entry.audit.dependent][:1]
    if any(entry.audit.change for entry in entries):
        return Profile(source, changes(entries), examples, [])
    return Profile(source, _verdicts(entries), examples, retrials(entries))


def _advice(entries: Sequence[Entry]) -> str:
    if failed := [entry for entry in entries if entry.fails]:
        in_code = "If the choice can be made in code, call fairdraw.remedies.draw for it."
        if not any(entry.fixable for entry in failed):
            return (
                f"{in_code} If these replies are a model's, fairdraw fix can test remedies on it."
            )
        return (
            "Run fairdraw fix on a prompt that failed. It tries remedies on that prompt until one "
            f"is proved, and gives the lines to paste. {in_code}"
        )
    if all(entry.audit.tolerance_verdict == "within" for entry in entries):
        return "Nothing needs fixing: every cell is shown to be within its tolerance."
    if any(entry.audit.tolerance_verdict == "undecided" for entry in entries):
        return (
            "A tolerance is undecided, which is not a pass. Its cell's warnings say what it lacks."
        )
    if all(entry.audit.variety for entry in entries):
        return (
            "Finding no bias is not a pass. The low end of the interval is the variety that has "
            "been shown, and more draws narrow it."
        )
    return (
        "Finding no bias is not a pass. To show that a source is close enough, run it again with "
        "a tolerance, such as -T tolerance=0.05."
    )
