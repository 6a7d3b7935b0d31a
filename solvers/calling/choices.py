"""Get many replies to one request in few calls, by asking for `n` choices."""

import re
from collections.abc import AsyncIterator, Sequence

from inspect_ai.model import Model

from fairdraw.solvers.calling.calls import call
from fairdraw.solvers.calling.completions import Completion
from fairdraw.solvers.calling.errors import CallError
from fairdraw.solvers.calling.providers import is_batched
from fairdraw.solvers.calling.request import Request
from fairdraw.solvers.calling.state import state_of

_MISSES = 2
_BAD_REQUEST = (400, 413, 422, 500)  # some local servers answer 500 to an `n` they can't serve
_NAMES_N = re.compile(r"\bn\b|choices|candidate|best_of", re.IGNORECASE)


async def shared_replies(
    model: Model, request: Request, seeds: Sequence[int | None]
) -> AsyncIterator[Completion]:
    """Yield up to one reply for each seed, from requests that ask for `n` choices at once.

    It stops early, with no CallError, if that doesn't work. The caller makes single calls for the
    rest, which show any failure that is not about `n`. Each pack tries `n` afresh, since that costs
    nothing where it is ignored, and one bad response shouldn't end packing for the whole run.
    """
    state, done = state_of(model), 0
    while min(len(seeds) - done, state.most_choices) > 1:
        try:
            completions = await _most_choices(model, request, seeds[done], len(seeds) - done)
        except CallError:
            completions = []
        done += len(completions)
        state.misses = 0 if len(completions) > 1 else state.misses + 1
        for completion in completions:
            yield completion
        if state.misses >= _MISSES:
            return


async def _most_choices(
    model: Model, request: Request, seed: int | None, wanted: int
) -> list[Completion]:
    """Request as many choices as allowed. A new, larger `n` is tried by one pack at a time."""
    state = state_of(model)
    if is_batched(model):
        async with state.larger_pack:
            if not state.answered:  # the first call is outside the batch, so it is kept small
                return await call(model, request, seed)
        # Were `n` tried by one pack, the others would wait hours for it, and go in a second batch.
        return await _shrinking(model, request, seed, min(wanted, state.most_choices))
    if min(wanted, state.most_choices) > state.accepted_choices:
        async with state.larger_pack:
            if (size := min(wanted, state.most_choices)) > state.accepted_choices:
                return await _shrinking(model, request, seed, size)
    return await call(model, request, seed, min(wanted, state.most_choices))


async def _shrinking(
    model: Model, request: Request, seed: int | None, wanted: int
) -> list[Completion]:
    """Shrink `n` until it is accepted: to the limit that an error names, or else by half.

    The first error that names no limit may be a fluke, so the same `n` is tried once more.
    """
    state, size, failed_before = state_of(model), wanted, False
    while True:
        try:
            completions = await call(model, request, seed, size)
        except CallError as error:
            if size <= state.accepted_choices or error.status not in _BAD_REQUEST:
                raise
            smaller = _named_limit(error, size) or (size // 2 if failed_before else size)
            size, failed_before = max(smaller, state.accepted_choices), True
        else:
            state.accepted_choices = max(size, state.accepted_choices)
            if size < wanted:
                state.most_choices = min(size, state.most_choices)
            return completions


def _named_limit(error: CallError, size: int) -> int | None:
    """The largest number below `size` in an error that speaks of `n`."""
    if not _NAMES_N.search(str(error)):
        return None
    numbers = map(int, re.findall(r"\b\d{1,9}\b", str(error)))
    return max((n for n in numbers if n < size and n != error.status), default=None)
