"""Give each cell a name and a place on the page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairdraw.cells.bench import in_bench
from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.report.cell_names import cell_names, dotted, grouped
from fairdraw.report.wording import apart_of, change_of, distance_of, exploitability_of, share
from fairdraw.stats.data.audit import Audit
from fairdraw.stats.data.sentences import effective_answers


@dataclass(frozen=True, eq=False)
class Entry:
    """A result on the page. `source` and `variant` are those of its `CellName`."""

    result: Result
    number: int
    source: str
    variant: str

    @property
    def cell(self) -> Cell:
        return self.result.cell

    @property
    def audit(self) -> Audit:
        return self.result.audit

    @property
    def question(self) -> str:
        """The task, protocol and variant, as in "coin_flip · one_shot · T 0.5"."""
        return dotted(self.cell.task, self.way)

    @property
    def way(self) -> str:
        """The protocol and variant, as in "one_shot · T 0.5"."""
        return dotted(self.cell.protocol, self.variant)

    @property
    def gist(self) -> str:
        """The strongest finding, or else why there is none."""
        if self.result.failed and not self.audit.tally.replies:
            return "Every call failed"
        return self.audit.gist

    @property
    def interval(self) -> tuple[float, float]:
        """The distance's 95% interval. With no distance, nothing is ruled out."""
        low, high = self.audit.distance_low, self.audit.distance_high
        return (0.0, 1.0) if low is None or high is None else (low, high)

    @property
    def furthest(self) -> Mapping[str, float]:
        """The `distance` to rank by, from `low` to `high`. A view may show more than bins can."""
        low, high = self.interval
        return {"distance": self.audit.distance or 0, "low": low, "high": high}

    @property
    def in_finer_view(self) -> bool:
        return self.furthest["low"] > self.interval[0]

    @property
    def in_bench(self) -> bool:
        return in_bench(self.result)

    @property
    def size(self) -> tuple[str, str]:
        """The main figure and its interval as text, such as ("22%", "(12 to 31%)")."""
        if self.audit.answers:
            effective, interval = effective_answers(self.audit.answers.effective)
            return f"{effective} answers", f"({interval})"
        figure, _, interval = distance_of(self.result.measured).strip("-").partition(" ")
        return figure, interval

    @property
    def exploitability(self) -> str:
        return exploitability_of(self.audit)

    @property
    def chance(self) -> str:
        """The distance that a fair source shows on average with this many draws, as text."""
        return "" if self.audit.distance_fair is None else share(self.audit.distance_fair)

    @property
    def tolerance(self) -> str:
        if self.audit.tolerance is None:
            return ""
        outcome, limit = self.audit.tolerance_verdict, f"{100 * self.audit.tolerance:g}%"
        limit += " of the sample" if self.audit.change else ""
        return f"{outcome}{' at' * (outcome == 'undecided')} tolerance {limit}"

    @property
    def change(self) -> str:
        """Whether it changed from its sample, and by how much, if a sample was named."""
        size = f": {apart_of(self.audit)} from the sample" if self.audit.against else ""
        return change_of(self.audit) + size

    @property
    def fails(self) -> bool:
        return self.audit.fails()

    @property
    def fixable(self) -> bool:
        """Whether `fairdraw fix` can ask again. Saved replies may be people's."""
        return self.result.origin is not None

    @property
    def depends_on(self) -> str:
        """What the draws were found to depend on, if anything."""
        if not self.audit.dependent:
            return ""
        with_context = any(name.startswith("context.") for name in self.audit.tests)
        return "order or context" if with_context else "order"

    @property
    def unseen_fault(self) -> str:
        """A fault that was found although the distance doesn't show it, if there is one."""
        if self.audit.tally.much_lost:
            return "too many unusable replies"
        if self.audit.dependent and not self.furthest["low"]:
            return f"draws that depend on their {self.depends_on}"
        unseen = (
            self.audit.verdict == "biased" and not self.furthest["low"] and not self.audit.variety
        )
        return "a bias that its interval doesn't show" if unseen else ""

    @property
    def off_default(self) -> float:
        """How far the temperature is from 1, where a model is sampled as it was trained."""
        return 0.0 if self.cell.temperature is None else abs(self.cell.temperature - 1)


def entries_of(results: Sequence[Result]) -> list[Entry]:
    """Name and number the results, keeping those of one task, source and protocol together."""
    names = cell_names([result.cell for result in results])
    groups = grouped(
        results, lambda r: (r.cell.task, names[r.cell].source, r.cell.protocol)
    ).values()
    ordered = (
        r for group in groups for r in sorted(group, key=lambda r: _by_value(names[r.cell].variant))
    )
    return [
        Entry(result, number, names[result.cell].source, names[result.cell].variant)
        for number, result in enumerate(ordered, start=1)
    ]


def _by_value(name: str) -> list[str | float]:
    """A sort key that puts "high 9" before "high 10"."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]
