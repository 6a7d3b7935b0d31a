"""Size a run for its sample, and say what is wrong with that before any call."""

from collections.abc import Sequence
from dataclasses import replace

from fairdraw.cells.auditing import cell_of_field
from fairdraw.cells.cell import Cell
from fairdraw.errors import InputError
from fairdraw.formats.eval_log import Spec
from fairdraw.sources.samples.samples import Samples
from fairdraw.stats.data.audit import GATE_TOLERANCE, Rules
from fairdraw.stats.data.notes import Compared, Note
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.power import Design
from fairdraw.stats.sizing import Goal, RunSize, size_run
from fairdraw.stats.two_sample.sample import Sample
from fairdraw.studies.plan import Job

_PACK = 10


def sized_for(
    samples: Samples, jobs: Sequence[Job], gated: bool = False
) -> tuple[list[Job], list[str]]:
    """The jobs at the sizes that their tolerances need, and warnings about the sample.

    If they are `gated`, those with no tolerance are sized for the gate's.
    """
    default = GATE_TOLERANCE if gated else None
    cells = max(1, sum(not spec.baseline for job in jobs for spec in job.specs))
    sized, notes = [], list[Note]()
    for job in jobs:
        tolerance = job.sample_tolerance or default
        sizes = [_size(samples, job, spec, cells, tolerance) for spec in job.specs]
        warnings = [warning for size in sizes for warning in size.warnings]
        draws = max(size.draws for size in sizes)
        if job.draws is None and draws:
            hopeless = [warning for warning in warnings if warning.kind is Compared.HOPELESS]
            if hopeless:
                raise InputError(f"{sentence(hopeless[0])}. To run anyway, give -T draws")
            packs = {"pack": _PACK} if job.specs[0].per_reply == 1 else {}
            job = replace(job, draws=draws, params={**packs, **job.params})
        sized.append(job)
        notes += warnings
    return sized, list(dict.fromkeys(map(sentence, notes)))


def _size(samples: Samples, job: Job, spec: Spec, cells: int, tolerance: float | None) -> RunSize:
    """The size for one prompt, which also warns of each field that has no sample."""
    whole = _cell_of(job, spec)
    found = {name: samples.for_cell(cell_of_field(whole, name), spec) for name in spec.space.parts}
    unmatched = [note for note in found.values() if isinstance(note, Note)]
    is_gated = not spec.baseline or len(job.specs) == 1
    if not (is_gated and tolerance):
        return RunSize(0, 0, unmatched)
    matched = {name: sample for name, sample in found.items() if isinstance(sample, Sample)}
    goal = Goal(Rules(spec.alpha, tolerance), cells, samples=matched)
    size = size_run(Design(spec.space, spec.per_reply, _PACK), goal)
    return replace(size, warnings=[*unmatched, *size.warnings])


def _cell_of(job: Job, spec: Spec) -> Cell:
    """The cell that a prompt's draws will make, as far as that is known before any call."""
    settings: dict[str, object] = {}
    if job.temperature is not None:
        settings["temperature"] = job.temperature
    if job.effort:
        settings["reasoning_effort"] = job.effort
    return Cell(
        spec.task,
        spec.space,
        spec.prompt,
        model=job.source.model,
        protocol=job.protocol.name,
        per_reply=spec.per_reply,
        settings=settings,
        params=spec.params,
    )
