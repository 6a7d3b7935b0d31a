"""A target that differs from call to call, as when each customer has a risk of their own."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias, cast

import numpy as np
from scipy import special

from fairdraw.stats.data.evidence import Evidence, Test
from fairdraw.stats.data.reading import Draw, Item, Reading
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.learners.compression import Code, Learner, code_lengths, sequence_learners
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.spaces import places
from fairdraw.stats.spaces.base import Space, TargetedSpace
from fairdraw.stats.spaces.bins import Bins
from fairdraw.stats.spaces.integers import Integers
from fairdraw.stats.spaces.labels import LABELS, finer, labels_in
from fairdraw.stats.spaces.options import Options, examine_sequence
from fairdraw.stats.tests import calibration

Target: TypeAlias = Options | Integers
OfContext: TypeAlias = Callable[[Any], Target | Mapping[Any, float]]


class PerCall(TargetedSpace):
    """Each call has a target of its own, and its draw is judged against that one.

    The tests see a draw as its place among its call's outcomes, with each place's chance. A
    subclass says where the targets come from, and has a `loosely` that is a fixed space.
    """

    separator = ", "

    @abstractmethod
    def at(self, context: Any) -> Target:
        """The target of one call. It raises ValueError if the context's values make none."""

    @property
    def examples(self) -> tuple[Target, ...]:
        """Targets to size a run by, if no calls' contexts are known."""
        return ()

    def contains(self, draw: object) -> bool:
        return self.loosely.contains(draw)

    def as_draw(self, value: object) -> object:
        return self.loosely.as_draw(value)

    def write_one(self, draw: Any) -> str:
        return self.loosely.write_one(draw)

    def sample(self, rng: np.random.Generator, count: int) -> list[Draw]:
        """Draws of the right form. Only a call's own target can give fair ones."""
        return self.loosely.sample(rng, count)

    def wording(self) -> dict[str, str]:
        draw = f"a draw from the call's own target, going by {' and '.join(self.variables)}"
        return {"draw": draw, "form": "the answer alone"}

    def column(
        self, part: str | None, readings: Sequence[Reading], read: Callable[[Space, Any], Item]
    ) -> Sequence[Reading]:
        return [r if r.targets else r.aimed_at(self.at(r.context)) for r in readings]

    def encode(self, draws: Sequence[Any]) -> Array:
        """Each of `draws` is a pair of a draw and its target."""
        return places.encoded(draws, self.strata([target for _, target in draws]))

    def strata(self, targets: Sequence[Target]) -> Sequence[str] | None:
        """Words for groups of targets whose errors must not cancel, besides their chances."""
        return None

    def summary(self, values: Array) -> Categories:
        return places.classes(values)

    def categories(self, values: Array) -> Categories:
        return places.levels(self.summary(values), int(values["places"][0]))

    def _ways_to_class(self, values: Array) -> Iterator[Categories]:
        """Draws depend on their order or a context only if they do in each of these.

        The places alone would blame a source for following targets that run in some order. The
        levels alone would call it dependent for missing such targets, which is another fault.
        """
        yield self.summary(values)
        yield self.categories(values)
        yield places.levels(places.delivered(values), int(values["places"][0]))

    def counts(self, values: Array) -> dict[str, int]:
        classes = self.summary(values)
        return (
            dict(zip(classes.labels, classes.counts.tolist(), strict=True)) if len(values) else {}
        )

    def views(self, values: Array) -> list[View]:
        return [View.of(*each) for each in finer(values)]

    def bits(self, values: Array) -> Array:
        """There are none: levels hold randomness of ours, which the batteries would be testing."""
        return np.zeros(0, dtype=np.uint8)

    def code(self, stream: Stream) -> Code:
        values, levels = stream.values, self.categories(stream.values)
        every, chances = np.arange(len(stream)), values["chances"]
        own = chances[every, values["place"]]
        bits, alike = code_lengths(own), places.by_likeliest(values)
        odds = Learner("how the odds are followed", values["place"], bits, every, 2, alike, True)
        level_bits = code_lengths(levels.probabilities)[levels.codes]
        others = sequence_learners(stream, levels.codes, level_bits, levels.size)
        entropy = float(special.entr(chances).sum(axis=1).mean() / np.log(2))
        return Code(bits, entropy, [odds, *others], impossible=not own.all())

    def examine(self, stream: Stream) -> Iterator[Evidence]:
        classes = self.summary(stream.values)
        yield from calibration.examine_odds(classes, places.offered(stream.values))
        yield from (calibration.by_class(each.name, each.classes) for each in finer(stream.values))
        yield from self.dependence(stream, partial(examine_sequence, stream))

    def dependence(
        self, stream: Stream, examine: Callable[[Categories], Iterable[Evidence]]
    ) -> Iterator[Test]:
        """Some tests of order or context, run on the places and on any labels that recur."""
        yield from calibration.in_every(examine, self._ways_to_class(stream.values))
        if labels := labels_in(stream.values):
            for test in calibration.in_every(examine, [labels, places.levels(labels, labels.size)]):
                yield replace(test, name=f"{LABELS}.{test.name}", family=LABELS)


class _Watched(dict[str, Any]):
    """A context that adds the names that are looked up in it to `used`."""

    def __init__(self, values: Mapping[str, Any], used: dict[str, None]) -> None:
        super().__init__(values)
        self.used = used

    def __getitem__(self, name: str) -> Any:
        self.used[name] = None
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


@dataclass(frozen=True)
class ByFunction(PerCall):
    """Targets from a function of the context. Its variables are the names that it looks up."""

    function: OfContext
    _used: dict[str, None] = field(default_factory=dict, compare=False)

    kind = "function"

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self._used)

    @property
    def loosely(self) -> Space:
        return Options()

    def at(self, context: Any) -> Target:
        given = self.function(_Watched(context or {}, self._used))
        if not isinstance(given, Mapping | Options | Integers):
            raise ValueError(f"give a dict of weights, Options or Integers, not {given!r}")
        return Options(cast(Sequence[str], given)) if isinstance(given, Mapping) else given

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind}


def first_outcome(target: Target) -> Draw:
    if isinstance(target, Options):
        return target.bins[0] if isinstance(target, Bins) else target.options[0]
    return target.low


def target_of(space: Space, context: Any, called: str, number: int) -> Space:
    """The target in this context. If there is none, the error names it, as in "row 3"."""
    try:
        return space.at(context)
    except (ValueError, KeyError) as error:
        used = (name for name in space.variables if name in context)
        values = ", ".join(f"{name} = {context[name]!r:.60}" for name in used)
        where = f"{called} {number:,}" + f" ({values})" * bool(values)
        why = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{where} makes no target: {why}") from None


def targets_of(space: Space, contexts: Iterable[Any], called: str) -> list[Space]:
    return [target_of(space, each, called, number) for number, each in enumerate(contexts, 1)]


@dataclass(frozen=True)
class Given(PerCall):
    """A field of a record whose odds depend on the field `given`: a target for each value."""

    given: str
    values: Sequence[str]
    targets: Sequence[Options]

    kind = "given"

    def __post_init__(self) -> None:
        spaces = (Space.from_json(t) if isinstance(t, Mapping) else t for t in self.targets)
        self._settle(values=tuple(self.values), targets=tuple(spaces))

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.given,)

    @property
    def loosely(self) -> Options:
        return self.targets[0]

    @property
    def examples(self) -> tuple[Target, ...]:
        return tuple(self.targets)

    def at(self, context: Any) -> Options:
        return self.targets[self.values.index(context[self.given])]

    def strata(self, targets: Sequence[Target]) -> Sequence[str]:
        # Two values may have equal odds, so their targets are told apart by identity.
        words = {id(t): f"{self.given} was {v}" for v, t in self._cases()}
        return [words.get(id(target), "") for target in targets]

    def _cases(self) -> Iterator[tuple[str, Options]]:
        return zip(self.values, self.targets, strict=True)

    def wording(self) -> dict[str, str]:
        each = (f"if {self.given} is {value}, {t.wording()['draw']}" for value, t in self._cases())
        return self.loosely.wording() | {"draw": "; ".join(each)}

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"targets": [target.to_json() for target in self.targets]}
