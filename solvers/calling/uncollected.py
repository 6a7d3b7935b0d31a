"""Remember batches whose results were never collected, so that none is paid for twice unasked.

A batch outlives the run that sent it, and Inspect can neither cancel it nor take it up. The records
are in the user's own folder, since a rerun may have a new log folder. A run locks its record while
it waits, so an unlocked one was left by a run that stopped.
"""

import json
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import click
from filelock import BaseFileLock, FileLock, Timeout
from inspect_ai.model import Model

from fairdraw.formats.eval_log import Spec, digest
from fairdraw.solvers.calling.errors import CallError

FORMAT = 1


@dataclass
class BatchRecord:
    """The file that stands for one model's batched requests, for as long as any is unanswered."""

    _path: Path | None = None
    _lock: BaseFileLock | None = None
    _prompts: set[str] = field(default_factory=set)
    _waiting: int = 0
    _all_collected: bool = True

    def holds(self, spec: Spec) -> bool:
        return _prompt_key(spec) in self._prompts

    def add(self, model: Model, spec: Spec) -> None:
        """Record a request before it is sent."""
        if not self.holds(spec):
            try:
                self._write(model, self._prompts | {_prompt_key(spec)})
            except OSError as error:
                raise CallError(
                    f"no batch is sent, since {_folder()} can't be written ({error.strerror})"
                ) from None
        self._waiting += 1

    def _write(self, model: Model, prompts: set[str]) -> None:
        if self._path is None:
            _folder().mkdir(parents=True, exist_ok=True)
            path = _folder() / f"{_model_key(model)}-{secrets.token_hex(4)}.json"
            self._lock = FileLock(path.with_suffix(".lock"), thread_local=False)
            self._lock.acquire()
            self._path = path
        part = self._path.with_suffix(".part")
        stored = {"format": FORMAT, "model": str(model), "prompts": sorted(prompts)}
        part.write_text(json.dumps(stored), encoding="utf-8")
        part.replace(self._path)
        self._prompts = prompts

    def remove(self, *, collected: bool) -> None:
        """Stop waiting for a request. After the last, the file goes if all were `collected`."""
        self._waiting -= 1
        self._all_collected &= collected
        if self._waiting:
            return
        assert self._path
        assert self._lock
        if self._all_collected:
            self._path.unlink(missing_ok=True)
        self._lock.release()
        self._path.with_suffix(".lock").unlink(missing_ok=True)
        self._path, self._prompts, self._all_collected = None, set(), True


def uncollected(model: Model, spec: Spec) -> str | None:
    """A refusal to send the prompt to the model, if a run that stopped left it in a batch."""
    records = sorted(_folder().glob(f"{_model_key(model)}-*.json"))
    left = [path for path in records if _prompt_key(spec) in _prompts_left_in(path)]
    if not left:
        return None
    sent = datetime.fromtimestamp(left[0].stat().st_mtime).astimezone()
    return (
        f"A batch for {model} from {sent:%Y-%m-%d %H:%M} was never collected, so it is not sent "
        f"again. Cancel or download it at the provider; to pay for a new one, delete "
        f"{' and '.join(map(str, left))}"
    )


def _prompts_left_in(path: Path) -> list[str]:
    try:
        with FileLock(path.with_suffix(".lock"), blocking=False):
            return list(json.loads(path.read_text(encoding="utf-8"))["prompts"])
    except (Timeout, FileNotFoundError):  # its run is still waiting, or has just had its results
        return []


def _folder() -> Path:
    return Path(click.get_app_dir("fairdraw"), "batches")


def _model_key(model: Model) -> str:
    return digest(str(model))


def _prompt_key(spec: Spec) -> str:
    return digest([spec.task, spec.prompt])
