"""A function that seeds its own generator, in a run that is resumed."""

import random
import sys
from pathlib import Path

import numpy as np
import pytest

from fairdraw.providers.python import loading

RUN = (
    "run integers -T prompts=random -T low=1 -T high=1000000000 -T alpha=0.000001 "
    "--model python/agent.py:decide --json"
)
# How a file may keep a seeded generator, and an expression for a draw from it.
SEEDED = {
    "global": ("random.seed(0)", "random.randint(1, 10**9)"),
    "instance": ("rng = random.Random(0)", "rng.randint(1, 10**9)"),
    "closure": ("draw = (lambda rng: lambda: rng.randint(1, 10**9))(random.Random(0))", "draw()"),
    "numpy's global": ("np.random.seed(0)", "np.random.randint(1, 10**9)"),
    "numpy attribute": ("class Bot: rng = np.random.default_rng(0)", "Bot.rng.integers(1, 10**9)"),
    "numpy's older kind": ("rngs = [np.random.RandomState(0)]", "rngs[0].randint(1, 10**9)"),
    "sibling module": ("import seeded_sibling", "seeded_sibling.rng.randint(1, 10**9)"),
}
HASHED = (
    "import hashlib, itertools; calls = itertools.count()",
    "int(hashlib.sha256(str(next(calls)).encode()).hexdigest(), 16) % 10**9 + 1",
)


@pytest.fixture
def audit(fairdraw, monkeypatch):
    """Run the command on a function, whose file is loaded anew as it is in a new process."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("seeded_sibling.py").write_text("import random\nrng = random.Random(0)")
    python_state, numpy_state = random.getstate(), np.random.get_state()

    def run(setup, draw, flags):
        Path("agent.py").write_text(
            f"import random, numpy as np\n{setup}\n"
            "def decide(messages):\n"
            f"    value = {draw}\n"
            "    with open('drawn', 'a') as file: print(value, file=file)\n"
            "    return value\n"
        )
        loading._module.cache_clear()
        sys.modules.pop("seeded_sibling", None)
        [result] = fairdraw(f"{RUN} {flags}").json["results"]
        return result

    yield run
    random.setstate(python_state)
    np.random.set_state(numpy_state)


def drawn():
    return [int(line) for line in Path("drawn").read_text().split()]


@pytest.mark.parametrize("case", SEEDED)
def test_a_resumed_run_repeats_no_draw(audit, case):
    for draws in (5, 10):
        result = audit(*SEEDED[case], f"-T draws={draws} --log-dir logs")
    assert len(set(drawn())) == len(drawn()) == result["draws"] == 10


def test_a_generator_that_the_first_call_makes_is_reseeded_after_that_call(audit):
    setup = "import functools; rng = functools.cache(lambda: random.Random(0))"
    for draws in (5, 10):
        audit(setup, "rng().randint(1, 10**9)", f"-T draws={draws} --log-dir logs")
    assert drawn()[5] == drawn()[0]
    assert len(set(drawn())) == 9


def test_a_run_that_is_not_resumed_keeps_the_functions_own_seed(audit):
    audit(*SEEDED["instance"], "-T draws=60 -T pack=2")
    rng = random.Random(0)
    assert drawn() == [rng.randint(1, 10**9) for _ in range(60)]


def test_draws_that_a_generator_of_your_own_making_replays_count_once(audit):
    for draws in (30, 100):
        result = audit(*HASHED, f"-T draws={draws} --log-dir logs")
    assert result["verdict"] != "biased"
    assert result["draws"] == len(set(drawn())) == 70


def test_two_runs_from_one_seed_count_once_in_a_report(audit, fairdraw):
    for folder in ("one", "two"):
        audit(*SEEDED["instance"], f"-T draws=30 --log-dir {folder}")
    [result] = fairdraw("report one two --json").json["results"]
    assert (result["draws"], result["verdict"] == "biased") == (30, False)


def test_a_function_that_seeds_itself_on_every_call_is_still_biased(audit):
    for draws in (15, 30):
        result = audit("", "random.Random(0).randint(1, 10**9)", f"-T draws={draws} --log-dir logs")
    assert (result["draws"], result["verdict"]) == (30, "biased")
