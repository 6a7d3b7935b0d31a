"""Pick the cells of a paper's table, and say which are missing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.report.cell_names import cell_names, dotted

# The table's label for each way of asking, by (prompt id, protocol).
Ways = Mapping[tuple[str, str], str]

CONTROL = "control (simulated)"
FAIR = "fair sources"


@dataclass(frozen=True)
class PaperCell:
    """A cell that has draws. No two of a table share `name`, `way` and temperature."""

    name: str
    way: str
    result: Result

    def source(self, usual: float) -> str:
        """The name, with the temperature added unless it is `usual`, the paper's own."""
        temperature = self.result.cell.temperature
        if temperature == usual:
            return self.name
        return f"{self.name}, T {'not applied' if temperature is None else f'{temperature:g}'}"


@dataclass(frozen=True)
class Picked:
    """A table's cells, and a phrase for each that is absent or incomplete."""

    entries: Sequence[PaperCell]
    gaps: Sequence[str]

    @property
    def largest(self) -> Result | None:
        results = (entry.result for entry in self.entries)
        return max(results, key=lambda result: result.audit.tally.draws, default=None)

    def note(self, text: str, *gaps: str) -> str:
        missing = "; ".join([*self.gaps, *gaps])
        return f"{text} Missing: {missing}." if missing else text


def pick(results: Sequence[Result], ways: Ways, fits: Callable[[Cell], bool]) -> Picked:
    """Each source's cells for which `fits` is true, in the order of `ways`, and what is missing."""
    entries, gaps = [], [] if results else ["every cell"]
    for source in dict.fromkeys(result.cell.source for result in results):
        fitting = [r for r in results if r.cell.source == source and fits(r.cell)]
        for key, way in ways.items():
            peers = [r for r in fitting if (r.cell.prompt, r.cell.protocol) == key]
            drawn = [result for result in peers if result.audit.tally.draws]
            names = cell_names([result.cell for result in drawn], ignoring=["T"])
            for result in drawn:
                name = names[result.cell]
                entries.append(PaperCell(dotted(name.source, name.variant), way, result))
            if problems := ", ".join(_problems(peers)):
                gaps.append(f"{source}, {way} ({problems})")
    return Picked(entries, gaps)


def _problems(peers: Sequence[Result]) -> Iterator[str]:
    if not peers:
        yield "not run"
    if failed := sum(result.failed for result in peers):
        yield f"failed calls: {failed:,}"
    empty = [result for result in peers if not result.audit.tally.draws]
    if unusable := sum(bool(result.audit.tally.replies or not result.failed) for result in empty):
        yield f"cells with no usable reply: {unusable:,}"
