"""Divide the chats that a job still needs among epochs, so that no more are made than asked for."""

from collections.abc import Sequence

from fairdraw.cells.epochs import Epoch
from fairdraw.studies.plan import Job


def packs_to_draw(job: Job, done: Sequence[Epoch]) -> dict[str, dict[int, int]]:
    """By prompt, how many chats each epoch that is still to run should hold.

    An epoch that is done keeps its size, so a top-up, or a chat that failed beside others, takes
    a new one. Inspect runs every prompt for the same epochs, so each holds at least one chat.
    """
    spec = job.specs[0]
    missing = {each.prompt: job.chats for each in job.specs}
    for epoch in done:
        lost = 0 if spec.early_stop else epoch.failed
        missing[epoch.spec.prompt] -= epoch.chats - lost

    taken = {(epoch.spec.prompt, epoch.number) for epoch in done}
    packs: dict[str, dict[int, int]] = {prompt: {} for prompt in missing}
    number, last = 0, max((epoch.number for epoch in done), default=0)
    while number < last or max(missing.values()) > 0:
        number += 1
        for prompt in (prompt for prompt in packs if (prompt, number) not in taken):
            packs[prompt][number] = max(1, min(spec.pack, missing[prompt]))
            missing[prompt] -= packs[prompt][number]
    return packs


def epochs_needed(job: Job, done: Sequence[Epoch]) -> int:
    """The epochs to ask Inspect for. With fewer than its log holds, it would drop the rest."""
    numbers = [number for packs in packs_to_draw(job, done).values() for number in packs]
    return max([*numbers, *(epoch.number for epoch in done)])
