"""The metric that gathers every epoch into one audit per prompt.

Inspect shows only names and numbers, so words go in a name, with the value 1. Its viewer shows the
first five, and its terminal all.
"""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from inspect_ai.scorer import Metric, SampleScore, Value, metric

from fairdraw.cells.bench import BenchScore, bench_scores
from fairdraw.cells.epochs import Epoch
from fairdraw.cells.results import Result, headline
from fairdraw.formats.eval_log import Spec
from fairdraw.scorers.gather import gather
from fairdraw.stats.spaces import Game, Options

HEADLINE = "distance"
VARIETY = "effective_answers"  # the headline where there is no target
SCORE, EXPLOITABILITY = "score", "exploitability"  # those of the benchmark and of a game
_BIASED = {"biased": 1.0, "no_bias_found": 0.0, "inconclusive": math.nan}
_WORST_FIRST = ("beyond", "undecided", "within", None, "biased", "inconclusive", "no_bias_found")
_CLAUSE_END = re.compile(r"[:;,.] | \(| of [\d,]+ ")
_MOST_CHARS = 300
_HEADER_CHARS = 56  # for the verdict and the finding; more runs over the task's name in the viewer
_LEAST_FINDING_CHARS = 24

Row = tuple[str, float]


@metric(scores="unreduced")
def audit_summary() -> Metric:
    """The worst distance and verdict of the prompts that ask for randomness, then each prompt's.

    A figure that was expected but can't be known is NaN, and a row of words says why.
    """

    def compute(scores: list[SampleScore]) -> Value:
        specs: dict[object, Spec] = {}
        epochs = []
        for sample in scores:
            if sample.sample_id not in specs:
                specs[sample.sample_id] = Spec.of(sample.sample_metadata, sample.sample_id)
            spec = specs[sample.sample_id]
            epochs.append(Epoch.of(spec, sample.score.value, sample.score.metadata))
        results = sorted(gather(epochs), key=lambda r: (r.cell.baseline, r.cell.prompt or ""))
        rows = _rows(results)
        # Early in a run the task's headline is not yet known, and Inspect warns if it is missing.
        if not specs:
            rows = chain(rows, ((name, math.nan) for name in (SCORE, EXPLOITABILITY, VARIETY)))
        elif headline_of(list(specs.values())) == SCORE and results:
            rows = _score(max(bench_scores(results), key=lambda score: len(score.results)))
        elif any(spec.bench for spec in specs.values()):
            rows = chain(rows, [(SCORE, math.nan)])
        return {_printable(name): value for name, value in rows}

    return compute


def headline_of(specs: Sequence[Spec]) -> str:
    if specs[0].bench and len(specs) > 1:
        return SCORE
    if isinstance(specs[0].space, Game):
        return EXPLOITABILITY
    return HEADLINE if any(spec.space.targeted_parts for spec in specs) else VARIETY


def _score(score: BenchScore) -> Iterator[Row]:
    """The benchmark's rows. Its cells are too many to list; `fairdraw report` shows them."""
    if total := score.total:
        yield from zip((SCORE, "score_low", "score_high"), total.shown, strict=True)
        yield from ((f"{task}/score", part.shown[0]) for task, part in score.parts.items())
    else:
        yield from [(SCORE, math.nan), _words("not scored", score.unscored or "")]


def _exploitability(result: Result) -> Iterator[Row]:
    found = result.audit.exploitability or {}
    for end, key in (("", "estimate"), ("_low", "low"), ("_high", "high")):
        yield EXPLOITABILITY + end, found.get(key, math.nan)


def _rows(results: Sequence[Result]) -> Iterator[Row]:
    if not results:
        yield from [(HEADLINE, math.nan), _words("verdict", "no replies"), ("randomness", math.nan)]
        return
    versions = defaultdict(set)
    for result in results:
        versions[result.cell.prompt].add(result.cell.model_version)

    def name(result: Result) -> str:
        prompt, version = result.cell.prompt, result.cell.model_version
        parts = prompt, version if len(versions[prompt]) > 1 else None, result.cell.field
        return " ".join(filter(None, parts))

    leading = headline(results) or [r for r in results if not r.cell.baseline] or results
    worst = min(leading, key=_rank)
    farthest = max(leading, key=lambda result: result.measured.distance or 0)
    free = not any(result.cell.space.targeted_parts for result in leading)
    if game := isinstance(worst.cell.space, Game):
        yield from _exploitability(worst)
    else:
        yield from _variety(worst) if free else _interval(farthest)
    which = f" ({name(worst)})" if len(leading) > 1 else ""
    verdict = _words(f"verdict{which}", _verdict(worst))
    yield verdict
    room = max(_HEADER_CHARS - len(verdict[0]), _LEAST_FINDING_CHARS)
    gist = worst.audit.gist or "None"
    yield _words("finding", start := _opening(gist, room))
    if start != gist:
        yield _words("in full", gist)
    yield from (_words("warning", w) for w in worst.audit.warnings if w != worst.audit.gist)
    if game:
        yield from _interval(farthest)
    if farthest.audit.distance_fair is not None:
        yield "distance_fair", farthest.audit.distance_fair
    known = [r.audit.randomness for r in leading if r.audit.randomness is not None]
    if not free:
        yield "randomness", min(known, default=math.nan)
    for result in results:
        rows = list(_figures(result))
        if result is not worst:
            quiet = result.audit.verdict == "no_bias_found" or result.readout
            why = "" if quiet else f". {result.audit.gist}"
            rows.append(_words("verdict", _verdict(result) + why))
        yield from ((f"{name(result)}/{key}", value) for key, value in rows)


def _opening(sentence: str, room: int) -> str:
    """As many whole clauses as fit, and at least one, so that the viewer shows none cut off."""
    ends = [*(match.start() for match in _CLAUSE_END.finditer(sentence)), len(sentence)]
    return sentence[: max((end for end in ends if end <= room), default=ends[0])]


def _rank(result: Result) -> tuple[int, int, float]:
    verdicts = map(_WORST_FIRST.index, (result.audit.tolerance_verdict, result.audit.verdict))
    return next(verdicts), next(verdicts), -(result.measured.distance or 0)


def _interval(result: Result) -> Iterator[Row]:
    """The headline is never left out, since Inspect would show another number in its place."""
    size = result.measured
    yield HEADLINE, math.nan if size.distance is None else size.distance
    if size.distance_low is not None and size.distance_high is not None:
        yield from [("distance_low", size.distance_low), ("distance_high", size.distance_high)]


def _variety(result: Result) -> Iterator[Row]:
    """What stands in for a distance. With no answer seen twice, there is no upper limit."""
    variety = result.audit.variety
    for end in ("", "_low", "_high"):
        yield VARIETY + end, (variety[f"effective{end}"] or math.inf) if variety else math.nan


def _verdict(result: Result) -> str:
    audit = result.audit
    if result.readout:
        return "none, for a read-out"
    verdict = audit.verdict.replace("_", " ")
    if audit.tolerance is None:
        return verdict
    return f"{verdict}; tolerance {audit.tolerance:g}: {audit.tolerance_verdict}"


def _figures(result: Result) -> Iterator[Row]:
    audit = result.audit
    if (distance := result.measured.distance) is not None:
        yield "distance", distance
    if readout := result.readout:
        if isinstance(result.cell.space, Options):
            yield from ((f"probability_{name}", p) for name, p in readout.probabilities.items())
        yield "uncovered", readout.uncovered
        if readout.unexplored is not None:
            yield "unexplored", readout.unexplored
        return
    if isinstance(space := result.cell.space, Options):
        counts, draws = audit.counts or {}, audit.tally.draws
        for option in space.options if draws else space.options[:1]:
            yield f"share_{option}", counts[option] / draws if draws else math.nan
    yield "usable", audit.tally.usable or 0.0
    if audit.variety:
        yield next(_variety(result))
        favourites = audit.measures.get("favourites", {}).items()
        yield _words("favourites", ", ".join(f"{answer} ({n:,})" for answer, n in favourites))
    else:
        yield "randomness", math.nan if audit.randomness is None else audit.randomness
    yield "biased", _BIASED[audit.verdict]
    if result.tool:
        yield "tool_called", result.tool.called
        yield "tool_followed", result.tool.followed


def _words(label: str, text: str) -> Row:
    short = textwrap.shorten(text, _MOST_CHARS, placeholder=" ...")
    return f"{label}: {short}".replace("[", "(").replace("]", ")"), 1.0


def _printable(name: str) -> str:
    """Inspect prints a name as rich's markup, where a stray closing tag or link does harm."""
    name = re.sub(r"\[(?=/|link|@)", "(", name)
    return "".join(character if character.isprintable() else " " for character in name)
