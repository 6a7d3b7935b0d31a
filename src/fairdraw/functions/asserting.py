"""An assertion, for tests, that a function's draws are fair."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from fairdraw.errors import InputError, as_input_error
from fairdraw.functions.calls import Caller
from fairdraw.functions.returned import plain, reply_text
from fairdraw.params.contexts import Contexts
from fairdraw.params.values import error_rate, tolerance_of, whole
from fairdraw.scorers.readers import read
from fairdraw.stats.auditing import LEAST_USABLE, audit
from fairdraw.stats.containers.audit import Audit
from fairdraw.stats.containers.reading import Draw, Item, Reading
from fairdraw.stats.findings import percent
from fairdraw.stats.score import LEAST_DRAWS
from fairdraw.stats.sequential import SequentialTest
from fairdraw.stats.sizes import EARLY_STOP_ROOM, draws_to_show
from fairdraw.stats.spaces import Options, TargetedSpace

_SEED = 0
_CALLS_PER_LOOK = 1 / 20  # of those made so far


def assert_fair(
    source: Callable[..., Any],
    space: TargetedSpace | Mapping[Any, float],
    *,
    tolerance: float | str = 0.05,
    alpha: float = 0.01,
    contexts: Mapping[str, Sequence[Any] | str] | Sequence[Mapping[str, Any]] | None = None,
    field: str | None = None,
    max_calls: int | None = None,
    concurrency: int = 1,
) -> Audit:
    """Call `source` until its draws are shown to be within `tolerance` of `space`, or fail.

    Args:
        source: A plain or async function that returns one draw, a reply's text or a dict. If there
            are `contexts`, it takes one, as a dict.
        space: What it should draw from, or a dict of each option's weight.
        tolerance: The share of the draws that may differ from the target.
        alpha: The most that a pass, or a failure as `beyond`, may be wrong.
        contexts: What the draws must not depend on: for each name, a list of values or "uuid";
            or a list of whole contexts.
        field: The path to the draw in a dict, or in a reply's JSON.
        max_calls: By default, four times what a fair source needs.
        concurrency: How many calls may be under way at once.

    Raises:
        AssertionError: With the findings, if the draws are beyond the tolerance or depend on their
            order or context; or if that is still undecided after `max_calls`.
        ValueError: For a bad argument, before any call.

    Example:
        >>> assert_fair(lambda: random.choice(["heads", "tails"]), {"heads": 1, "tails": 1})
    """
    __tracebackhide__ = True  # pytest then shows the user's own line
    if not callable(source):
        raise InputError("source must be a function to call; for draws, use fairdraw.stats.audit")
    if (limit := tolerance_of(tolerance)) is None:
        raise InputError("assert_fair needs a tolerance: finding no bias would not show fairness")
    target, alpha = _space(space), error_rate("alpha", alpha)
    given = None if contexts is None else Contexts.of(contexts, "contexts")
    least = given.calls_to_try(target) if given else 0
    usual = max(EARLY_STOP_ROOM * draws_to_show(target, limit, alpha), least)
    cap = usual if max_calls is None else whole("max_calls", max_calls, least=1)
    concurrency = whole("concurrency", concurrency, least=1)

    test = SequentialTest(target, alpha, limit, least)
    with ExitStack() as stack:
        run = _Run(source, given, field, Caller(concurrency, stack), concurrency, test)
        result = run.until_decided(cap)
    if result.tolerance_verdict != "within" or cap < least:
        raise AssertionError(_failure(result, cap, least))
    return result


@dataclass(frozen=True)
class _Run:
    source: Callable[..., Any]
    contexts: Contexts | None
    field: str | None
    caller: Caller
    concurrency: int
    test: SequentialTest

    def until_decided(self, cap: int) -> Audit:
        """Audit once it is decided, or after `cap` calls, or when most are plainly unusable."""
        test, usable = self.test, 0
        while (made := len(test.readings)) < cap and not test.decided:
            if made >= LEAST_DRAWS and usable < LEAST_USABLE * made:
                break
            rounds = math.ceil(max(1, made * _CALLS_PER_LOOK) / self.concurrency)
            readings = self._readings(range(made, min(cap, made + rounds * self.concurrency)))
            usable += sum(len(reading.draws) for reading in readings)
            test.add(readings)
        return audit(
            test.space, test.readings, alpha=test.alpha, tolerance=test.tolerance, early_stop=True
        )

    def _readings(self, indices: range) -> list[Reading]:
        source, contexts = self.source, self.contexts
        calls = [
            partial(source, contexts.values_at(i, _SEED)) if contexts else source for i in indices
        ]
        return [
            Reading(self._items(value), 1, context=contexts.at(i, _SEED) if contexts else None)
            for i, value in zip(indices, self.caller.make(calls), strict=True)
        ]

    def _items(self, returned: Any) -> tuple[Item, ...]:
        space, value = self.test.space, plain(returned)
        draw = tuple(value) if isinstance(value, list) else value
        if not self.field and space.contains(draw):
            return (cast(Draw, draw),)
        # A dict of weights names an enum's member as `str` does.
        if isinstance(space, Options) and not self.field and space.contains(str(returned)):
            return (str(returned),)
        return read(space, reply_text(value), field=self.field)


def _space(space: object) -> TargetedSpace:
    if isinstance(space, Mapping):
        with as_input_error("space"):
            return Options(cast(Sequence[str], space))
    if not isinstance(space, TargetedSpace):
        raise InputError(
            f"space must be a dict of weights, or a space with a target such as Integers(1, 6); "
            f"not {space!r}"
        )
    return space


def _failure(result: Audit, cap: int, least: int) -> str:
    calls, advice = result.tally.replies, []
    if result.tolerance_verdict == "beyond":
        headline = f"Not fair, after {calls:,} calls"
    elif calls < cap:
        headline = f"Still undecided after {calls:,} calls, and more would not help"
    else:
        headline = f"Still undecided after {calls:,} calls, the cap"
        untried = f"Raise max_calls: trying the contexts takes {least:,} calls"
        advice = [untried if calls < least else "Raise max_calls, or the tolerance"]
    lines = [headline, *result.findings]
    if result.distance is not None:
        low, high = percent(result.distance_low or 0), percent(result.distance_high or 0)
        lines.append(f"The distance is {percent(result.distance)} (95% interval {low} to {high})")
    examples = [
        f"Unusable ({reason.replace('_', ' ')}): {texts[0]!r}"
        for reason, texts in result.tally.examples.items()
        if texts
    ]
    return "\n- ".join([*lines, *result.warnings, *examples, *advice])
