"""Decide, as replies come in, whether either their obedience or their draws have settled it."""

from collections.abc import Iterable
from dataclasses import dataclass

from fairdraw.stats.data.reading import Reading
from fairdraw.stats.obedience.proof import Proof
from fairdraw.stats.stopping import SequentialTest


@dataclass(kw_only=True)
class ObedienceTest(SequentialTest):
    """A sequential test with a `proof` beside the draws. Its `readings` hold no trials."""

    proof: Proof

    def add(self, readings: Iterable[Reading]) -> None:
        new = list(readings)
        self.proof.add(new)
        self.stop = self.stop or self.proof.stop
        ordinary = [reading for reading in new if not reading.on_purpose]
        if self.proof.rules.stands_alone:
            self.readings += ordinary
        else:
            super().add(ordinary)
