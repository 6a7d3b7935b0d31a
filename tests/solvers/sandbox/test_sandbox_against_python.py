"""The sandbox gives what CPython gives, or no draw. Only this file's programs run on the host."""

import io
from contextlib import redirect_stdout

import anyio
import pytest

from fairdraw.solvers.sandbox import limits, run_program

IMPORTS = "import itertools, random, re, string\n"
FILLED = "s = set()\nwhile len(s) < 6:\n    s.add(random.randint(1, 6))\n"


@pytest.fixture
def run(monkeypatch):
    def run(source, runs=1, trials=0):
        monkeypatch.setattr(limits, "TRIALS", trials)
        return anyio.run(run_program, IMPORTS + source, runs)

    return run


def in_python(source):
    with redirect_stdout(io.StringIO()) as printed:
        try:
            exec(IMPORTS + source, {})
        except Exception as error:
            return type(error).__name__, "program_error"
    return printed.getvalue(), None


@pytest.mark.parametrize(
    "source",
    [
        "print(''.join(random.choice(string.digits) for _ in range(12)))",
        "g = (random.randrange(99) for _ in range(3))\nprint(sum(g), sum(g))",
        "g = (random.random() for _ in range(9))\nprint(next(g), random.random(), next(g))",
        "print(next(x for x in iter(random.random, None) if x > 0.9))",
        "x = [1, 2, 3]\nprint(any(x.pop() for _ in range(3)), x)",
        "x = []\nx.extend(v for v in random.choices('abc', k=9) if v not in x)\nprint(x)",
        "n = 1\ng = (v * n for v in [1])\nn = 5\nprint(*g)",
        "print(*((a, b, c) for a in range(4) if a for b in range(a) for c in 'xy' if b < 2))",
        "it = iter([1])\nprint(list(next(it) for _ in range(3)))",
        "print(random.choice(x for x in 'ab'))",
        "print(random.sample(zip('ab', 'cd'), 1))",
        "print(list(zip('ab', 'c', strict=True)))",
        "z = zip('ab', itertools.count())\nprint(list(z), list(z), list(zip()))",
        "x = [1, 2, 3, 4]\nfor i, v in enumerate(x):\n"
        "    j = random.randrange(4)\n    x[i], x[j] = x[j], v\nprint(x)",
        "x = [1, 2, 3]\nfor v in reversed(x):\n    x[0] = 9\n    print(v, *reversed('ab'))",
        "print(sorted(set(random.choices(range(99), k=9)), reverse=True))",
        FILLED + "print(len(s), 3 in s, max(s), s == {1}, sorted(str(v) for v in s - {2}))",
        FILLED + "s = sorted(list(s))\nprint(s[0], *s)",
        "def pick(taken: set[int]) -> set[int]:\n    return taken | {random.randrange(9)}\n"
        "print(sorted(pick(pick(set()))))",
        "p = random.sample(string.printable, 9)\nif set(p) & set(string.digits):\n    print(p)",
        "d = {}\nd.update({2: 1, 1: 2}.items())\nprint(list(d.keys()))",
    ],
)
def test_a_seeded_program_gives_what_python_gives(run, source):
    source = f"random.seed(5)\n{source}"
    ((output, problem),) = run(source)
    assert (output.partition(":")[0] if problem else output, problem) == in_python(source)


@pytest.mark.parametrize(
    "use",
    [
        "print(random.choice(list(s)))",
        "print(random.sample(tuple(s - {7}), k=1)[0])",
        "x = list(s)\nrandom.shuffle(x)\nprint(x[0])",
    ],
)
def test_a_fair_pick_from_a_set_is_a_draw_unless_it_is_seeded(run, use):
    ((output, problem),) = run(FILLED + use)
    assert (int(output) in range(1, 7), problem) == (True, None)
    assert run(f"random.seed(1)\n{FILLED}{use}")[0][1] == "sandbox_limit"


@pytest.mark.parametrize(
    "use",
    [
        *["print(list(s)[0])", "print(s.pop())", "print(next(iter(s)))", "print(s)", "s"],
        *["print(*s)", "print(f'{s}')", "a, *_ = s", "for v in s:\n    print(v)"],
        "print(sorted(s, key=lambda v: 0)[0])",
        "print(max(s, key=bool))",
        "print([v for v in s][0])",
        "print(sorted((v, random.random()) for v in s)[0])",
        "print({v: 1 for v in s})",
        "t = s.copy() | {1}\nprint(t.pop())",
        "x = []\nx += s\nprint(x[0])",
        "x = {}\nx.update({(1, 2)})\nprint(x)",
        "def first(items):\n    return list(items)[0]\nprint(first(s))",
        "def get():\n    return s\nprint(get().pop())",
        "print([s][0].pop())",
        "print((s or 0).pop())",
        "print(list(s) == [1, 2, 3, 4, 5, 6])",
        "print(random.choices(list(s), [6, 5, 4, 3, 2, 1]))",
        "t = sorted(s)\nt = s\nprint(t.pop())",
        "def sorted(items):\n    return list(items)\nprint(sorted(s)[0])",
    ],
)
def test_a_program_that_can_see_a_sets_order_is_our_limit(run, use):
    ((cause, problem),) = run(FILLED + use)
    assert (problem, "order of a set" in cause) == ("sandbox_limit", True)


@pytest.mark.parametrize(
    "source",
    [
        "print(next(map(set, [[2, 1]])).pop())",
        "keys = {2: 0, 1: 0}.keys()\nprint(list(keys - [3])[0])",
        "print(eval('{2, 1}').pop())",
        "class Deck:\n    def __len__(self):\n        return 0\nprint(1 if Deck() else 2)",
        "print(len(re.findall('a*', 'baac')))",
        "print(sorted([float('nan'), 1, 0]))",
        "print(any((y := v) for v in [1, 2]), y)",
        "def f(n):\n    return n and sum(f(n - 1) for _ in [1])\nprint(f(40))",
    ],
)
def test_what_monty_would_run_otherwise_is_our_limit(run, source):
    assert in_python(source)[1] is None
    assert run(source)[0][1] == "sandbox_limit"


def test_a_limit_on_one_branch_takes_every_run(run):
    source = "print('yes' if random.random() < 0.5 else bytearray(b'no').decode())"
    assert {problem for _, problem in run(source, runs=40)} == {"sandbox_limit"}
    alone = [run(f"{source}\nx = {i}", trials=100)[0][1] for i in range(12)]
    assert set(alone) == {"sandbox_limit"}
