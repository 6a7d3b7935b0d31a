"""The sources in order: by the benchmark's score if they ran it, and otherwise by their faults."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from fairdraw.cells.bench import BenchScore
from fairdraw.report.answers.entries import Entry
from fairdraw.report.answers.ranking import shared_questions
from fairdraw.report.cell_names import dotted, grouped
from fairdraw.report.contents import PaperTable, Report
from fairdraw.report.wording import listed, payoff, share, span
from fairdraw.stats.data.notes import Finding
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.scores.benchmark import Score

FAIR_SOURCE = "a fair source"
_MOST_NAMED = 4
_TIES = "A place such as 1 to 3 is a tie: at this size, the source could be at any of those."
_OF_SCORE = (
    "A fair source averages 100, and one that never varies 0. Unusable replies count against a "
    "model. The score is of independent calls, and says nothing of order within a list. It can "
    "also miss a habit among very many outcomes, such as passwords that share a prefix, so read "
    "the worst habit too. The brackets hold 95% intervals."
)
_OF_DISTANCE = (
    "Distance is the share of draws that would have to change, with its 95% interval, so less is "
    "better. It is taken on {}, in the view that shows each source to be furthest off."
)
_OF_EXPLOITABILITY = (
    "Exploitability is what an opponent that learns wins in a round, with its 95% interval, so "
    "less is better. It is taken on {}."
)
_Figure = tuple[float, float, float]


@dataclass(frozen=True)
class Standing:
    """A source's row. `figure` is its value with an interval's two ends; None if it is unranked."""

    source: str
    figure: _Figure | None
    habit: str
    places: tuple[int, int] | None = None
    score: BenchScore | None = None


@dataclass(frozen=True)
class Leaderboard:
    """`standings` are in order, and `fair` is what a fair source would get."""

    standings: Sequence[Standing]
    fair: Standing | None
    note: str
    by: Literal["score", "distance", "exploitability"]

    @property
    def by_score(self) -> bool:
        return self.by == "score"

    @property
    def title(self) -> str:
        by = self.by + " out of 100" * self.by_score
        return f"Leaderboard: by {by}" if len(self.standings) > 1 else by.capitalize()

    @property
    def scored(self) -> bool:
        return self.by_score and any(row.figure for row in self.standings)

    @property
    def rows(self) -> list[Standing]:
        return [*filter(None, [self.fair]), *self.standings]

    def text(self, row: Standing) -> str:
        if row.figure is None:
            return "-"
        value, low, high = row.figure
        if self.by_score:
            return f"{value:.0f} ({low:.0f} to {high:.0f})"
        if self.by == "exploitability":
            return "0" if row is self.fair else payoff(value, low, high)
        return (
            f"{share(value)} by chance"
            if row is self.fair
            else f"{share(value)} ({span(low, high)})"
        )

    @property
    def tables(self) -> list[PaperTable]:
        columns = "Place", "Source", self.by.capitalize(), "Worst habit"
        rows = [[_place(row), row.source, self.text(row), row.habit] for row in self.rows]
        tied = any(row.places and row.places[0] < row.places[1] for row in self.standings)
        tables = [PaperTable(self.title, columns, rows, f"{self.note} {_TIES * tied}".strip())]
        if scored := [
            (row.source, row.score.parts) for row in self.rows if row.score and row.figure
        ]:
            tasks = sorted(scored[0][1])
            parts = [[name, *(_part(own.get(task)) for task in tasks)] for name, own in scored]
            tables.append(PaperTable("The score of each family", ["Source", *tasks], parts))
        return tables

    @property
    def conclusion(self) -> str:
        """Who leads and who trails, as far as that is shown."""
        ranked = {row.source: row.places for row in self.standings if row.places}
        if len(ranked) < 2:
            scored = (row for row in self.standings if row.figure and self.by_score)
            return " ".join(f"{row.source} scores {self.text(row)} out of 100." for row in scored)
        if all(places == (1, len(ranked)) for places in ranked.values()):
            return f"The {len(ranked)} sources can't be told apart at this size."
        first = [name for name, (best, _) in ranked.items() if best == 1]
        last = [name for name, (_, worst) in ranked.items() if worst == len(ranked)]
        last = [name for name in last if name not in first]
        best = "the best score" if self.by_score else f"the least {self.by}"
        lead = f"{first[0]} has {best}" if len(first) == 1 else f"{_some(first)} tie for {best}"
        trail = f"{_some(last)} {'comes' if len(last) == 1 else 'come'} last"
        return f"{lead}; {trail}." if len(ranked) > 2 else f"{lead}."


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED + 1
    return listed(names if more <= 1 else [*names[: _MOST_NAMED - 1], f"{more} others"])


def _place(row: Standing) -> str:
    if not row.places:
        return ""
    best, worst = row.places
    return str(best) if best == worst else f"{best} to {worst}"


def _part(score: Score | None) -> str:
    return f"{score.shown[0]:.0f} ± {score.margin:.0f}" if score else "-"


def leaderboard(report: Report, entries: Sequence[Entry]) -> Leaderboard | None:
    if report.fix or report.against:
        return None
    whole = any(score.cells or len(score.results) > 1 for score in report.scores)
    return _by_score(report.scores, entries) if whole else _by_fault(entries)


def _placed(
    rows: Sequence[Standing], beats: Callable[[Standing, Standing], bool]
) -> list[Standing]:
    """Give each row the best and the worst place that it could have. Unranked ones go last."""
    ranked = [row for row in rows if row.figure]

    def places(row: Standing) -> tuple[int, int]:
        ahead = sum(beats(other, row) for other in ranked)
        return 1 + ahead, len(ranked) - sum(beats(row, other) for other in ranked)

    placed = [replace(row, places=places(row)) for row in ranked]
    return [*placed, *(row for row in rows if not row.figure)]


def _by_score(scores: Sequence[BenchScore], entries: Sequence[Entry]) -> Leaderboard:
    entry_of = {entry.cell: entry for entry in entries}
    rows = []
    for score in sorted(scores, key=lambda score: -(score.total.value if score.total else -1)):
        own = [entry_of[result.cell] for result in score.results]
        name = dotted(own[0].source, _told_apart(score, scores))
        if total := score.total:
            rows.append(Standing(name, total.shown, _habit(own), score=score))
        else:
            rows.append(Standing(name, None, f"Not scored: {score.unscored}"))

    def beats(one: Standing, other: Standing) -> bool:
        ours, theirs = one.score, other.score
        if not (ours and theirs and ours.total and theirs.total):
            return False
        return ours.version == theirs.version and ours.total.beats(theirs.total)

    scored = (score for score in scores if score.cells)
    smallest = min(scored, key=lambda score: len(score.results[0].readings), default=None)
    ideal = smallest.if_fair if smallest else None
    fair = Standing(FAIR_SOURCE, Score.mean(ideal.cells).shown, "", score=ideal) if ideal else None
    return Leaderboard(_placed(rows, beats), fair, _OF_SCORE, "score")


def _told_apart(score: BenchScore, scores: Sequence[BenchScore]) -> str:
    """What a score's name needs beside its source: any remedy, and settings that differ."""
    cell = score.results[0].cell
    peers = [s.results[0].cell for s in scores if s.results[0].cell.source == cell.source]
    differing = (k for k, v in cell.settings.items() if any(p.settings.get(k) != v for p in peers))
    return dotted(
        cell.protocol if cell.protocol != "one_shot" else "",
        *(f"{key} {cell.settings[key]}" for key in differing if not key.startswith("reasoning")),
        f"bench {score.version}" if any(s.version != score.version for s in scores) else "",
    )


def _by_fault(entries: Sequence[Entry]) -> Leaderboard | None:
    """By the mean distance, or exploitability, on the questions that the most sources answered."""
    cells = [entry for entry in entries if entry.result.sampled and not entry.cell.baseline]
    questions = [rivals for own in shared_questions(cells) for rivals in own]
    most = max(map(len, questions), default=0)
    if most < 2:
        return None
    questions = [rivals for rivals in questions if len(rivals) == most]
    by_source = grouped((entry for rivals in questions for entry in rivals), lambda e: e.source)
    games = all(entry.audit.exploitability for own in by_source.values() for entry in own)
    rows, ranked = [], []
    for source in grouped(cells, lambda entry: entry.source):
        own = by_source.get(source, [])
        faults = (e.unseen_fault for e in own if e.audit.tally.much_lost or not games)
        if (fault := next(filter(None, faults), "")) or len(own) < len(questions):
            why = fault or "lacking a verdict on a question that the others answered"
            rows.append(Standing(source, None, f"Not ranked, for {why}"))
        else:
            rows.append(Standing(source, _mean_figure(own, games), _habit(own)))
            ranked.append(own)
    rows.sort(key=lambda row: row.figure or (2,))

    def beats(one: Standing, other: Standing) -> bool:
        return bool(one.figure and other.figure and one.figure[2] < other.figure[1])

    chance = max((fmean(e.audit.distance_fair or 0 for e in own) for own in ranked), default=0)
    fair = Standing(FAIR_SOURCE, (chance, chance, chance), "") if ranked else None
    on = f"{len(questions)} questions and averaged" if questions[1:] else questions[0][0].question
    if games:
        return Leaderboard(
            _placed(rows, beats), fair, _OF_EXPLOITABILITY.format(on), "exploitability"
        )
    return Leaderboard(_placed(rows, beats), fair, _OF_DISTANCE.format(on), "distance")


def _mean_figure(own: Sequence[Entry], games: bool) -> _Figure:
    figures = [(games and entry.audit.exploitability) or entry.furthest for entry in own]
    ends = "estimate" if games else "distance", "low", "high"
    value, low, high = (fmean(figure[end] for figure in figures) for end in ends)
    return value, low, high


def _habit(own: Sequence[Entry]) -> str:
    """The largest fault that is shown, even among this many cells, in one sentence."""
    if own[1:] and 2 * sum(entry.audit.tally.much_lost for entry in own) > len(own):
        usable = fmean(entry.audit.tally.usable or 0 for entry in own)
        return f"{share(1 - usable)} of the replies were unusable"
    for entry in sorted(own, key=lambda e: (not e.audit.tally.much_lost, -e.furthest["low"])):
        audit, where = entry.audit, ""
        if len(own) > 1:
            where = f"{entry.cell.prompt if entry.in_bench else entry.question}: "
        faults = [note for note in audit.finding_notes if note.kind is Finding.FAULT]
        if audit.tally.much_lost:
            return f"{where}{share(1 - (audit.tally.usable or 0))} of the replies were unusable"
        if faults and (audit.pvalue or 0) * len(own) <= audit.alpha:
            test = faults[0].values["test"]
            return where + sentence(Finding.FAULT(test=replace(test, effects=test.effects[:1])))
    return "No fault was found"
