"""Write files under a temporary name and then rename them, so that a failed write spoils none."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing_in(folder: Path) -> Iterator[Path]:
    """Give an empty folder to write in. If nothing is raised, its files then move into `folder`.

    None moves until all are on the disk. Each keeps the permissions of the file that it replaces.
    """
    with TemporaryDirectory(prefix=".fairdraw-", suffix=".part", dir=folder) as temporary:
        staging = Path(temporary)
        yield staging
        targets = {staging / name: folder / name for name in files_under(staging)}
        for staged, target in targets.items():
            with staged.open("rb+") as file:
                os.fsync(file.fileno())
            target.parent.mkdir(exist_ok=True)
            if target.exists():
                shutil.copymode(target, staged)
        for staged, target in targets.items():
            staged.replace(target)


def files_under(folder: Path) -> list[str]:
    """The path from `folder` to each file in it, at any depth."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)
