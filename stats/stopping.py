"""Decide, as replies come in, whether there is any need for more."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fairdraw.stats.auditing import ReadValue, anytime_pvalue, audit_parts, checked
from fairdraw.stats.data.audit import Rules, Stop
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.data.tally import Tally
from fairdraw.stats.fields import rules_by_part, stop_of
from fairdraw.stats.learners.compression import LEAST_DRAWS
from fairdraw.stats.sequential.anytime import SequentialTolerance, looks
from fairdraw.stats.sequential.probabilities import LEAST_REPLIES
from fairdraw.stats.spaces import Space
from fairdraw.stats.tolerance.equivalence import Look
from fairdraw.stats.verdict import too_many_lost

_PATIENCE = 1.25  # after an audit that refused a pass, the next waits until the replies grow so
_LONGEST_WAIT = 1.2


@dataclass
class SequentialTest:
    """Takes replies in order, and sets `stop` once their audit gives a reason to.

    A whole audit after every reply would be slow, so quick checks say when one is worth making.
    """

    space: Space
    rules: Rules
    read_value: ReadValue = checked
    stop: Stop | None = None
    readings: list[Reading] = field(default_factory=list)
    _tolerances: dict[str | None, SequentialTolerance] = field(default_factory=dict)
    _columns: dict[str | None, list[Reading]] = field(default_factory=dict)
    _looked: int = 0
    _next_look: float = 0
    _next_audit: float = 0

    def add(self, readings: Iterable[Reading]) -> None:
        self.readings += readings
        # Replies in flight will follow, so stop only on a look that the audit takes too.
        ends = looks(len(self.readings), after=self._looked)
        if self.stop or not ends or ends[-1] < self._next_look:
            return
        hints = [self._hint(name, ends[-1]) for name in self.space.targeted_parts]
        self._looked, passes = ends[-1], bool(hints) and all(hints)
        if (passes and self._looked >= self._next_audit) or set(hints) - {None, Stop.WITHIN}:
            parts = audit_parts(self.space, self.readings, self.rules, self.read_value)
            self.stop = stop_of([audit for audit, _ in parts])
            self._next_audit = _PATIENCE * self._looked

    def _hint(self, name: str | None, replies: int) -> Stop | None:
        """What the audit of one part's first replies would say, if it found no fault."""
        part, rules = self.space.targeted_parts[name], rules_by_part(self.space, self.rules)[name]
        column = self._columns.setdefault(name, [])
        column += self.space.column(name, self.readings[len(column) : replies], self.read_value)
        layout = Layout.of(column)
        stream = Stream.of(layout, part)
        if (lost := too_many_lost(Tally.of_layout(layout), rules)) or not len(stream):
            return lost
        if rules.tolerance is None:
            return Stop.BIASED if anytime_pvalue(part, column) <= rules.alpha else None
        test = self._tolerances.setdefault(name, SequentialTolerance(rules.tolerance, rules.alpha))
        look = Look(part, layout, stream, rules)
        stop = look.shown(look.shares(test, after=self._looked)).stop
        # The further a pass is, the longer until the next look is worth its time.
        reach = (max(view.distance for view in look.views) + len(stream) ** -0.5) / rules.tolerance
        self._next_look = replies * min(_LONGEST_WAIT, reach) if replies >= LEAST_REPLIES else 0
        early = (
            len(stream) < max(LEAST_DRAWS, self.space.least_draws) or replies < rules.least_replies
        )
        return None if stop is Stop.WITHIN and early else stop
