"""Say plainly where the setup, and not the model, may have shaped the draws."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fairdraw.cells.cell import Cell
from fairdraw.cells.notes import RunCaution
from fairdraw.formats.eval_log import Setup
from fairdraw.stats.data.notes import Note

_UNTRUNCATED = {"top_k": (0, -1), "top_p": (1,), "min_p": (0,)}
# The settings that change what is sampled from, each with the values that change nothing.
_NEUTRAL: dict[str, tuple[object, ...]] = {
    **_UNTRUNCATED,
    **dict.fromkeys(("temperature", "repetition_penalty", "repeat_penalty", "typical_p"), (1,)),
    **dict.fromkeys(
        ("frequency_penalty", "presence_penalty", "epsilon_cutoff", "eta_cutoff"), (0,)
    ),
    "logit_bias": ({},),
    "do_sample": (True,),
}


def distortion(settings: Mapping[str, Any]) -> str | None:
    """A setting under which a model doesn't sample from the probabilities that it reports."""
    flat = {**settings, **(settings.get("extra_body") or {})}
    changed = (k for k, neutral in _NEUTRAL.items() if flat.get(k) not in (None, *neutral))
    return next((f"{name} = {flat[name]}" for name in changed), None)


def cautions(setup: Setup) -> Iterator[Note]:
    settings = setup.settings
    for name, value in setup.dropped.items():
        setting = name if str(value).startswith("sha256:") else f"{name} of {value}"
        forcing = name == "force_tool"
        yield RunCaution.NOT_FORCED() if forcing else RunCaution.NOT_APPLIED(setting=setting)
    if settings.get("temperature") == 0 or settings.get("do_sample") is False:
        yield RunCaution.GREEDY()
    if cut := [k for k, off in _UNTRUNCATED.items() if settings.get(k, off[0]) not in off]:
        yield RunCaution.TRUNCATED(settings=", ".join(f"{k} = {settings[k]}" for k in cut))
    yield from (RunCaution.FROM_SOLVER(text=text) for text in setup.cautions)


def setup_warnings(cell: Cell, setups: Iterable[Setup]) -> list[Note]:
    """The warnings for a cell, each once."""
    notes = [RunCaution.SIMULATED()] if cell.simulated else []
    return list(dict.fromkeys(notes + [note for setup in setups for note in cautions(setup)]))
