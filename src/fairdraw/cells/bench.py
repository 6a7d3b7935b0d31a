"""Each model's score on the benchmark, from its cells' results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from fairdraw.cells.results import Result
from fairdraw.formats.eval_log import digest
from fairdraw.stats.data.audit import Stop
from fairdraw.stats.scores.benchmark import BLOCK, LEAST_BLOCKS, Score

# How far over 100 a family must be to be too even: in a fair source's standard errors, and points.
_TOO_EVEN_ERRORS, _TOO_EVEN_POINTS = 4, 10


@dataclass(frozen=True)
class BenchScore:
    """One model version's run of the benchmark, under one protocol and set of settings.

    Attributes:
        cells: The score of each of its `results`.
        unscored: Why it has no score, if it has none.
    """

    version: int
    results: Sequence[Result]
    cells: Sequence[Score] = field(default=(), repr=False)
    unscored: str | None = None

    @cached_property
    def total(self) -> Score | None:
        return Score.mean(self.cells) if self.cells else None

    @property
    def parts(self) -> Mapping[str, Score]:
        """The score of each family of cells, by its task."""
        families = defaultdict(list)
        for result, score in zip(self.results, self.cells, strict=False):
            families[result.cell.task].append(score)
        return {task: Score.mean(scores) for task, scores in families.items()}

    @property
    def if_fair(self) -> "BenchScore":
        """What a fair source scores on average, with the error that it has at this size."""
        cells = [Score.if_fair(r.cell.space, len(r.readings)) for r in self.results]
        return replace(self, cells=cells)

    @property
    def too_even(self) -> bool:
        """Whether a family is further over 100 than independent draws get, as a counter's is."""
        gaps = {task: part.value - 100 for task, part in self.parts.items()}
        return any(
            gap > _TOO_EVEN_POINTS and gap > _TOO_EVEN_ERRORS * self.if_fair.parts[task].error
            for task, gap in gaps.items()
        )


def in_bench(result: Result) -> bool:
    return bool(result.spec and result.spec.bench)


def bench_scores(results: Sequence[Result]) -> list[BenchScore]:
    runs: dict[object, list[Result]] = defaultdict(list)
    for result in results:
        if result.spec and (bench := result.spec.bench):
            cell = result.cell
            # A cell whose every call failed has no version or settings, and leaves a gap in a run.
            if result.readings or not any(
                r.readings and r.cell.model == cell.model for r in results
            ):
                key = bench, cell.model, cell.model_version, cell.protocol, digest(cell.settings)
                runs[key].append(result)
    return [_scored(own) for own in runs.values()]


def _scored(results: Sequence[Result]) -> BenchScore:
    assert results[0].spec
    version, cells = results[0].spec.bench or (0, 0)
    if why := _why_unscored(results, cells):
        return BenchScore(version, results, unscored=why)
    draws = ([next(iter(reading.draws), None) for reading in r.readings] for r in results)
    scores = map(Score.of_cell, (result.cell.space for result in results), draws)
    score = BenchScore(version, results, list(scores))
    why = "its calls are not independent: their shares are more even than chance allows"
    return BenchScore(version, results, unscored=why) if score.too_even else score


def _why_unscored(results: Sequence[Result], cells: int) -> str | None:
    sizes = {len(result.readings) for result in results}
    if any(r.missing or (r.failed and not r.readings) for r in results):
        return "some of its calls failed, or were never made"
    if len(results) != cells:
        return f"it has {len(results)} of the {cells} cells"
    if any(
        not r.sampled or r.cell.per_reply != 1 or (r.spec and r.spec.early_stop) for r in results
    ):
        return "the score takes a fixed number of calls, with one draw from each"
    if any(result.audit.stop is Stop.BAD_SETUP for result in results):
        return "a cache answered for it"
    if min(sizes) < BLOCK * LEAST_BLOCKS:
        return (
            f"the score takes {BLOCK * LEAST_BLOCKS} replies in each cell, and one has {min(sizes)}"
        )
    if any(result.failed for result in results) and len(sizes) > 1:
        return "some of its calls failed"
    return None
