"""What every space provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from fairdraw.stats.data.evidence import Evidence, Test
from fairdraw.stats.data.odds import Written
from fairdraw.stats.data.reading import Draw, Item, Reading
from fairdraw.stats.data.stream import Categories, Stream
from fairdraw.stats.data.view import View
from fairdraw.stats.learners.compression import Code
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.numerics.bits import uniform_bits, weighted_bits

MOST_OUTCOMES = 128  # that a summary of numbers keeps apart
OUTCOMES = "the outcomes"
TENTHS = "ten equally likely bins"
_KINDS: dict[str, type["Space"]] = {}


@dataclass(frozen=True)
class Space(Written, ABC):
    """What was asked for: the possible outcomes. One with a target is a `TargetedSpace`.

    Attributes:
        room: The tokens that a reply needs for each draw, beyond those of the draw itself.
        read_contexts: The contexts that come out of the reply itself, such as which of a quiz's
            options is the longest. `examine` tests these, and the general tests leave them out.
    """

    kind: ClassVar[str]
    room: ClassVar[int] = 0
    read_contexts: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        """Logs store a space by its kind. A subclass that names none is stored as its parent."""
        if "kind" in vars(cls) and _KINDS.setdefault(cls.kind, cls) is not cls:
            raise TypeError(f"a space of kind {cls.kind!r} exists; give {cls.__name__} its own")

    @abstractmethod
    def contains(self, draw: object) -> bool:
        """Whether `draw` is one of the outcomes."""

    @abstractmethod
    def sample(self, rng: np.random.Generator, count: int) -> list[Draw]:
        """Independent draws from a source that does as asked."""

    @abstractmethod
    def wording(self) -> dict[str, str]:
        """Phrases for prompts: `draw` describes one draw, `form` how to write it, and so on."""

    @abstractmethod
    def examine(self, stream: Stream) -> Iterator[Evidence]:
        """The tests, measures and plots that suit this space. There is at least one draw."""

    def as_draw(self, value: object) -> object:
        """A Python value in the form that draws have, such as a set as a tuple; else as it is."""
        return value

    def encode(self, draws: Sequence[Any]) -> Array:
        """The draws as an array with one row each, as the other methods take them."""
        return np.array(draws)

    def categories(self, values: Array) -> Categories:
        """The draws sorted into classes. With no target, their own shares stand in for one."""
        seen, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        return Categories(codes, counts / len(values), [str(value) for value in seen])

    @property
    def certain(self) -> bool:
        """Whether only one outcome is allowed, so that no bits are promised."""
        return False

    @property
    def variables(self) -> tuple[str, ...]:
        """The names in a call's context that its target depends on. A fixed target has none."""
        return ()

    def at(self, context: Any) -> "Space":
        """The space of one call, given its context."""
        return self

    @property
    def loosely(self) -> "Space":
        """A fixed space that tells what every call's replies look like."""
        return self

    @property
    def parts(self) -> Mapping[str | None, "Space"]:
        """The spaces that get a result each, by field. Only a record has more than itself."""
        return {None: self}

    @property
    def targeted_parts(self) -> Mapping[str | None, "TargetedSpace"]:
        return {name: s for name, s in self.parts.items() if isinstance(s, TargetedSpace)}

    def column(
        self, part: str | None, readings: Sequence[Reading], read: Callable[["Space", Any], Item]
    ) -> Sequence[Reading]:
        """The readings of one of `parts`. `read` gives the draw in one value of a record."""
        return readings

    def examine_whole(self, readings: Sequence[Reading]) -> list[Test]:
        """The tests that need all of `parts` together."""
        return []

    @property
    def least_draws(self) -> int:
        """The fewest draws that allow a verdict, if this space needs more than the usual 20."""
        return 0

    def battery_integers(self, values: Array) -> Array | None:
        """What Karanjai et al. would give the nine-test battery, if not bytes of `bits`."""
        return None

    def counts(self, values: Array) -> dict[str, int] | None:
        """How often each outcome came up, where outcomes are few and simple enough to list."""
        return None

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        plain = {k: list(v) if isinstance(v, tuple) else v for k, v in values.items()}
        return {"kind": self.kind, **plain}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Space":
        if data["kind"] not in _KINDS:
            raise ValueError(f"unknown kind of space {data['kind']!r}")
        return _KINDS[data["kind"]](**{k: v for k, v in data.items() if k != "kind"})


class TargetedSpace(Space):
    """A space that also states each outcome's probability, so that draws can be scored."""

    @property
    def summary_name(self) -> str:
        """What `summary` sorts draws by."""
        return OUTCOMES

    def summary(self, values: Array) -> Categories:
        """The classes that a distance is taken over. They never depend on the draws."""
        return self.categories(values)

    def views(self, values: Array) -> list[View]:
        """The views that `summary` alone would miss, such as those of a compound draw's parts."""
        return []

    @property
    def equally_likely(self) -> int | None:
        """How many outcomes there are, if all are equally likely and `summary` lumps them."""
        return None

    @abstractmethod
    def categories(self, values: Array) -> Categories:
        """The draws sorted into at most a few hundred classes, with their target probabilities."""

    @abstractmethod
    def code(self, stream: Stream) -> Code:
        """The draws' code lengths, and the learners that try to shorten them."""

    def bits(self, values: Array) -> Array:
        """Bits that are independent and unbiased if the draws follow the target."""
        classes = self.categories(values)
        if classes.uniform:
            return uniform_bits(classes.codes[:, None], [classes.size])
        return weighted_bits(classes.codes, classes.size)


def positions(names: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> Array:
    """Rows of names as rows of their indices in `names`."""
    index = {name: i for i, name in enumerate(names)}
    flat = [index[name] for row in rows for name in row]
    return np.array(flat, dtype=np.int64).reshape(len(rows), width)


def named(names: Sequence[str], rows: Array) -> list[Draw]:
    """The inverse of `positions`."""
    return [tuple(row) for row in np.array(names, dtype=object)[rows].tolist()]
