"""What a source's other protocols show about a bias, and the command that finds a remedy."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from fairdraw.report.answers.entries import Entry
from fairdraw.report.cell_names import dotted, grouped
from fairdraw.report.wording import counted, distance_of, share
from fairdraw.stats.data.audit import SAFE_USABLE

# `fix` chooses these for itself.
_NOT_FOR_FIX = ("prompts", "draws", "pack", "early_stop")


@dataclass(frozen=True)
class Retrial:
    """A question on which a source failed, asked again under another protocol."""

    failed: Entry
    again: Entry

    @property
    def helps(self) -> bool:
        """Whether `again` is within its tolerance, or its interval is wholly below `failed`'s."""
        audit = self.again.audit
        if audit.tolerance_verdict == "within":
            return True
        sound = audit.verdict != "inconclusive" and not (audit.dependent or self.again.unseen_fault)
        whole = (audit.tally.usable or 0) > SAFE_USABLE
        return sound and whole and self.again.interval[1] < self.failed.interval[0]

    @property
    def sentence(self) -> str:
        again, audit = self.again, self.again.audit
        where = f"{dotted(again.cell.task, again.variant)}: under {again.cell.protocol}"
        if self.helps:
            before = f"{distance_of(self.failed.audit)} under {self.failed.cell.protocol}"
            end = ", though a bias remains" if again.fails else ""
            return f"{where} the distance is {distance_of(audit)}, against {before}{end}."
        size = counted(audit.tally.draws, "draw")
        if audit.distance_high is not None:
            size += f", and a distance of up to {share(audit.distance_high)} is still possible"
        return f"{where} no bias was found, but it is not shown to help ({size})."


def retrials(entries: Sequence[Entry]) -> list[Retrial]:
    """Those of one source's cells that look better than a failed one on the same question."""
    better = []
    questions = grouped(entries, lambda entry: entry.cell.question.under_any_protocol())
    for cells in questions.values():
        failed = sorted((e for e in cells if e.fails), key=lambda entry: -entry.interval[0])
        for entry in cells:
            if worst := next((e for e in failed if e.cell.protocol != entry.cell.protocol), None):
                retrial = Retrial(worst, entry)
                if retrial.helps or (entry.audit.verdict == "no_bias_found" and not entry.fails):
                    better.append(retrial)
    return better


def fix_command(entry: Entry) -> str:
    """The command that looks for a remedy, starting from this very cell."""
    cell, origin = entry.cell, entry.result.origin
    assert origin
    given = {k: v for k, v in origin.arguments.items() if k not in _NOT_FOR_FIX and v is not None}
    given = {k: v for k, v in given.items() if (k, v) != ("protocol", "one_shot")}
    pairs = [("-T", name, value) for name, value in (given | {"prompts": cell.prompt}).items()]
    config = dict(origin.config)
    flags = {
        "--model": cell.model,
        "--model-base-url": origin.base_url,
        "--sandbox": origin.sandbox,
    }
    flags |= {f"--{name}": config.pop(name, None) for name in ("temperature", "seed")}
    words = ["fairdraw", "fix", origin.task]
    words += [word for flag, name, value in pairs for word in (flag, f"{name}={_typed(value)}")]
    words += [word for flag, v in flags.items() if v is not None for word in (flag, _typed(v))]
    for flag, values in (("-M", origin.model_args), ("--config", config)):
        words += [word for name, v in values.items() for word in (flag, f"{name}={_as_yaml(v)}")]
    return shlex.join(words)


def _as_yaml(value: object) -> str:
    """Text that -M reads back as this value."""
    plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w./-]{5,}", value)
    return str(value) if plain else json.dumps(value, ensure_ascii=False)


def _typed(value: object) -> str:
    if isinstance(value, list | tuple) and not any("," in _typed(entry) for entry in value):
        return ",".join(map(_typed, value))
    return value if isinstance(value, str) else json.dumps(value)
