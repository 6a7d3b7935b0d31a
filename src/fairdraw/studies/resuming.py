"""Decide which of a log folder's draws answer a job, and say why when none do.

Draws are reused only for the question that they were drawn for. Any other job starts a new cell,
whether the user changed the question or a default of ours did.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from fairdraw.cells.epochs import Epoch
from fairdraw.solvers.calling.settings import defaults_not_sent
from fairdraw.solvers.chatting.opening import fingerprint
from fairdraw.studies.plan import Job

# The parts of a spec that a notice names, with their values then and now.
_NAMED_PARAMETERS = ("per_reply", "pack", "tolerance", "alpha", "early_stop", "reader")


def as_resumed(job: Job, started: Mapping[str, Sequence[Epoch]]) -> Job:
    """The job to run in a folder, given the epochs of each job that was `started` there.

    If the folder began the job without our adjustments, or without the proof by obedience, it goes
    on without them, since draws must be audited by the rules under which they were stopped.
    """
    for form in forms_of(job):
        if form.key in started and not _new_defaults(form, started[form.key]):
            return form
    return replace(job, new_defaults=_new_defaults(job, started.get(job.key, ())))


def forms_of(job: Job) -> Iterator[Job]:
    """The job, and then the other forms in which a folder may have begun it."""
    yield from (job, job.unadjusted)
    if job.specs[0].proof != "draws" and "obedience" not in job.params:
        by_draws = replace(job, params={**job.params, "obedience": False})
        yield from (by_draws, by_draws.unadjusted)


def _new_defaults(job: Job, epochs: Sequence[Epoch]) -> tuple[str, ...]:
    """The settings that we now send unasked for this job, but that these epochs were drawn without.

    A job's key holds only what the user chose, so it doesn't show that a default has changed.
    """
    source, lacking = job.source, set[str]()
    for spec in job.specs:
        setups = [epoch.setup for epoch in epochs if epoch.spec.prompt == spec.prompt]
        lacking |= defaults_not_sent(source.model, source.args, job.protocol.name, spec, setups)
    return tuple(sorted(lacking))


def new_cell_notice(new_jobs: Sequence[Job], unused: Sequence[Epoch], log_dir: str) -> str | None:
    """Say that jobs start new cells although the folder has draws of their prompts, and why.

    Args:
        new_jobs: The jobs that have no log in the folder.
        unused: An epoch of each prompt of the folder's jobs that this run doesn't take up.
    """
    reasons = []
    for job in new_jobs:
        closest = []  # for each prompt that has draws, since only one of them may have changed
        for spec in job.specs:
            own = [epoch for epoch in unused if epoch.spec.prompt == spec.prompt]
            near_misses = list(_differences_from_each(job, own))
            if near_misses:
                closest.append(min(near_misses, key=len))
        if closest:
            reasons.append((job, max(closest, key=len)))
    if not reasons:
        return None
    job, differences = reasons[0]
    notice = (
        f"{job.name} starts a new cell, since the draws in {log_dir} were made with "
        f"{', '.join(differences) or 'other settings'}"
    )
    if len(reasons) > 1:
        notice += f". The same goes for {len(reasons) - 1:,} more of the jobs"
    return notice


def _differences_from_each(job: Job, epochs: Sequence[Epoch]) -> Iterator[list[str]]:
    """For each epoch of one of the job's prompts and its protocol, how it was asked otherwise."""
    requests = {(request.spec.task, request.spec.prompt): request for request in job.requests}
    for epoch in epochs:
        request = requests.get((epoch.spec.task, epoch.spec.prompt))
        if request is None or epoch.setup.protocol != job.protocol.name:
            continue
        values = [("model", epoch.model, job.source.model)]
        for name in _NAMED_PARAMETERS:
            values.append((name, getattr(epoch.spec, name), getattr(request.spec, name)))
        differences = [f"{name}={then} (now {now})" for name, then, now in values if then != now]
        if epoch.setup.messages != fingerprint(request):
            differences.append("other wording")
        if job.new_defaults:
            differences.append(f"an earlier default for {', '.join(job.new_defaults)}")
        yield differences
