"""Size a run for its sample, and say what is wrong with that before any call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairdraw.cells.auditing import cell_of_field
from fairdraw.cells.cell import Cell
from fairdraw.errors import InputError
from fairdraw.sources.samples.samples import Samples
from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.notes import Compared, Note
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.two_sample.against import draws_to_match
from fairdraw.stats.two_sample.sample import Sample
from fairdraw.studies.plan import Job

_PACK = 10


def sized_for(samples: Samples, jobs: Sequence[Job]) -> tuple[list[Job], list[str]]:
    """The jobs at the sizes that their tolerances need, and warnings about the sample."""
    cells = sum(not spec.baseline for job in jobs for spec in job.specs)
    sized, notes = [], list[Note]()
    for job in jobs:
        found = list(_sizes(samples, job, max(cells, 1)))
        notes += [note for _, note in found if note]
        if job.draws is None and (draws := max(size for size, _ in found)):
            if hopeless := [n for _, n in found if n and n.kind is Compared.HOPELESS]:
                raise InputError(f"{sentence(hopeless[0])}. To run anyway, give -T draws")
            packs = {"pack": _PACK} if job.specs[0].per_reply == 1 else {}
            job = replace(job, draws=draws, params={**packs, **job.params})
        sized.append(job)
    return sized, list(dict.fromkeys(map(sentence, notes)))


def _sizes(samples: Samples, job: Job, cells: int) -> Iterator[tuple[int, Note | None]]:
    """For each prompt and field, the draws that it needs, and any warning."""
    for spec in job.specs:
        settings: dict[str, object] = (
            {} if job.temperature is None else {"temperature": job.temperature}
        )
        settings |= {"reasoning_effort": job.effort} if job.effort else {}
        whole = Cell(
            spec.task,
            spec.space,
            spec.prompt,
            model=job.source.model,
            protocol=job.protocol.name,
            per_reply=spec.per_reply,
            settings=settings,
            params=spec.params,
        )
        parts, gated = len(spec.space.parts), not spec.baseline or len(job.specs) == 1
        for name in spec.space.parts:
            cell = cell_of_field(whole, name)
            sample = samples.for_cell(cell, spec)
            if not isinstance(sample, Sample):
                yield 0, sample
            elif gated and (limit := job.sample_tolerance):
                rules = Rules(spec.alpha / parts, limit, cells=cells * parts, pack=_PACK)
                yield draws_to_match(cell.space, sample, rules, spec.per_reply)
            else:
                yield 0, None
