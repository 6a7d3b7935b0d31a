"""Count every request, and refuse those past the cap."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript

from fairdraw.formats.eval_log import CAP_REACHED
from fairdraw.solvers.calling.errors import CapError

_POLL_SECONDS = 0.02


@dataclass
class CallCounter:
    """Counts a run's requests in `calls`, of which `retries` repeated a failed one.

    `refused` becomes true once a request is turned down for going over `cap`.
    """

    cap: int | None
    calls: int = 0
    retries: int = 0
    refused: bool = False
    _reserved: int = 0
    _client_retries: dict[str | None, int] = field(default_factory=dict)  # by event

    @asynccontextmanager
    async def request(self, *, retry: bool, client_retries: int) -> AsyncIterator[None]:
        """Surrounds one request, which the provider's client may repeat `client_retries` times.

        We learn of those retries only afterwards, so room is reserved for them under the cap. The
        last calls go without that room, one at a time, as long as no client has had to retry.
        """
        while self._reserved and not self._fits(1 + client_retries):
            await anyio.sleep(_POLL_SECONDS)
        if not self._fits(1 + client_retries if self._client_retries else 1):
            self.refused = True
            raise CapError(f"the cap of {self.cap:,} {CAP_REACHED}")
        self.calls += 1
        self.retries += retry
        self._reserved += client_retries
        start = len(transcript().events)
        try:
            yield
        finally:
            self._reserved -= client_retries
            for event in transcript().events[start:]:
                if isinstance(event, ModelEvent) and event.retries:
                    new = event.retries - self._client_retries.get(event.uuid, 0)
                    self._client_retries[event.uuid] = event.retries
                    self.calls += new
                    self.retries += new

    def _fits(self, calls: int) -> bool:
        return self.cap is None or self.calls + self._reserved + calls <= self.cap


current_counter = ContextVar[CallCounter | None]("current_counter", default=None)
