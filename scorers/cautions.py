"""Say plainly where the setup, and not the model, may have shaped the draws."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fairdraw.cells.cell import Cell
from fairdraw.cells.notes import RunCaution
from fairdraw.cells.sampling import TRUNCATING, distorting
from fairdraw.formats.eval_log import Setup
from fairdraw.stats.data.notes import Note


def distortion(settings: Mapping[str, Any]) -> str | None:
    """A setting under which a model doesn't sample from the probabilities that it reports."""
    return next((f"{name} = {value}" for name, value in distorting(settings).items()), None)


def cautions(setup: Setup) -> Iterator[Note]:
    settings = setup.settings
    for name, value in setup.dropped.items():
        setting = name if str(value).startswith("sha256:") else f"{name} of {value}"
        forcing = name == "force_tool"
        yield RunCaution.NOT_FORCED() if forcing else RunCaution.NOT_APPLIED(setting=setting)
    if settings.get("temperature") == 0 or settings.get("do_sample") is False:
        yield RunCaution.GREEDY()
    applied = distorting(settings)
    truncating = [f"{name} = {applied[name]}" for name in TRUNCATING if name in applied]
    if truncating:
        yield RunCaution.TRUNCATED(settings=", ".join(truncating))
    yield from (RunCaution.FROM_SOLVER(text=text) for text in setup.cautions)


def setup_warnings(cell: Cell, setups: Iterable[Setup]) -> list[Note]:
    """The warnings for a cell, each once."""
    notes = [RunCaution.SIMULATED()] if cell.simulated else []
    return list(dict.fromkeys(notes + [note for setup in setups for note in cautions(setup)]))
