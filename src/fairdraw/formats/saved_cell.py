"""A cell's draws as plain data: what `--against` gets from each of our formats."""

from typing import Any

from pydantic import Field, NonNegativeInt, PositiveInt

from fairdraw.formats.stored import Stored


class Places(Stored):
    """A variable's values, each given by its place in the sorted list that a prompt file has.

    Attributes:
        of: How many values the list has.
        each: The place of each draw's value.
        mattered: The draws were found to depend on the variable.
    """

    of: PositiveInt
    each: list[NonNegativeInt]
    mattered: bool


class SavedCell(Stored):
    """What was asked of whom, and the draws. The fields up to `group` are those of a `Cell`.

    Attributes:
        runs: The ids of the runs that drew them, if those are known.
        draws: In order, with None for each unusable item. None if they were not kept.
        lengths: The items in each reply, where a conversation is one reply. None if all have one.
        contexts: By name, each item's value of a context.
        draws_are_places: Each draw is its place in its own call's options or range.
        targets: Each item's options and weights, if the options came from columns.
        places: By name, the variables that are given by their places, and not by their values.
        withheld: By the name of each view that can't be made, whether the draws depended on it.
        from_snapshot: Whatever is missing was left out on purpose. This is not stored.
    """

    task: str
    prompt: str | None = None
    params: dict[str, Any]
    field: str | None = None
    protocol: str | None = None
    per_reply: int | None = None
    model: str | None = None
    model_version: str | None = None
    temperature: int | float | None = None
    effort: str | None = None
    group: dict[str, str] = Field(default_factory=dict)
    runs: list[str] = Field(default_factory=list)
    draws: list[Any] | None
    lengths: list[PositiveInt] | None
    contexts: dict[str, list[str]]
    draws_are_places: bool = False
    targets: list[tuple[list[str], list[float]]] | None = None
    places: dict[str, Places] = Field(default_factory=dict)
    withheld: dict[str, bool] = Field(default_factory=dict)
    from_snapshot: bool = Field(default=False, exclude=True)

    @property
    def is_hidden_group(self) -> bool:
        """Whether this is a snapshot's line for a group of --by, which doesn't say which group."""
        return self.draws is None and bool(self.group) and not any(self.group.values())

    def without_draws(self) -> "SavedCell":
        return self.model_copy(update={"draws": None, "lengths": None, "contexts": {}})
