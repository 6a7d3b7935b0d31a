"""The leaderboard, as tables and as a figure."""

from collections.abc import Iterator, Sequence

from fairdraw.cells.bench import BenchScore
from fairdraw.report.answers.leaderboard import worst_habit
from fairdraw.report.answers.measures import DISTANCE, EXPLOITABILITY, SCORE
from fairdraw.report.answers.ranking import Ranking, Standing
from fairdraw.report.answers.summary import Summary
from fairdraw.report.blocks.kinds import Block, Figures, Folded, Row, Table, Tone
from fairdraw.report.figures.ranking import ranking_chart
from fairdraw.stats.data.formatting import percent, percent_range
from fairdraw.stats.scores.benchmark import Score

_FAIR_SOURCE = "a fair source"


def tables(answers: Summary) -> Iterator[Block]:
    if answers.leaderboard:
        yield standings_table(answers.leaderboard)
        yield from _families(answers.leaderboard.standings)


def scores_figure(answers: Summary) -> Iterator[Block]:
    if answers.scores and len(answers.scores.standings) > 1:
        yield Folded("The scores as a figure", [Figures([ranking_chart(answers.scores)])])


def standings_table(board: Ranking) -> Table:
    """A row for what a fair source would get, and then one for each source, best first."""
    figure = board.figure_name.capitalize()
    usable = ["Usable"] if board.losses_count_as else []
    columns = ["Place", "Source", figure, *usable, "Worst habit"]

    def row(texts: dict[str, str], tone: Tone = Tone.PLAIN) -> Row:
        return Row([texts.get(column, "") for column in columns], tone)

    rows = [row(_texts(board, standing, figure)) for standing in board.standings]
    fair = _fair_figure(board)
    if fair:
        rows.insert(0, row({"Source": _FAIR_SOURCE, figure: fair}, Tone.CONTROL))
    by = "score out of 100" if board.measure is SCORE else board.figure_name
    title = f"Leaderboard: by {by}" if len(board.standings) > 1 else by.capitalize()
    return Table(
        title,
        columns,
        rows,
        [board.note],
        names=2,
        main=figure,
        sentences=["Worst habit"],
        folds=True,
    )


def _texts(board: Ranking, standing: Standing, figure: str) -> dict[str, str]:
    row = {"Source": standing.source, figure: board.text(standing)}
    if standing.places is None:
        lacking = "Not scored" if board.measure is SCORE else "Can't be compared"
        return row | {"Worst habit": f"{lacking}: {standing.why_unranked}"}
    return row | {
        "Place": str(standing.places),
        "Usable": percent(standing.usable),
        "Worst habit": worst_habit(standing),
    }


def _fair_figure(board: Ranking) -> str:
    """What a fair source would get, if that is known."""
    if board.measure is EXPLOITABILITY:
        return "0"
    if board.measure is DISTANCE:
        chances = [s.chance for s in board.standings if s.chance is not None]
        return f"{percent_range(min(chances), max(chances))} by chance" if chances else ""
    ideal = _if_fair(board.standings)
    return str(SCORE.written(ideal.total.estimate)) if ideal and ideal.total else ""


def _if_fair(standings: Sequence[Standing]) -> BenchScore | None:
    """A fair source's run of the benchmark, at the size of the smallest run that was scored."""
    scores = [standing.score for standing in standings if standing.score]
    smallest = min(scores, key=lambda score: len(score.results[0].readings), default=None)
    return smallest.if_fair if smallest else None


def _families(standings: Sequence[Standing]) -> Iterator[Table]:
    """In a ranking by score, each source's score on each family of cells."""
    ideal = _if_fair(standings)
    if ideal is None:
        return
    tasks = sorted(ideal.parts)

    def row(name: str, run: BenchScore, tone: Tone = Tone.PLAIN) -> Row:
        return Row([name, *(_part(run.parts.get(task)) for task in tasks)], tone)

    rows = [row(_FAIR_SOURCE, ideal, Tone.CONTROL)]
    rows += [row(standing.source, standing.score) for standing in standings if standing.score]
    yield Table("The score of each family", ["Source", *tasks], rows)


def _part(score: Score | None) -> str:
    return f"{score.estimate.value:.0f} ± {score.margin:.0f}" if score else "-"
