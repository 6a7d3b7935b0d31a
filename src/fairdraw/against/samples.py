"""The sample that `--against` names, and a report's cells held against it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from fairdraw.against.loading import Saved, reply_cells, stored_cells
from fairdraw.against.matching import matches, readings_of
from fairdraw.errors import as_input_error
from fairdraw.params.spaces import shown_params
from fairdraw.report.cell_names import dotted
from fairdraw.report.contents import Report
from fairdraw.saved.rows import Query
from fairdraw.schema import Spec, digest
from fairdraw.scorers.epochs import Cell
from fairdraw.scorers.judging import cell_of_field
from fairdraw.scorers.results import Result
from fairdraw.stats.data.notes import Compared, Note
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.spaces import Space
from fairdraw.stats.two_sample.against import Sample, compared


@dataclass
class Samples:
    """What is saved at `path`. If that is a file of replies, it is read as `like` says."""

    path: str
    like: Query | None = None
    _read: dict[str, list[Saved]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._stored  # noqa: B018 - a bad path fails before anything else is done

    @cached_property
    def _stored(self) -> list[Saved] | None:
        with as_input_error("the sample"):
            return stored_cells(self.path)

    def _cells(self, spec: Spec) -> list[Saved]:
        if self._stored is not None:
            return self._stored
        if (key := digest([spec.target, spec.field])) not in self._read:
            with as_input_error("the sample"):
                self._read[key] = reply_cells(self.path, spec, self.like)
        return self._read[key]

    def for_cell(self, cell: Cell, spec: Spec, ours: Sequence[Reading] = ()) -> Sample | Note:
        """The sample for one cell, or one field of it; or else why there is none."""
        found = matches(cell, self._cells(spec))
        words = {"cell": dotted(cell.task, cell.prompt, cell.field), "source": self.path}
        if len(found) != 1:
            return (Compared.SEVERAL if found else Compared.NO_MATCH)(count=len(found), **words)
        if found[0]["draws"] is None:
            return Compared.NO_DRAWS(**words)
        return Sample(self.path, readings_of(found[0], cell.space, ours), bool(cell.field))

    def for_space(self, space: Space, name: str | None, ours: Sequence[Reading]) -> Sample | Note:
        """The same for draws that no task asked for. `name` is that of a record's field."""
        spec = Spec.for_space(space, params=shown_params("", space))
        return self.for_cell(cell_of_field(Cell("", space, params=spec.params), name), spec, ours)

    def compared(self, report: Report) -> Report:
        """The report with each cell held against its sample."""
        return replace(report, results=list(map(self._compared, report.results)), against=self.path)

    def _compared(self, result: Result) -> Result:
        if not (result.sampled and result.spec):
            return result
        sample = self.for_cell(result.cell, result.spec, result.readings)
        space, limit = result.cell.space, result.spec.sample_tolerance
        audit = compared(result.audit, space, result.readings, sample, limit)
        stopped = [Compared.STOPPED_EARLY()] if result.stopped else []
        return replace(result, audit=audit).noting(warnings=stopped)
