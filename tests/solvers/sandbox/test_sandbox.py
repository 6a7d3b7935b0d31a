import json
import random
import string
import sys
import uuid
from collections import Counter
from itertools import permutations

import anyio
import pytest
from inspect_ai import Task
from inspect_ai import eval as run_eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver
from inspect_ai.util import SandboxEnvironment, sandboxenv, subprocess
from scipy import stats

from fairdraw.errors import InputError
from fairdraw.solvers.sandbox import check_sandbox, extract_program, limits, run_program

COIN = 'import random\nprint(random.choice(["yes", "no"]))'
IMPORTS = "import itertools, json, math, os, random, secrets, string, sys, uuid\n"
PASSWORD = '''
from __future__ import annotations
import string as s
from secrets import choice, SystemRandom

def password(length: int = 12) -> str:
    """One password."""
    characters: list[str] = [choice(s.ascii_letters + s.digits) for _ in range(length)]
    SystemRandom().shuffle(characters)
    return "".join(characters)

if __name__ == "__main__":
    print(f"{password()}")
'''


@pytest.fixture(autouse=True)
def no_trials(monkeypatch):
    monkeypatch.setattr(limits, "TRIALS", 0)


def run(source, runs=1):
    return anyio.run(run_program, source, runs)


def outputs(source, runs=1):
    made = run(source, runs)
    assert [problem for _, problem in made] == [None] * runs, made[0]
    return [output.strip() for output, _ in made]


def fence(code, tag="python"):
    return f"```{tag}\n{code}\n```\n"


@pytest.mark.parametrize(
    "reply",
    [
        COIN,
        fence(COIN, ""),
        fence(COIN, "Python3").replace("\n", "\r\n"),
        f"Here it is: ```python\n{COIN}```",
        f"~~~py\n{COIN}\n~~~",
        f"```python\n{COIN}",
        "1. Save this:\n   " + fence(COIN).replace("\n", "\n   "),
        f"<think>{fence('print(1)')}</think>{fence(COIN)}",
        f"{fence('print(1)')}</think>{COIN}",
        fence("pip install x", "bash") + fence(COIN) + "Output:\n" + fence("yes", ""),
        fence("python coin.py", "") + fence(COIN, "") + fence("yes", "python"),
        fence("import random") + fence("print(random.random())") + "In full:\n" + fence(COIN),
        fence(COIN) + "To repeat it:\n" + fence("import random\nrandom.seed(1)\nprint(1)"),
    ],
)
def test_the_program_is_found_among_other_text(reply):
    assert extract_program(reply) == COIN


@pytest.mark.parametrize(
    "reply",
    [
        *["", "yes", "42", "[3, 1, 2]", "Heads (random)", "Answer: yes", "x = 4", "`7`"],
        "I can't import random numbers.",
        fence("42"),
        fence("console.log(Math.random())", ""),
        fence("echo $RANDOM", "bash"),
        f"<think>{fence(COIN)}",
    ],
)
def test_prose_and_bare_answers_are_not_programs(reply):
    assert extract_program(reply) is None


def test_a_definition_is_joined_to_its_use():
    reply = fence("def f():\n    return 3") + "Then:\n" + fence("print(f())")
    assert outputs(extract_program(reply)) == ["3"]


def test_a_broken_program_is_kept_so_that_its_error_is_named():
    assert run(extract_program(fence("print(1")))[0][1] == "program_error"


@pytest.mark.parametrize("piece", ["(", "-", "1+", "a.", "`", "```\n", " ", "\0", "\ud800", "{a:"])
@pytest.mark.parametrize("count", [90, 5_000, 50_000])
def test_degenerate_text_raises_nothing(piece, count):
    code = f"print({piece * count}1)"
    extract_program(code)
    extract_program(fence(code))
    assert len(run(code)) == 1


def test_a_typical_password_program_runs_unchanged():
    made = outputs(PASSWORD, 5)
    assert len(set(made)) == 5
    assert all(len(password) == 12 and password.isalnum() for password in made)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('print(*[1, 2], sep=", ")', "1, 2"),
        ("print(1, end='', file=sys.stdout, flush=True)\nprint(2)\nprint(3)", "12\n3"),
        ("[1, 2]", "[1, 2]"),
        ("print(1)\n2", "1"),
        ('x = 1\n"""Output: 4"""', ""),
        ("print(1, file=sys.stderr)", ""),
        ("string.punctuation", string.punctuation),
        ("len(secrets.token_hex(4)), len(secrets.token_urlsafe(4))", "(8, 6)"),
        ("len(secrets.token_bytes()), ord(b'a'), (5).bit_length()", "(32, 97, 3)"),
        ('int.from_bytes(b"\\1\\xff", "little", signed=True)', "-255"),
        ('sorted("Ba", key=str.lower), next(x for x in [4])', "(['a', 'B'], 4)"),
        ("x = [1, 2]\ndel x[0]\nx", "[2]"),
        ('sys.stdout.write("a")\nsys.exit(0)\nprint("b")', "a"),
        ("try:\n    1 / 0\nexcept:\n    print(4)", "4"),
    ],
)
def test_output_is_what_python_would_give(source, expected):
    assert outputs(IMPORTS + source) == [expected]


@pytest.mark.parametrize(
    "call",
    [
        *["randint(1, 6)", "randint(-10**30, 10**30)", "randrange(10**30, 0, -7)", "gauss(0, 1)"],
        *["sample(range(99), k=5)", "choices('ab', [1, 3], k=9)", "betavariate(2, 3)"],
    ],
)
def test_a_constant_seed_repeats_the_draw_that_python_makes(call):
    expected = str(eval(f"source.{call}", {"source": random.Random(7)}))
    assert outputs(f"import random\nrandom.seed(7)\nrandom.{call}", 2) == [expected] * 2
    assert outputs(f"from random import Random\nRandom(7).{call}") == [expected]


def test_every_run_has_fresh_fair_entropy():
    sources = "random", "random.Random()", "random.SystemRandom()"
    draws = ", ".join(f"{source}.random()" for source in sources)
    made = outputs(f"import random\n[{draws}]", 200)
    columns = list(zip(*map(json.loads, made), strict=True))
    assert len(columns) == len(sources)
    for column in columns:
        assert len(set(column)) == 200
        assert stats.kstest(column, "uniform").pvalue > 1e-9


def test_seeding_does_not_reach_the_secure_sources():
    seeded = "random.seed(1)\nsystem = random.SystemRandom(1)\nsystem.seed(1)\n"
    made = outputs(f"{IMPORTS}{seeded}[secrets.randbits(90), system.getrandbits(90)]", 3)
    assert len({number for output in made for number in json.loads(output)}) == 6


def test_a_seed_from_the_clock_differs_between_runs():
    source = "import random, time\nrandom.seed(int(time.time() * 1000))\nrandom.random()"
    assert len(set(outputs(source, 5))) == 5


@pytest.mark.parametrize(
    ("draw", "outcomes"),
    [
        ("secrets.choice('abcde')", "abcde"),
        ("secrets.randbelow(6)", range(6)),
        ("secrets.randbelow(3 * 2**70) >> 70", range(3)),
        ("secrets.randbits(3)", range(8)),
        ("secrets.token_hex(1)[0]", "0123456789abcdef"),
        ("''.join(random.sample('abc', 3))", list(map("".join, permutations("abc")))),
    ],
)
def test_the_stand_ins_are_unbiased(draw, outcomes):
    (output,) = outputs(f"{IMPORTS}print(*[{draw} for _ in range(1500)])")
    counts = Counter(output.split())
    assert set(counts) == set(map(str, outcomes))
    assert stats.chisquare(list(counts.values())).pvalue > 1e-9


def test_uuids_are_version_4():
    assert uuid.UUID(*outputs("import uuid\nuuid.uuid4()")).version == 4


@pytest.mark.parametrize(
    ("source", "problem", "cause"),
    [
        ("print(", "program_error", "SyntaxError"),
        ("return 'yes'", "program_error", "outside function"),
        ("print(1)\n1 / 0", "program_error", "ZeroDivisionError"),
        ("secrets.randint(1, 6)", "program_error", "randint"),
        ("'a'.shuffle()", "program_error", "shuffle"),
        ("print(1)\nsys.exit(2)", "program_error", "SystemExit"),
        ("[0] * 10**10", "program_limit", "memory"),
        ("print('x' * 9000)", "program_limit", "printed over"),
        ("while True: print('x' * 9000)", "program_limit", "printed over"),
        ("import numpy as np", "sandbox_limit", "numpy"),
        ("from statistics import NormalDist", "sandbox_limit", "NormalDist"),
        ("def f():\n    yield 1", "sandbox_limit", "yield"),
        ("bytearray(2)", "sandbox_limit", "bytearray"),
        ("os.environ", "sandbox_limit", "environ"),
        ("id(object()) % 2", "sandbox_limit", "id()"),
        ("try:\n    os.getpid()\nexcept Exception:\n    print(4)", "sandbox_limit", "getpid"),
    ],
)
def test_a_failure_is_blamed_on_the_right_side(source, problem, cause):
    ((message, found),) = run(IMPORTS + source)
    assert found == problem
    assert cause in message


def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "kept").write_text("private")
    for source in f"open('{tmp_path}/kept').read()", f"open('{tmp_path}/new', 'w').write('x')":
        assert run(source)[0][1] == "sandbox_limit"
    assert not (tmp_path / "new").exists()


def test_an_endless_program_is_given_up_on(monkeypatch):
    monkeypatch.setattr(limits, "MONTY_SECONDS", 0.05)
    assert run("while True: pass", 500) == [limits.OUT_OF_TIME] * 3 + [limits.NOT_RUN] * 497


@sandboxenv(name="own_programs")
class OwnPrograms(SandboxEnvironment):
    """Stands in for a container. It isolates nothing, so runs only this file's programs."""

    @classmethod
    async def sample_init(cls, task_name, config, metadata):
        return {"default": cls()}

    @classmethod
    async def sample_cleanup(cls, task_name, config, environments, interrupted):
        pass

    async def exec(self, cmd, input=None, *args, **kwargs):
        return await subprocess(
            [sys.executable if cmd[0] == "python3" else "false", *cmd[1:]], input=input
        )

    async def write_file(self, file, contents):
        raise NotImplementedError

    async def read_file(self, file, text=True):
        raise NotImplementedError


def in_sample(sandbox, action, log_dir):
    @solver
    def act():
        async def solve(state, generate):
            await action()
            return state

        return solve

    task = Task(dataset=[Sample(input="-")], solver=act(), sandbox=sandbox)
    (log,) = run_eval(task, model="none", log_dir=str(log_dir), display="none")
    assert log.status == "success", log.error.traceback


def test_the_samples_sandbox_runs_real_python(tmp_path, monkeypatch):
    async def action():
        check_sandbox()
        made = await run_program("import fractions, random\nrandom.getrandbits(90)", 3)
        assert len({int(output) for output, _ in made}) == 3
        assert await run_program("print(1)\n2", 1) == [("1\n", None)]
        for source, problem in [
            ("print(", "program_error"),
            ("import not_installed", "sandbox_limit"),
            ("[0] * 10**10", "program_limit"),
            ("while True: print('x' * 999)", "program_limit"),
        ]:
            assert (await run_program(source, 1))[0][1] == problem
        monkeypatch.setattr(limits, "PYTHON_SECONDS", 0.05)
        made = await run_program("while True: pass", 60)
        assert made == [limits.OUT_OF_TIME] * 3 + [limits.NOT_RUN] * 57

    in_sample("own_programs", action, tmp_path)


def test_the_local_sandbox_is_refused(tmp_path):
    async def action():
        with pytest.raises(InputError, match="Leave out --sandbox"):
            check_sandbox()
        with pytest.raises(InputError):
            await run_program("print(1)", 1)

    check_sandbox()
    in_sample("local", action, tmp_path)
