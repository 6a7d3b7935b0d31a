"""The rules that a cell is audited by, and everything that we conclude about it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Literal, Self, TypeAlias

from numpy.typing import ArrayLike

from fairdraw.stats.data.comparison import Change
from fairdraw.stats.data.estimate import Distance, Estimate
from fairdraw.stats.data.evidence import Plot, Test
from fairdraw.stats.data.notes import Finding, Note
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.data.tally import Tally

ALPHA = 0.01
LEAST_USABLE = 0.5  # the share of usable replies under which there is no verdict
SAFE_USABLE = 0.9  # and the share above which the lost ones are too few to hide much

Verdict: TypeAlias = Literal["biased", "no_bias_found", "inconclusive"]
ToleranceVerdict: TypeAlias = Literal["within", "beyond", "undecided"]


@dataclass(frozen=True)
class Rules:
    """How draws are to be audited. `audit` explains the fields that are its arguments too.

    Attributes:
        ordered: The replies are in the order in which they were drawn.
        least_replies: There is no pass before this many, so that each context has been tried.
    """

    alpha: float = ALPHA
    tolerance: float | None = None
    early_stop: bool = False
    ordered: bool = True
    least_replies: int = 0
    control: ArrayLike | None = None

    def __post_init__(self) -> None:
        for name, value in (("alpha", self.alpha), ("tolerance", self.tolerance)):
            if value is not None and not 0 < value < 1:
                raise ValueError(f"{name} must lie between 0 and 1, not {value}")


class Stop(Enum):
    """Why more draws are not needed, or would not help."""

    BIASED = "a bias is certain"
    BEYOND = "the draws are beyond the tolerance"
    FAULT = "the draws have a fault that can't be shown to be small"
    TOO_MANY_LOST = "too many replies are unusable"
    BAD_SETUP = "the replies don't stand for the source"
    WITHIN = "the draws are within the tolerance"


@dataclass(frozen=True)
class Variety:
    """How varied free answers are.

    Attributes:
        distinct: How many different answers were given.
        top_share: The share of the commonest one.
        effective: The number of equally likely answers that would repeat as often. It is infinite
            if no answer came twice.
        unseen: The share of further draws that would be new.
    """

    distinct: int
    top_share: Estimate
    effective: Estimate
    unseen: float


def _in_words(notes: str) -> Any:
    """Makes sentences from the notes in another field, each time that it is read."""
    return property(lambda audit: [sentence(note) for note in getattr(audit, notes)])


@dataclass(frozen=True)
class Audit:
    """What we conclude about one cell. What doesn't apply, or can't be known, is None.

    Attributes:
        verdict: Whether a bias, of any size, was found.
        pvalue: The overall p-value, corrected for every test that feeds the verdict.
        randomness: The share of the promised bits delivered; an upper estimate.
        counts: How often each outcome came up, for options and integers.
        measures: Descriptions that decide nothing, such as the entropy.
        findings: Sentences for people, as are `warnings`. Code reads their notes instead.
        doubt: Why the draws could not have passed, as when they are too few.
        off_target: The share of the draws that would have to change to meet the target. The
            properties `distance`, `distance_low` and so on give its parts.
        shares: For options, each one's `share`, its interval `low` to `high`, and its `target`.
        tolerance_verdict: Whether the distance is shown to be within or beyond `tolerance`.
        by_view: The distance in each view that was measured, by the view's name.
        dependent: The draws were found to depend on their order or context.
        least_pvalue: About what a source that always gave the likeliest outcome would get.
        answers: With no target, how varied the draws are.
        field: For records, the field that the figures are about.
        change: Set whenever a sample was named, even if it had no match. `tolerance_verdict` is
            then about the distance from that sample.
        ordered: The order of the replies is known.
    """

    tally: Tally
    alpha: float
    verdict: Verdict = "inconclusive"
    pvalue: float | None = None
    randomness: float | None = None
    counts: Mapping[str, int] | None = None
    tests: Mapping[str, Test] = field(default_factory=dict)
    measures: Mapping[str, Any] = field(default_factory=dict)
    plots: Sequence[Plot] = field(default=(), repr=False)
    finding_notes: Sequence[Note] = field(default=(), repr=False)
    warning_notes: Sequence[Note] = field(default=(), repr=False)
    doubt: Note | None = field(default=None, repr=False)
    findings: list[str] = field(default=_in_words("finding_notes"), init=False, compare=False)
    warnings: list[str] = field(default=_in_words("warning_notes"), init=False, compare=False)
    off_target: Distance | None = None
    shares: Mapping[str, Mapping[str, float]] | None = None
    tolerance: float | None = None
    tolerance_verdict: ToleranceVerdict | None = None
    by_view: Mapping[str, Distance] = field(default_factory=dict)
    dependent: bool = False
    least_pvalue: float = 0.0
    stop: Stop | None = None
    answers: Variety | None = None
    field: str | None = None
    change: Change | None = None
    ordered: bool = True

    @property
    def distance(self) -> float | None:
        return self.off_target.value if self.off_target else None

    @property
    def distance_low(self) -> float | None:
        return self.off_target.low if self.off_target else None

    @property
    def distance_high(self) -> float | None:
        return self.off_target.high if self.off_target else None

    @property
    def distance_fair(self) -> float | None:
        return self.off_target.fair if self.off_target else None

    @property
    def distance_over(self) -> str | None:
        return self.off_target.over if self.off_target else None

    @property
    def views(self) -> Mapping[str, Mapping[str, float]] | None:
        """By name, each view's `distance`, with its 95% interval from `low` to `high`."""
        return {name: found.as_keys("distance") for name, found in self.by_view.items()} or None

    @property
    def against(self) -> Mapping[str, Any] | None:
        """`change` as results.json has it; None unless the draws were compared with a sample."""
        change = self.change
        if change is None or change.distance is None:
            return None
        return {
            "source": change.source,
            "draws": change.draws,
            "pvalue": change.comparison.pvalue,
            **change.distance.as_keys("distance", "distance_"),
            "distance_over": change.distance.over,
            "moved": change.moved,
        }

    @property
    def variety(self) -> Mapping[str, float | None] | None:
        """`answers` as results.json has it, with None for a number that has no upper limit."""
        if self.answers is None:
            return None
        effective = self.answers.effective.as_keys("effective", "effective_")
        return {
            "distinct": self.answers.distinct,
            **self.answers.top_share.as_keys("top_share", "top_share_"),
            **{key: None if math.isinf(value) else value for key, value in effective.items()},
            "unseen": self.answers.unseen,
        }

    @property
    def payoff(self) -> Estimate | None:
        """In a game, what an opponent that learns the player's habits wins in a round."""
        found = self.exploitability
        return Estimate(found["estimate"], found["low"], found["high"]) if found else None

    @property
    def exploitability(self) -> Mapping[str, float] | None:
        """`payoff` as results.json has it: its `estimate`, from `low` to `high`."""
        return self.measures.get("exploitability")

    @property
    def _why_not_compared(self) -> str | None:
        if self.change and self.change.distance is None and self.change.comparison.why_unknown:
            return sentence(self.change.comparison.why_unknown)
        return None

    @property
    def gist(self) -> str:
        """One sentence: the strongest finding or, if there is no verdict, the reason for that."""
        faulty = any(note.kind in (Finding.FAULT, Finding.BEYOND) for note in self.finding_notes)
        if self._why_not_compared:
            return self._why_not_compared
        if self.doubt and self.verdict == "inconclusive" and not (faulty or self.change):
            return sentence(self.doubt)
        return next(iter(self.findings), "")

    def fails(self, cells: int = 1) -> bool:
        """Whether it is beyond its tolerance or, with none, biased even as one of many `cells`.

        Beside a sample, a change takes the place of a bias.
        """
        if self.tolerance is not None:
            return self.tolerance_verdict == "beyond"
        if self.change:
            return bool(self.against and self.against["pvalue"] * cells <= self.alpha)
        return self.verdict == "biased" and (self.pvalue or 0) * cells <= self.alpha

    def shortfall(self, cells: int = 1) -> str | None:
        """What keeps a cell that doesn't fail from passing; None if nothing does."""
        if self._why_not_compared:
            return self._why_not_compared
        if self.tolerance is not None:
            within = self.tolerance_verdict == "within"
            return None if within else "a cell is neither within nor beyond its tolerance"
        if self.change:
            why = self.change.comparison.why_unknown
            return sentence(why) if why else None
        if self.verdict == "inconclusive" or self.doubt:  # a bias may be excused as one of many
            return "a cell is inconclusive"
        if (self.tally.usable or 0) <= SAFE_USABLE:
            return "a cell lost so many replies that they could hide a bias"
        if self.least_pvalue * cells > self.alpha:
            return "at this size and alpha, even a source that never varies would have passed"
        return None

    def noting(self, *, findings: Iterable[Note] = (), warnings: Iterable[Note] = ()) -> Self:
        """The audit with more findings after its own, and more warnings before its own."""
        return replace(
            self,
            finding_notes=[*self.finding_notes, *findings],
            warning_notes=[*warnings, *self.warning_notes],
        )

    def beyond(self, why: Note) -> Self:
        """The audit as one that is beyond its tolerance, which rules out `no_bias_found`."""
        verdict: Verdict = "biased" if self.verdict == "biased" else "inconclusive"
        failed = replace(self, verdict=verdict, tolerance_verdict="beyond", stop=Stop.BEYOND)
        return failed.noting(findings=[why])

    def in_doubt(self, why: Note) -> Self:
        """The audit with the warning that says why it could not decide."""
        return replace(self, doubt=why, warning_notes=[*self.warning_notes, why])

    def withdrawn(self, why: Note) -> Self:
        """The audit without its verdicts, because the draws can't stand for the source."""
        return replace(
            self,
            verdict="inconclusive",
            tolerance_verdict=self.tolerance_verdict and "undecided",
            dependent=False,
            stop=Stop.BAD_SETUP,
            finding_notes=[],
            doubt=why,
        ).noting(warnings=[why])
