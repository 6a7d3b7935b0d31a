"""Whether each of a paper's claims holds for a source. The claims are in datasets/papers/."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from fairdraw.cells.results import Result
from fairdraw.report.cell_names import cell_names, facets, grouped
from fairdraw.report.contents import PaperTable
from fairdraw.report.wording import pvalue
from fairdraw.stats.data.audit import Stop
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.numerics import tails
from fairdraw.stats.tests.recency import switches_after_runs

Interval = tuple[float, float, float]  # an estimate, and the ends of its 95% interval
_ENDS = ("mean", "high", "low")
_NOTE = (
    "An answer needs the whole 95% interval on one side of the limit that is shown. No size rules "
    "out a tiny effect, so to deny one is to show that it is under that limit."
)


def _share(hits: int, trials: int, less: float = 0) -> Interval | None:
    if not trials:
        return None
    low, high = tails.interval(hits, trials)
    return hits / trials - less, low - less, high - less


def distance(result: Result) -> Interval | None:
    audit = result.audit
    known = audit.distance_low is not None and audit.distance_high is not None
    return (
        (audit.distance or 0, audit.distance_low or 0, audit.distance_high or 0) if known else None
    )


def p(result: Result) -> Interval | None:
    """The audit's overall p-value."""
    found = result.audit.pvalue
    return None if found is None else (found, found, found)


def extra_switches(result: Result, after: int = 1) -> Interval | None:
    """How much oftener a coin switches after so many equal draws than its own shares imply."""
    stream = Stream.of(Layout.of(result.readings), result.cell.space)
    shares = np.bincount(stream.values, minlength=2) / len(stream)
    if shares.min() == 0:
        return None
    implied = float(shares**after @ (1 - shares) / (shares**after).sum())
    return _share(*switches_after_runs(stream, stream.values)[after - 1], less=implied)


def repeats(result: Result) -> Interval | None:
    """The share of draws that had come up before."""
    draws = [draw for reading in result.readings for draw in reading.draws]
    return _share(len(draws) - len(set(draws)), len(draws))


def shortfall(result: Result) -> Interval | None:
    """The share of the draws that a chat's first reply was asked for, and didn't hold."""
    first = result.readings[0]
    missing = max(0.0, 1 - len(first.items) / (first.asked or 1))
    return missing, missing, missing


def entropy_gap(result: Result) -> Interval | None:
    """The shuffles' distance entropy, less that of as many fair ones."""
    if not (curve := result.audit.measures.get("distance_entropy")):
        return None
    value, low, high = (curve["entropy"][-1] - curve[f"fair_{end}"][-1] for end in _ENDS)
    return value, low, high


_MEASURES: dict[str, Callable[..., Interval | None]] = {
    measure.__name__: measure
    for measure in (distance, p, extra_switches, repeats, shortfall, entropy_gap)
}


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


def fits(where: dict[str, str], result: Result) -> bool:
    """Whether a cell has these facets. One whose temperature was dropped has any temperature."""
    own = {"task": result.cell.task, "T": where.get("T", "")} | facets(result.cell)
    return where.items() <= own.items()


class _Condition(Part):
    """That a measure's whole interval is `over` one limit, or `under` one."""

    measure: str
    arguments: dict[str, int] = {}
    over: float = -math.inf
    under: float = math.inf


class Claim(Part):
    """A claim about the cells that match `where`; of several, about the one with the least value.

    Attributes:
        minus: Changes to `where` that give other cells, whose value is subtracted.
        size: Whether the value's sign is kept, or only its size.
        temperatures: How many different ones must have been applied for it to be judged.
    """

    text: str
    where: dict[str, str]
    minus: dict[str, str] | None = None
    size: Literal["signed", "absolute"] = "signed"
    temperatures: int = 0
    holds: _Condition
    fails: _Condition

    def outcome(self, results: Sequence[Result]) -> list[str]:
        """The answer for one source, and the number that decides it."""
        cells = [result.cell for result in results if fits(self.where, result)]
        if cells and len({cell.temperature for cell in cells} - {None}) < self.temperatures:
            return ["can't tell", "its temperatures were not applied"]
        seen, answers = [], [("holds", self.holds), ("doesn't hold", self.fails)]
        # A bias that a test found settles a claim, however small that bias is.
        for answer, condition in sorted(answers, key=lambda pair: pair[1].measure != "p"):
            if found := self._value(condition, results):
                seen.append("difference in " * bool(self.minus) + _in_words(condition, found))
                if condition.over < found[1] and found[2] < condition.under:
                    return [answer, f"{seen[-1]}: {_limits(condition)}"]
        lacking = "too few draws, or none that vary" if cells else "its cells were not run"
        return ["can't tell", "; ".join(dict.fromkeys(seen)) or lacking]

    def _value(self, condition: _Condition, results: Sequence[Result]) -> Interval | None:
        found = _least(condition, self.where, results)
        if found and self.minus is not None:
            other = _least(condition, self.where | self.minus, results)
            found = other and (found[0] - other[0], found[1] - other[2], found[2] - other[1])
        if found and self.size == "absolute":
            return abs(found[0]), max(found[1], -found[2], 0), max(found[2], -found[1])
        return found


def _least(
    condition: _Condition, where: dict[str, str], results: Sequence[Result]
) -> Interval | None:
    cells = [result for result in results if fits(where, result)]
    if not cells or any(r.audit.doubt or r.audit.stop is Stop.BAD_SETUP for r in cells):
        return None
    found = [_MEASURES[condition.measure](result, **condition.arguments) for result in cells]
    if None in found:
        return None
    value, low, high = map(min, zip(*filter(None, found), strict=True))
    return value, low, high


def _number(condition: _Condition, value: float) -> str:
    if condition.measure == "p":
        return pvalue(value)
    return f"{value:z.3f}" if condition.measure == "entropy_gap" else f"{value:z.1%}"


def _in_words(condition: _Condition, found: Interval) -> str:
    value, low, high = (_number(condition, each) for each in found)
    name = condition.measure.replace("_", " ")
    return f"{name} {value}" + (f" ({low} to {high})" if low != high else "")


def _limits(condition: _Condition) -> str:
    limits = {"over": condition.over, "under": condition.under}
    given = ((word, limit) for word, limit in limits.items() if math.isfinite(limit))
    return " and ".join(f"{word} {_number(condition, limit)}" for word, limit in given)


def claim_tables(
    paper: str, claims: Sequence[Claim], results: Sequence[Result]
) -> list[PaperTable]:
    """A table for each source, with a line for each claim."""
    names = cell_names([result.cell for result in results])
    return [
        PaperTable(
            f"{paper}: do the claims hold for {source}?",
            ("Claim", "Answer", "Deciding number"),
            [[claim.text, *claim.outcome(own)] for claim in claims],
            _NOTE,
        )
        for source, own in grouped(results, lambda result: names[result.cell].source).items()
        if claims
    ]
