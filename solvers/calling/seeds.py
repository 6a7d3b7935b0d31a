"""Make an engine use one call's own seed."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from inspect_ai.model import Model
from inspect_ai.util import concurrency

from fairdraw.solvers.calling.providers import is_hf, provider_of
from fairdraw.solvers.calling.state import state_of


def needs_own_seeds(model: Model) -> bool:
    """Whether each request gets a random seed if the run has none, since replies would repeat."""
    return provider_of(model).replays_unseeded or state_of(model).cache.found


@asynccontextmanager
async def seeding(model: Model, seed: int | None) -> AsyncIterator[dict[str, Any]]:
    """Surrounds one call, and gives the settings that seed it.

    The hf provider seeds torch once, at load, so a resumed run would replay the draws that it
    already has. Torch has one generator, so seeded calls take turns and are not batched.
    """
    if seed is None and needs_own_seeds(model):
        seed = secrets.randbits(31)
    if seed is None or not is_hf(model):
        yield {"seed": seed}
        return
    async with concurrency("seeded hf calls", 1):
        import_module("torch").manual_seed(seed)
        yield {"seed": seed, "max_connections": 1}
