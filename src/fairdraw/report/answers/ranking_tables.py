"""A ranking as tables of text."""

from collections.abc import Sequence

from fairdraw.cells.bench import BenchScore
from fairdraw.report.answers.leaderboard import worst_habit
from fairdraw.report.answers.measures import DISTANCE, EXPLOITABILITY, SCORE
from fairdraw.report.answers.ranking import Ranking, Standing
from fairdraw.report.contents import PaperTable
from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.data.formatting import percent, percent_range
from fairdraw.stats.scores.benchmark import Score

FAIR_SOURCE = "a fair source"


def title_of(board: Ranking) -> str:
    by = "score out of 100" if board.measure is SCORE else board.figure_name
    return f"Leaderboard: by {by}" if len(board.standings) > 1 else by.capitalize()


def ranking_tables(board: Ranking) -> list[PaperTable]:
    """The leaderboard and, if it is by score, each family's part in that."""
    figure = board.figure_name.capitalize()
    rows = [_row(board, standing, figure) for standing in board.standings]
    fair = _fair_figure(board)
    if fair:
        rows.insert(0, {"Source": FAIR_SOURCE, figure: fair})
    usable = ["Usable"] if board.losses_count_as else []
    columns = ["Place", "Source", figure, *usable, "Worst habit"]
    texts = [[row.get(column, "") for column in columns] for row in rows]
    return [PaperTable(title_of(board), columns, texts, board.note), *_families(board.standings)]


def _row(board: Ranking, standing: Standing, figure: str) -> dict[str, str]:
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
    return str(SCORE.written(Estimate(*ideal.total.shown))) if ideal and ideal.total else ""


def _if_fair(standings: Sequence[Standing]) -> BenchScore | None:
    """A fair source's run of the benchmark, at the size of the smallest run that was scored."""
    scores = [standing.score for standing in standings if standing.score]
    smallest = min(scores, key=lambda score: len(score.results[0].readings), default=None)
    return smallest.if_fair if smallest else None


def _families(standings: Sequence[Standing]) -> list[PaperTable]:
    ideal = _if_fair(standings)
    if ideal is None:
        return []
    runs = [(FAIR_SOURCE, ideal), *((s.source, s.score) for s in standings if s.score)]
    tasks = sorted(ideal.parts)
    rows = [[name, *(_part(run.parts.get(task)) for task in tasks)] for name, run in runs]
    return [PaperTable("The score of each family", ["Source", *tasks], rows)]


def _part(score: Score | None) -> str:
    return f"{score.shown[0]:.0f} ± {score.margin:.0f}" if score else "-"
