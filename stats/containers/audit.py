"""Everything that we conclude about one cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias

from fairdraw.stats.containers.evidence import Plot, Test
from fairdraw.stats.containers.tally import Tally

LEAST_FUTILE = 30  # replies with no draw among them, after which early stopping gives up

Verdict: TypeAlias = Literal["biased", "no_bias_found", "inconclusive"]
ToleranceVerdict: TypeAlias = Literal["within", "beyond", "undecided"]


@dataclass(frozen=True)
class Audit:
    """What we conclude about one cell. What doesn't apply, or can't be known, is None.

    Attributes:
        verdict: Whether a bias, of any size, was found.
        pvalue: The overall p-value, corrected for every test that feeds the verdict.
        randomness: The share of the promised bits delivered; an upper estimate.
        counts: How often each outcome came up, for options and integers.
        measures: Descriptions that decide nothing, such as the entropy.
        distance: The share of the draws that would have to change to meet the target.
        distance_low: With `distance_high`, its 95% interval.
        distance_fair: The distance that a fair source shows on average, at this size.
        distance_over: What it is taken over: the outcomes, or a summary of them.
        shares: For options, each one's `share`, its interval `low` to `high`, and its `target`.
        tolerance_verdict: Whether the distance is shown to be within or beyond `tolerance`.
        dependent: The draws depend on their order or context, which a distance doesn't show.
        least_pvalue: About what a source that always gave the likeliest outcome would get.
        futile: More draws would decide nothing, as when too many replies are lost.
        variety: With no target: the `distinct` answers, the commonest one's `top_share`, the
            `effective` number of equally likely ones that would repeat as often, and the `unseen`
            share of further draws that would be new. The middle two have 95% intervals, in keys
            that end in `_low` and `_high`. A number of answers with no upper limit is None.
        field: For records, the field that was audited.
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
    findings: Sequence[str] = ()
    warnings: Sequence[str] = ()
    distance: float | None = None
    distance_low: float | None = None
    distance_high: float | None = None
    distance_fair: float | None = None
    distance_over: str | None = None
    shares: Mapping[str, Mapping[str, float]] | None = None
    tolerance: float | None = None
    tolerance_verdict: ToleranceVerdict | None = None
    dependent: bool = False
    least_pvalue: float = 0.0
    futile: bool = False
    variety: Mapping[str, float | None] | None = None
    field: str | None = None

    @property
    def decided(self) -> bool:
        """Whether more draws could not change the answer."""
        if self.tolerance is None:
            return self.verdict == "biased" or self.futile
        nothing = not self.tally.draws and self.tally.replies >= LEAST_FUTILE
        return self.tolerance_verdict != "undecided" or self.futile or nothing

    def doubted(self, why: str) -> Self:
        """The audit with its verdicts withdrawn, because the draws can't stand for the source."""
        return replace(
            self,
            verdict="inconclusive",
            tolerance_verdict=self.tolerance_verdict and "undecided",
            dependent=False,
            futile=True,
            findings=[],
            warnings=[why, *self.warnings],
        )
