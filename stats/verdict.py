"""From many tests to one p-value, and from that to the verdict and its findings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairdraw.stats.data.audit import LEAST_USABLE, SAFE_USABLE, Audit, Rules, Stop
from fairdraw.stats.data.evidence import Evidence, Measure, Plot, Test
from fairdraw.stats.data.notes import Caution, Finding, Note
from fairdraw.stats.data.tally import Tally
from fairdraw.stats.learners.compression import LEAST_BITS, LEAST_DRAWS
from fairdraw.stats.numerics import tails
from fairdraw.stats.power import SHARES_PART, anytime_cost, detectable_share, least_pvalue
from fairdraw.stats.spaces import Space

_SHARES = "frequency"


def corrections(tests: Sequence[Test]) -> dict[str, float]:
    """Bonferroni factors. A family's tests split its part of alpha.

    The tests of shares get half, and the other families equal parts of the rest.
    """
    families = {test.name: test.family or test.name for test in tests if test.in_verdict}
    sizes = Counter(families.values())
    others, rest = len(sizes.keys() - {_SHARES}), 1 - SHARES_PART * (_SHARES in sizes)
    parts = {family: SHARES_PART if family == _SHARES else rest / others for family in sizes}
    return {name: sizes[family] / parts[family] for name, family in families.items()}


def corrected(tests: Sequence[Test]) -> dict[str, float]:
    """The corrected p-value of each test that feeds the verdict. The least is the overall one."""
    factors = corrections(tests)
    return {
        test.name: min(1.0, max(test.pvalue, test.guarded or 0.0) * factors[test.name])
        for test in tests
        if test.in_verdict and test.pvalue is not None
    }


def rejecting(tests: Sequence[Test], alpha: float) -> list[Test]:
    pvalues = corrected(tests)
    return [test for test in tests if pvalues.get(test.name, 1.0) <= alpha]


def with_verdict(
    audit: Audit, space: Space, evidence: Sequence[Evidence], early_stop: bool
) -> Audit:
    """The audit with its evidence and verdict. Under `early_stop` the last test decides alone."""
    tally, alpha = audit.tally, audit.alpha
    # An audit holds only data, so its tests lose the functions that make their views.
    tests = [
        item.sized_by(None) if item.views else item for item in evidence if isinstance(item, Test)
    ]
    measures = [item for item in evidence if isinstance(item, Measure)]
    pvalue = min(corrected(tests[-1:] if early_stop else tests).values(), default=None)
    dependent = any(test.dependence for test in rejecting(tests, alpha))
    audit = replace(
        audit,
        pvalue=pvalue,
        measures={measure.name: measure.value for measure in measures},
        plots=[item for item in evidence if isinstance(item, Plot)],
    )

    findings, warnings = list[Note](), list(audit.warning_notes)
    if pvalue is not None and pvalue <= alpha:
        stop = Stop.BIASED if audit.tolerance is None else audit.stop
        audit = replace(audit, verdict="biased", stop=stop, doubt=_doubt(space, audit))
        findings = faults(tests, alpha) or [Finding.FAULT(test=tests[-1])]
        if tally.lost and losses_could_explain(tests, alpha, tally.lost, tally.draws):
            warnings.append(Caution.LOSSES_COULD_EXPLAIN())
    elif dependent and audit.tolerance:  # it stopped early, on shares; the tolerance looks further
        findings = faults(tests, alpha)
    elif doubt := _doubt(space, audit):
        audit = replace(audit, doubt=doubt)
        warnings.append(doubt)
    else:
        audit, dependent = replace(audit, verdict="no_bias_found"), False
        findings = [_unseen(tests, alpha, early_stop)]
        if (tally.usable or 0) <= SAFE_USABLE:
            warnings.append(Caution.LOSSES_COULD_HIDE())
    if early_stop:
        why = "not valid under early stopping"
        tests[:-1] = [replace(test, reason=test.reason or why) for test in tests[:-1]]
    return replace(
        audit,
        tests={test.name: test for test in tests},
        finding_notes=findings + [measure.finding for measure in measures if measure.finding],
        warning_notes=warnings + [measure.warning for measure in measures if measure.warning],
        dependent=dependent,
        least_pvalue=least_pvalue(space, tally.draws, early_stop),
    )


def too_many_lost(tally: Tally, rules: Rules) -> Stop | None:
    """With a tolerance, drawing on is in vain once most replies are plainly unusable."""
    mostly = tally.replies >= LEAST_DRAWS and (tally.usable or 0) < LEAST_USABLE
    return Stop.TOO_MANY_LOST if rules.tolerance and mostly else None


def faults(tests: Sequence[Test], alpha: float) -> list[Note]:
    """One finding for each family that rejects: an outcome's share, then the strongest first.

    A family speaks through the first of its tests to reject, so spaces list the specific first.
    """
    pvalues, failed = corrected(tests), rejecting(tests, alpha)
    speakers: dict[str, Test] = {}
    for test in [test for test in failed if not test.catch_all] or failed:
        speakers.setdefault(test.family or test.name, test)
    order = sorted(
        speakers.values(), key=lambda t: (not (t.share and t.family == _SHARES), pvalues[t.name])
    )
    return [Finding.FAULT(test=test) for test in order]


def _doubt(space: Space, audit: Audit) -> Note | None:
    """Why finding no bias would say too little, if it would."""
    if (audit.tally.usable or 0) < LEAST_USABLE:
        return Caution.MOSTLY_UNUSABLE()
    if audit.tally.draws < (least := max(LEAST_DRAWS, space.least_draws)):
        return Caution.TOO_FEW_DRAWS(least=least)
    promised = audit.tally.draws * audit.measures.get("promised_bits", LEAST_BITS)
    if promised < LEAST_BITS and not space.certain:
        return Caution.TOO_FEW_BITS(bits=int(promised), least=LEAST_BITS)
    return Caution.NO_TEST_RAN() if audit.pvalue is None else None


def _unseen(tests: Sequence[Test], alpha: float, early_stop: bool) -> Note:
    """No bias, with the true shares that the first test of a share would miss one time in ten."""
    name, share = next(((t.name, t.share) for t in tests if t.share), ("", None))
    if share is None:
        return Finding.NO_BIAS()
    n, fair = share.trials, share.expected
    factor = anytime_cost(n) if early_stop else corrections(tests)[name]
    tail = alpha / factor / share.comparisons / 2
    below, high = detectable_share(np.array([1 - fair, fair]), n, tail).tolist()
    precision = min(0.01, (high - 1 + below) / 10)
    return Finding.NO_BIAS_BETWEEN(
        event=share.event, low=1 - below, high=high, fair=fair, precision=precision
    )


def losses_could_explain(tests: Sequence[Test], alpha: float, lost: int, draws: int) -> bool:
    """Whether the lost draws, had they all gone the other way, could undo every rejection.

    Tests of a count are redone with the losses added. Others can't be, so alone they are doubted
    once a tenth of the draws is lost.
    """
    factors = corrections(tests)
    shares = [(test.share, factors[test.name]) for test in rejecting(tests, alpha) if test.share]
    if not shares:
        return lost >= (lost + draws) / 10
    for share, factor in shares:
        added = lost * max(1, round(share.trials / draws))
        trials = share.trials + added
        hits = np.clip(round(trials * share.expected), share.hits, share.hits + added)
        pvalue = tails.two_sided(hits, trials, share.expected, share.expected)
        if pvalue * share.comparisons * factor <= alpha:
            return False
    return True
