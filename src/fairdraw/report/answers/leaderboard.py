"""The ranking that opens a report: by the benchmark's score if it ran, or else on every task."""

from collections.abc import Sequence

from fairdraw.cells.bench import BenchScore
from fairdraw.report.answers.entries import Entry, speaking_for_sources, worst_first
from fairdraw.report.answers.findings import as_habit, plainest_fault
from fairdraw.report.answers.measures import SCORE
from fairdraw.report.answers.ranking import Ranking, Standing, placed, ranking_of
from fairdraw.report.cell_names import dotted
from fairdraw.report.contents import Report
from fairdraw.stats.data.formatting import percent


def leaderboard(report: Report, entries: Sequence[Entry]) -> Ranking | None:
    """None for a fix or a comparison with a sample, and if there is nothing to rank."""
    if report.fix or report.against:
        return None
    if any(score.cells or len(score.results) > 1 for score in report.scores):
        return _by_score(report.scores, entries)
    return ranking_of(speaking_for_sources(entries))


def _by_score(scores: Sequence[BenchScore], entries: Sequence[Entry]) -> Ranking:
    entry_of = {entry.cell: entry for entry in entries}
    scored, unscored = [], []
    for score in sorted(scores, key=lambda score: -score.total.value if score.total else 0):
        own = [entry_of[result.cell] for result in score.results]
        name = dotted(own[0].source, _told_apart(score, scores))
        if score.total:
            scored.append(Standing(name, own, score.total.estimate, score=score))
        else:
            unscored.append(Standing(name, why_unranked=score.unscored or ""))
    return Ranking(SCORE, [*placed(scored, _scores_higher), *unscored])


def _scores_higher(one: Standing, other: Standing) -> bool:
    ours, theirs = one.score, other.score
    if not (ours and theirs and ours.total and theirs.total):
        return False
    return ours.version == theirs.version and ours.total.beats(theirs.total)


def _told_apart(score: BenchScore, scores: Sequence[BenchScore]) -> str:
    """What a score's name needs beside its source: any remedy, and settings that differ."""
    cell = score.results[0].cell
    peers = [s.results[0].cell for s in scores if s.results[0].cell.source == cell.source]
    differing = [
        f"{name} {value}"
        for name, value in cell.settings.items()
        if not name.startswith("reasoning") and any(p.settings.get(name) != value for p in peers)
    ]
    return dotted(
        cell.protocol if cell.protocol != "one_shot" else "",
        *differing,
        f"bench {score.version}" if any(s.version != score.version for s in scores) else "",
    )


def worst_habit(standing: Standing) -> str:
    """In one sentence: many unusable replies, or else the worst fault among the source's cells."""
    entries = standing.entries
    losing = [entry for entry in entries if entry.audit.tally.much_lost]
    if 2 * len(losing) > len(entries):
        return _unusable(standing.usable)
    if losing:
        worst = min(losing, key=lambda entry: entry.audit.tally.usable or 0)
        return _where(worst, entries) + _unusable(worst.audit.tally.usable or 0)
    for entry in worst_first(entries):
        audit, fault = entry.audit, plainest_fault(entry.result)
        # The worst of many cells is only a fault if it is one after correcting for their number.
        if fault and (audit.pvalue or 0) * len(entries) <= audit.alpha:
            return _where(entry, entries) + as_habit(fault)
    for entry in worst_first(entries):
        if entry.audit.tolerance_verdict == "beyond":
            return _where(entry, entries) + entry.gist
    if all(entry.audit.verdict == "inconclusive" for entry in entries):
        return f"Inconclusive: {worst_first(entries)[0].gist}"
    if any(entry.audit.verdict == "biased" for entry in entries):
        return f"No fault is shown: among {len(entries)} results, the bias found could be chance"
    return "No fault was found"


def _unusable(usable: float) -> str:
    return f"{percent(1 - usable)} of the replies were unusable"


def _where(entry: Entry, entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        return ""
    if entry.in_bench:
        return f"{entry.cell.prompt}: "
    cell = entry.cell
    same_task = [other for other in entries if other.cell.task == cell.task]
    same_way = [other for other in same_task if other.cell.protocol == cell.protocol]
    task = cell.task if len(same_task) < len(entries) else ""
    return f"{dotted(task, cell.protocol, entry.variant if len(same_way) > 1 else '')}: "
