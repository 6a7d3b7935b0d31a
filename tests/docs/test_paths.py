"""The manual names no file or folder of the repository that isn't there."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "src" / "fairdraw"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TOP_FOLDERS = r"\.ci|benchmarks|datasets|docs|evals|examples|scorers|solvers|src|stats|tests"
FROM_THE_ROOT = re.compile(rf"(?<![\w/.-])(?:{TOP_FOLDERS})/(?:[\w./-]*[\w/])?")
IN_BACKTICKS = re.compile(r"`([\w./-]+(?:/|\.py|\.yaml|\.toml|\.txt))`")


def missing_from_the_root(text):
    return [path for path in FROM_THE_ROOT.findall(text) if not (ROOT / path).exists()]


def missing_from_the_package(text):
    """A path may start at the root or in the package, and a lone folder may be a level down."""
    tops = [folder for folder in PACKAGE.iterdir() if folder.is_dir()]

    def exists(path):
        is_lone_folder = path.endswith("/") and path.count("/") == 1
        starts = [ROOT, PACKAGE, *tops] if is_lone_folder else [ROOT, PACKAGE]
        return any((start / path).exists() for start in starts)

    return [path for path in IN_BACKTICKS.findall(text) if not exists(path)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_path_that_a_page_names_exists(page):
    assert missing_from_the_root(page.read_text("utf-8")) == []


def test_every_module_that_the_architecture_names_exists():
    assert missing_from_the_package((ROOT / "docs/architecture.md").read_text("utf-8")) == []


def test_the_architecture_names_every_source_folder():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    folders = [*PACKAGE.glob("*/__init__.py"), *(ROOT / "stats").glob("*/__init__.py")]
    assert [file.parent.name for file in folders if f"`{file.parent.name}/`" not in text] == []


def test_a_path_that_has_moved_is_noticed():
    text = "Run benchmarks/gone.py. See `stats/verdict.py`, `cells/gone.py` and `containers/`."
    assert missing_from_the_root(text) == ["benchmarks/gone.py"]
    assert missing_from_the_package(text) == ["cells/gone.py", "containers/"]
