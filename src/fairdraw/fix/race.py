"""Audit a prompt as it is, and then try the remedies until one is proved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fairdraw.cells.results import Result
from fairdraw.stats.data.audit import LEAST_USABLE, Stop


@dataclass(frozen=True)
class Trial:
    """One protocol, drawn until its goal was decided or its cap was reached.

    It has a result for each field of a record, and for each version of the model that answered.

    Attributes:
        again: Its draws are fresh ones, to confirm an earlier trial.
    """

    protocol: str
    results: Sequence[Result]
    complete: bool = True
    again: bool = False

    @property
    def goals(self) -> Sequence[Result]:
        """The results that it must pass in: a record's fields that have a target, or else all."""
        return [result for result in self.results if result.audit.tolerance] or self.results

    @property
    def passed(self) -> bool:
        """Every goal is met, and no other field is mostly lost."""
        kept = all((result.audit.tally.usable or 0) >= LEAST_USABLE for result in self.results)
        return self.complete and bool(self.results) and kept and all(map(meets_goal, self.goals))

    @property
    def cost(self) -> tuple[float, float]:
        """Calls and tokens for each draw, if each request is made alone, as it is in production."""
        field = self.goals[0].audit.field if self.results else None  # a record counts once
        own = [result for result in self.results if result.audit.field == field]
        readings = [reading for result in own for reading in result.readings]
        draws = max(1, sum(result.audit.tally.draws for result in own))
        return sum(r.calls for r in readings) / draws, sum(r.tokens_used for r in readings) / draws


def meets_goal(result: Result) -> bool:
    """Whether it is within its tolerance or, for free answers, shown to be as varied as asked."""
    audit, space = result.audit, result.cell.space
    if not space.least_variety:
        return audit.tolerance_verdict == "within"
    if audit.stop is Stop.BAD_SETUP or audit.tally.kept < LEAST_USABLE:
        return False
    return audit.closeness.unvaried is None


@dataclass(frozen=True)
class Race:
    """Every trial in order, of which the first is the prompt as it is; and the one that won."""

    trials: Sequence[Trial]
    winner: Trial | None = None


def race(
    run: Callable[[Sequence[str]], list[Trial]],
    protocols: Sequence[str],
    together: bool = False,
    confirm: Callable[[Trial], Trial | None] = lambda trial: None,
) -> Race:
    """Find a protocol that meets the goal. The remedies share alpha, so one pass proves one.

    Args:
        run: Draws under some protocols at once.
        protocols: The prompt's own, and then the remedies in the order to try them.
        together: Try them all, and take the cheapest that passes.
        confirm: Gives a second trial for one that didn't have its share of alpha; else None.
    """
    first, *remedies = protocols
    trials = run([first])
    if trials[0].passed or not trials[0].complete:
        return Race(trials, trials[0] if trials[0].passed else None)
    for group in [remedies] if together else [[remedy] for remedy in remedies]:
        trials += (new := run(group))
        passed = (trial for trial in new if trial.passed)
        for trial in sorted(passed, key=lambda trial: (round(trial.cost[0], 1), trial.cost[1])):
            trials += filter(None, [second := confirm(trial)])
            if not second or second.passed:
                return Race(trials, second or trial)
        if not all(trial.complete for trial in trials):
            break
    return Race(trials)
