"""What we have learned of a model from calling it."""

import secrets
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import anyio
from inspect_ai.model import Model

from fairdraw.solvers.calling.caches import CacheWatch
from fairdraw.solvers.calling.providers import is_batched, known_to_reason, provider_of
from fairdraw.solvers.calling.uncollected import WaitingRequests

_GIVE_UP_AFTER = 3
_REST_SECONDS = 30
_CALLS_AT_ONCE = 100
CALLS_IN_A_BATCH = 10_000


@dataclass
class ModelState:
    """What we have learned of a model.

    Until one call has been answered, calls go one at a time. So a reasoning model gets too few
    tokens at most once, and a dead one is not called hundreds of times.

    Attributes:
        names_stops: It reports normal stops, so an unknown stop reason means a broken reply.
        most_choices: The largest `n` to ask for.
        slots: Limits concurrent calls. One awaiting a retry keeps its slot, to spare the server.
        accepted_choices: The largest `n` that it has not refused.
        misses: How many requests for several choices in a row gave one at most.
        sent: The fields of a raw request, by the hash of the settings that were asked for.
        unanswered: The requests that failed and have not been sent again.
        dropped: By question, the dropped replies of calls that then failed for good. The next reply
            to that question carries them, so that running the sample again doesn't hide them.
        refused: The settings that its server refuses.
        allowance: The most tokens that its server allows a request, if it has said.
        lost_batch: Why no more batches are sent: one ended early, or its results never came.
        batch_error: The latest error of a batched request.
        load_id: Tells this load's replies from those of another, between which a server may have
            been restarted.
    """

    reasons: bool
    names_stops: bool
    most_choices: int
    slots: anyio.Semaphore
    answered: bool = False
    accepted_choices: int = 1
    misses: int = 0
    sent: dict[str, dict[str, Any]] = field(default_factory=dict)
    unanswered: Counter[object] = field(default_factory=Counter)
    dropped: Counter[object] = field(default_factory=Counter)
    refused: frozenset[str] = frozenset()
    allowance: int | None = None
    lost_batch: str | None = None
    batch_error: BaseException | None = None
    batched: WaitingRequests = field(default_factory=WaitingRequests)
    cache: CacheWatch = field(default_factory=CacheWatch)
    load_id: str = field(default_factory=lambda: secrets.token_hex(4))
    failures: int = 0
    last_failure: tuple[float, str] = (0.0, "")
    first_call: anyio.Lock = field(default_factory=anyio.Lock)
    larger_pack: anyio.Lock = field(default_factory=anyio.Lock)

    @property
    def down(self) -> bool:
        resting = time.monotonic() - self.last_failure[0] < _REST_SECONDS
        dead = not self.answered and self.failures >= _GIVE_UP_AFTER and resting
        return dead or self.lost_batch is not None


_STATES = WeakKeyDictionary[Model, ModelState]()


def state_of(model: Model) -> ModelState:
    if model not in _STATES:
        config, provider = model.config, provider_of(model)
        at_once = CALLS_IN_A_BATCH if is_batched(model) else _CALLS_AT_ONCE
        _STATES[model] = ModelState(
            reasons=known_to_reason(model),
            names_stops=provider.names_stops,
            most_choices=provider.most_choices,
            slots=anyio.Semaphore(
                config.max_connections or max(at_once, model.api.max_connections())
            ),
        )
    return _STATES[model]
