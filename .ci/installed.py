"""Install fairdraw in a new environment, and use it from outside the checkout.

    python .ci/installed.py [--git] [PYTHON]

It installs a wheel built from the tracked files, or with --git the last commit by its URL.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUITE = ("datasets", "evals", "scorers", "solvers", "stats")
LIBRARY = """
import random, fairdraw, fairdraw.evals
from datasets import Dataset
rng = random.Random(0)
fairdraw.assert_fair(lambda: rng.choice("ab"), {"a": 1, "b": 1})
"""


def run(*command: object, cwd: Path) -> str:
    return subprocess.check_output([str(part) for part in command], cwd=cwd, text=True)


def built_wheel(folder: Path) -> Path:
    """A wheel from a copy without symlinks, checked to hold every source and data file."""
    tracked = [Path(name) for name in run("git", "ls-files", cwd=ROOT).splitlines()]
    files = [file for file in tracked if not (ROOT / file).is_symlink()]
    for file in files:
        (folder / "source" / file.parent).mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, folder / "source" / file)
    run(sys.executable, "-m", "build", "--outdir", folder, folder / "source", cwd=folder)
    [wheel] = folder.glob("*.whl")
    wanted = {f"fairdraw/{file.as_posix()}" for file in files if file.parts[0] in SUITE}
    wanted |= {file.relative_to("src").as_posix() for file in files if file.parts[0] == "src"}
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert held == wanted, f"missing: {wanted - held}; unwanted: {held - wanted}"
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--git", action="store_true")
    parser.add_argument("python", nargs="?", default=sys.executable)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = f"git+{ROOT.as_uri()}" if arguments.git else built_wheel(folder)
        run(arguments.python, "-m", "venv", "env", cwd=folder)
        tools, pins = folder / "env" / "bin", ROOT / "constraints.txt"
        run(
            tools / "pip",
            "install",
            "-q",
            "--no-compile",
            "-c",
            pins,
            source,
            "datasets",
            cwd=folder,
        )
        for command in (
            "inspect eval fairdraw/coin_flip --model reference/favourite -T pack=100 -T draws=500",
            "fairdraw run shuffle --model reference/fair -T protocol=code --log-dir logs",
            "fairdraw report logs --out out",
            "fairdraw fix coin_flip --model reference/favourite --seed 1 --log-dir fix --out fixed",
        ):
            program, *rest = command.split()
            run(tools / program, *rest, cwd=folder)
        results = json.loads((folder / "out" / "results.json").read_text())["results"]
        assert [result["draws"] for result in results] == [500, 500, 200, 200]
        assert results[0]["verdict"] == "biased"
        assert "<svg" in (folder / "out" / "report.html").read_text(encoding="utf-8")
        compile((folder / "fixed" / "remedy.py").read_text(encoding="utf-8"), "remedy.py", "exec")
        run(tools / "python", "-c", LIBRARY, cwd=folder)
        print(f"{source} works on {run(tools / 'python', '--version', cwd=folder)}", end="")


if __name__ == "__main__":
    main()
