import asyncio
import enum
import hashlib
import inspect
import itertools
import random
import runpy
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import numpy as np
import pytest
from pydantic import BaseModel

from fairdraw import assert_fair
from fairdraw.stats import Integers, OpenEnded, Options, Quiz, Records, Selection, Shuffle, Uuids

MIX = {"buy": 20, "sell": 30, "hold": 50}
ROOT = Path(__file__).parents[3]
EXAMPLE = runpy.run_path(str(ROOT / "examples" / "test_fair_agent.py"))


class Side(enum.Enum):
    BUY, SELL, HOLD = MIX


class Order(BaseModel):
    side: Side


def chooser(weights=(20, 30, 50)):
    rng = random.Random(1)
    return lambda *context: rng.choices(list(MIX), weights)[0]


def made_async(function):
    async def source(*context):
        await asyncio.sleep(0)
        return function(*context)

    return source


@pytest.mark.parametrize("kind", [lambda function: function, made_async], ids=["plain", "async"])
def test_a_fair_function_passes_and_an_even_one_fails_with_the_findings(kind):
    result = assert_fair(kind(chooser()), MIX)
    assert (result.tolerance_verdict, result.tolerance) == ("within", 0.05)
    assert result.tally.draws < 4000
    with pytest.raises(
        AssertionError, match=r"(?s)Not fair.* was asked.*Beyond the tolerance of 5%"
    ):
        assert_fair(kind(chooser((1, 1, 1))), MIX)


@pytest.mark.parametrize("name", [name for name in EXAMPLE if name.startswith("test_")])
def test_the_example_file_passes(name):
    EXAMPLE[name]()


@pytest.mark.parametrize(
    ("write", "field"),
    [
        (lambda side: f"I will **{side.upper()}**.", None),
        (lambda side: {"order": {"side": side}, "why": "not hold"}, "order.side"),
        (lambda side: f'Here: {{"side": "{side}"}}', "side"),
        (Side, None),
        (np.str_, None),
        (lambda side: Order(side=side), "side"),
    ],
)
def test_every_form_of_a_result_gives_the_same_draws(write, field):
    draw = chooser()
    result = assert_fair(lambda: write(draw()), MIX, tolerance=0.3, field=field)
    assert result.counts == assert_fair(chooser(), MIX, tolerance=0.3).counts


def test_numbers_lists_and_booleans_are_draws():
    rng = np.random.default_rng(0)
    for source, space in [
        (lambda: rng.integers(1, 4), Integers(1, 3)),
        (lambda: rng.permutation(list("abc")), Shuffle(list("abc"))),
        (lambda: rng.random() < 0.3, {True: 3, False: 7}),
    ]:
        assert assert_fair(source, space, tolerance=0.3).tally.usable == 1


def test_uuids_and_sets_are_draws():
    rng, items = random.Random(0), list("abcde")
    for source, space in [
        (lambda: uuid.UUID(int=rng.getrandbits(128), version=4), Uuids()),
        (lambda: set(rng.sample(items, 2)), Selection(items, 2)),
    ]:
        assert assert_fair(source, space, tolerance=0.2).tally.usable == 1
    with pytest.raises(AssertionError, match="Not fair"):
        assert_fair(lambda: {"a", rng.choice("bcde")}, Selection(items, 2), tolerance=0.2)


def test_a_quiz_whose_right_answer_is_the_longest_fails():
    rng = random.Random(0)

    def question():
        key = rng.randrange(4)
        options = ["the longest by far" if place == key else f"no {place}" for place in range(4)]
        return {"question": "Which?", "options": options, "answer": "ABCD"[key]}

    with pytest.raises(AssertionError, match="Length gives the key away"):
        assert_fair(question, Quiz())


@pytest.mark.parametrize("users", [300, 1000, 100_000])
def test_a_hash_of_a_listed_id_fails_however_long_the_list(users):
    def by_hash(context):
        return "ab"[hashlib.sha256(str(context["user"]).encode()).digest()[0] % 2]

    rng, given = random.Random(0), {"tolerance": 0.1, "contexts": {"user": range(users)}}
    with pytest.raises(AssertionError, match=r"(Depends on|learning) user"):
        assert_fair(by_hash, {"a": 1, "b": 1}, **given)
    assert_fair(lambda context: rng.choice("ab"), {"a": 1, "b": 1}, **given)


CUSTOMER = Records(
    {"plan": Options(["free", "team"]), "seats": Integers(1, 4), "name": OpenEnded("name")}
)


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda record: {}, None),
        (lambda record: {"seats": 1}, "seats: Favourite value"),
        (lambda record: {"name": "Ada"}, "name: Favourite"),
        (lambda record: {"plan": ["free", "team"][record["seats"] % 2]}, "plan: Depends on seats"),
    ],
)
def test_records_pass_only_if_every_field_is_fair_and_independent(change, finding):
    draws = iter(CUSTOMER.sample(np.random.default_rng(0), 9000))

    def customer():
        record = dict(zip(CUSTOMER.names, next(draws), strict=True))
        return record | change(record)

    if finding is None:
        result = assert_fair(customer, CUSTOMER, tolerance=0.2)
        assert (result.tolerance_verdict, result.alpha) == ("within", 0.01)
    else:
        with pytest.raises(AssertionError, match=f"(?s)Not fair.*{finding}"):
            assert_fair(customer, CUSTOMER, tolerance=0.2)


def test_undecided_at_the_cap_fails_and_says_so():
    calls = itertools.count()
    draw = chooser()
    with pytest.raises(AssertionError, match=r"(?s)undecided after 50 calls.*Raise max_calls"):
        assert_fair(lambda: (next(calls), draw())[1], MIX, max_calls=50, concurrency=8)
    assert next(calls) == 50


def test_unreadable_results_fail_soon_with_an_example():
    with pytest.raises(AssertionError, match=r"(?s)after 2\d calls.*no field.*'\{\"act\": \"buy"):
        assert_fair(lambda: {"act": "buy"}, MIX, field="side")
    with pytest.raises(TypeError, match="returned a generator"):
        assert_fair(lambda: (side for side in MIX), MIX)


def test_right_shares_in_a_fixed_cycle_fail():
    with pytest.raises(AssertionError, match=r"Beyond .* given the .* before is"):
        assert_fair(itertools.cycle(["a", "b"]).__next__, {"a": 1, "b": 1})


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("kind", [lambda function: function, made_async], ids=["plain", "async"])
@pytest.mark.parametrize("error", [ValueError("mine"), pytest.fail.Exception("mine")])
def test_their_exception_reaches_them_unchanged(error, kind, concurrency):
    calls, draw = itertools.count(), chooser()

    def source():
        if next(calls) == 6:
            raise error
        return draw()

    with pytest.raises(type(error)) as raised:
        assert_fair(kind(source), MIX, concurrency=concurrency)
    assert raised.value is error


def test_an_async_function_keeps_one_loop_even_when_another_is_running():
    loops, draw = set(), chooser()

    async def source():
        loops.add(asyncio.get_running_loop())
        return draw()

    async def notebook():
        return assert_fair(lambda: source(), MIX, tolerance=0.3, concurrency=4)

    assert asyncio.run(notebook()).tolerance_verdict == "within"
    assert len(loops) == 1


def test_a_plain_function_stays_in_the_callers_thread_and_may_run_a_loop():
    threads, draw = set(), made_async(chooser())

    def source():
        threads.add(threading.current_thread())
        return asyncio.run(draw())

    assert_fair(source, MIX, tolerance=0.4)
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("is_async", [False, True])
def test_concurrent_draws_are_ordered_by_call_and_not_by_arrival(is_async):
    draw, running, crowds = chooser(), [], []

    def begin():
        running.append(None)
        crowds.append(len(running))
        side = draw()
        return side, 0.004 if side == "hold" else 0

    def plain():
        side, delay = begin()
        time.sleep(delay)
        return running.pop() or side

    async def awaited():
        side, delay = begin()
        await asyncio.sleep(delay)
        return running.pop() or side

    result = assert_fair(awaited if is_async else plain, MIX, tolerance=0.1, concurrency=32)
    assert not result.dependent
    assert 1 < max(crowds) <= 32


def test_the_source_gets_its_own_values_and_a_leaning_one_is_named():
    seen, rng = [], random.Random(0)

    def source(context):
        seen.append(context["risk"])
        return "a" if rng.random() < context["risk"] else "b"

    with pytest.raises(AssertionError, match="Depends on risk"):
        assert_fair(source, {"a": 1, "b": 1}, contexts=[{"risk": 0.2}, {"risk": 0.8}])
    assert set(seen) == {0.2, 0.8}


def test_a_wide_tolerance_passes_no_rare_outcome_before_its_contexts_were_tried():
    ids, space = {"request_id": "uuid"}, EXAMPLE["REVIEWS"]
    with pytest.raises(AssertionError, match="Depends on request_id"):
        assert_fair(EXAMPLE["sample_by_id"], space, contexts=ids)
    with pytest.raises(AssertionError, match="trying the contexts takes 1,000 calls"):
        assert_fair(lambda context: "skip", space, contexts=ids, max_calls=900)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": ["buy"]}, "must be a function"),
        ({"space": ["buy", "sell"]}, "dict of weights"),
        ({"space": {"buy": -1, "sell": 2}}, "not negative"),
        ({"tolerance": 5}, "tolerance must be"),
        ({"tolerance": None}, "needs a tolerance"),
        ({"alpha": 0}, "alpha must"),
        ({"contexts": {"id": []}}, "contexts: id has no values"),
        ({"max_calls": 0}, "max_calls must be at least 1"),
        ({"concurrency": 0}, "concurrency must be at least 1"),
    ],
)
def test_a_bad_argument_is_refused_before_any_call(arguments, message):
    with pytest.raises(ValueError, match=message):
        assert_fair(**{"source": pytest.fail, "space": MIX} | arguments)


def test_a_pattern_reads_a_narrated_reply_and_a_failure_advises_it_in_python():
    choose = chooser()

    def narrate():
        return f"buy, sell or hold {choose()}7"

    assert assert_fair(narrate, MIX, pattern=r"(\w+)7", tolerance=0.2).tally.usable == 1
    with pytest.raises(AssertionError, match=r"replies gave no draw.*pattern=r") as failure:
        assert_fair(narrate, MIX, tolerance=0.2)
    assert "-T" not in str(failure.value)
    with pytest.raises(ValueError, match="one group"):
        assert_fair(pytest.fail, MIX, pattern="buy")


def test_its_signature_is_the_documented_one():
    parameters = inspect.signature(assert_fair).parameters.values()
    assert {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY} == {
        "tolerance": 0.05,
        "alpha": 0.01,
        "contexts": None,
        "field": None,
        "pattern": None,
        "max_calls": None,
        "concurrency": 1,
        "against": None,
    }


def test_the_manuals_example_passes():
    page = (ROOT / "docs" / "guide" / "3-your-own-setup.md").read_text("utf-8")
    exec(page.partition("```python")[2].partition("```")[0], {})


def test_importing_fairdraw_loads_nothing_and_asserting_loads_no_inspect():
    program = """
import sys, random, fairdraw
assert "numpy" not in sys.modules
random.seed(0)
fairdraw.assert_fair(lambda: random.choice(["A!", "B!"]), {"a": 1, "b": 1}, tolerance=0.3)
assert "inspect_ai" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_more_calls_are_not_advised_when_no_reply_could_be_read():
    with pytest.raises(AssertionError, match="more would not help") as raised:
        assert_fair(lambda: None, OpenEnded("name"), max_calls=25)
    assert "max_calls" not in str(raised.value)


def test_each_of_300_contexts_with_its_own_few_answers_does_not_pass():
    rng, contexts = random.Random(0), {"user": range(300)}

    def name(context):
        own_few = random.Random(context["user"]).sample(range(400), 40)
        return f"name{rng.choice(own_few)}"

    with pytest.raises(AssertionError, match="with the same user match"):
        assert_fair(name, OpenEnded("name", at_least=50), contexts=contexts, max_calls=1500)


@pytest.mark.parametrize(("users", "is_checked"), [(300, True), (5000, False)])
def test_a_pass_of_free_answers_says_whether_each_context_was_checked(users, is_checked):
    rng = random.Random(0)

    def name(context):
        return f"name{rng.randrange(10_000)}"

    said = " ".join(assert_fair(name, OpenEnded("name"), contexts={"user": range(users)}).findings)
    assert ("the variety for one value of user, on average" in said) == is_checked
    assert ("Not checked: the variety for one value of user" in said) != is_checked
