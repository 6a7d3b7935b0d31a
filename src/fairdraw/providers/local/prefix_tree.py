"""Which tokens have their keys and values cached, and which to compute next."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fairdraw.providers.local.decoding import Tokens

_ROOT = -1
_ADMIT_BELOW = 0.75  # of the slots, so that the sequences under way have room to grow
_SPARE_SLOTS = 128


@dataclass(frozen=True)
class Row:
    """A token to compute. `path` is the cache slot of each token up to and including it."""

    token: int
    path: Tokens


@dataclass
class RowGroup:
    """Neighbouring rows that share one attention call, over the union of their slots."""

    rows: list[Row] = field(default_factory=list)
    slots: set[int] = field(default_factory=set)


class PrefixTree:
    """Gives each distinct prefix one of `capacity` slots. No sequence may be longer than that."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._slots: dict[tuple[int, int], int] = {}  # by the parent's slot and the token
        self.keep_only(set())

    def keep_only(self, kept: set[int]) -> None:
        self._slots = {key: slot for key, slot in self._slots.items() if slot in kept}
        self._free = [slot for slot in reversed(range(self.capacity)) if slot not in kept]

    def plan(self, sequences: Sequence[Tokens], most_rows: int) -> dict[Tokens, Row]:
        """The rows to compute next, by the prefix that each ends. Earlier sequences come first.

        The last token of a sequence is computed even if it is cached, for its logits.
        """
        rows: dict[Tokens, Row] = {}
        for tokens in self._make_room(sequences):
            path = self._path(tokens[:-1])
            while len(path) < len(tokens) and len(rows) < most_rows:
                token = tokens[len(path)]
                key = (path[-1] if path else _ROOT, token)
                if key not in self._slots:
                    self._slots[key] = self._free.pop()
                path.append(self._slots[key])
                rows[tokens[: len(path)]] = Row(token, tuple(path))
        return rows

    def _path(self, tokens: Tokens) -> list[int]:
        """The slots of the longest prefix of `tokens` that is cached."""
        path = [_ROOT]
        for token in tokens:
            if (slot := self._slots.get((path[-1], token))) is None:
                break
            path.append(slot)
        return path[1:]

    def _make_room(self, sequences: Sequence[Tokens]) -> list[Tokens]:
        """The first sequences that fit in the cache together. Evicts others if they need room."""
        fitting: list[Tokens] = []
        kept: set[int] = set()
        needed = 0
        for tokens in sequences:
            path = self._path(tokens)
            missing = len(tokens) - len(path)
            limit = self.capacity * (_ADMIT_BELOW if missing > 1 else 1)
            if fitting and len(kept) + len(set(path) - kept) + needed + missing > limit:
                break
            fitting.append(tokens)
            kept.update(path)
            needed += missing
        if needed > len(self._free):
            self.keep_only(kept)
        return fitting


def grouped(rows: Sequence[Row]) -> list[RowGroup]:
    """Runs of rows that share most of their slots, such as a prompt and short replies to it."""
    groups = [RowGroup()]
    for row in rows:
        group = groups[-1]
        if len(group.slots.difference(row.path)) > _SPARE_SLOTS:
            groups.append(group := RowGroup())
        group.rows.append(row)
        group.slots.update(row.path)
    return groups
