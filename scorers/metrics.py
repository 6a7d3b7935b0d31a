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
from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.fields import worst_first
from fairdraw.stats.spaces import Game, Options

HEADLINE = "distance"
VARIETY = "effective_answers"  # the headline where there is no target
SCORE, EXPLOITABILITY = "score", "exploitability"  # those of the benchmark and of a game
_BIASED = {"biased": 1.0, "no_bias_found": 0.0, "inconclusive": math.nan}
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
    if score.total is None:
        yield from [(SCORE, math.nan), _words("not scored", score.unscored or "")]
        return
    yield from _estimate(SCORE, score.total.estimate)
    yield from ((f"{task}/score", part.estimate.value) for task, part in score.parts.items())


def _estimate(name: str, estimate: Estimate | None) -> Iterator[Row]:
    """Rows for a value and the ends of its interval, which are NaN if it is unknown."""
    known = estimate or Estimate(math.nan, math.nan, math.nan)
    yield from known.as_keys(name, f"{name}_").items()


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
    furthest = max(leading, key=lambda result: result.distance.value if result.distance else 0)
    # A read-out has no verdict, so only its distance can make it the worst.
    worst = min(leading, key=lambda r: worst_first(r.audit)) if furthest.sampled else furthest
    free = not any(result.cell.space.targeted_parts for result in leading)
    game = isinstance(worst.cell.space, Game)
    if game:
        yield from _estimate(EXPLOITABILITY, worst.audit.payoff)
    elif free:
        yield from _estimate(
            VARIETY, worst.audit.answers.effective if worst.audit.answers else None
        )
    else:
        yield from _distance(furthest)
    yield from _in_words(worst, f"verdict ({name(worst)})" if len(leading) > 1 else "verdict")
    if game:
        yield from _distance(furthest)
    if furthest.distance and furthest.distance.fair is not None:
        yield "distance_fair", furthest.distance.fair
    if not free:
        known = [r.audit.randomness for r in leading if r.audit.randomness is not None]
        yield "randomness", min(known, default=math.nan)
    for result in results:
        rows = list(_figures(result))
        if result is not worst:
            quiet = result.audit.verdict == "no_bias_found" or result.readout
            why = "" if quiet else f". {result.audit.gist}"
            rows.append(_words("verdict", _verdict(result) + why))
        yield from ((f"{name(result)}/{key}", value) for key, value in rows)


def _in_words(result: Result, label: str) -> Iterator[Row]:
    """A cell's verdict under `label`, its strongest finding, and its warnings."""
    verdict = _words(label, _verdict(result))
    yield verdict
    verdict_text, _ = verdict
    gist = result.audit.gist or "None"
    start = _opening(gist, max(_HEADER_CHARS - len(verdict_text), _LEAST_FINDING_CHARS))
    yield _words("finding", start)
    if start != gist:
        yield _words("in full", gist)
    yield from (_words("warning", w) for w in result.audit.warnings if w != result.audit.gist)


def _opening(sentence: str, room: int) -> str:
    """As many whole clauses as fit, and at least one, so that the viewer shows none cut off."""
    ends = [*(match.start() for match in _CLAUSE_END.finditer(sentence)), len(sentence)]
    return sentence[: max((end for end in ends if end <= room), default=ends[0])]


def _distance(result: Result) -> Iterator[Row]:
    """The headline is never left out, since Inspect would show another number in its place."""
    if result.distance is None:
        yield HEADLINE, math.nan
    elif result.readout and result.readout.distance_low is None:
        yield HEADLINE, result.distance.value
    else:
        yield from _estimate(HEADLINE, result.distance)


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
    if result.distance:
        yield "distance", result.distance.value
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
    if audit.answers:
        yield VARIETY, audit.answers.effective.value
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
