"""Sources that must not pass, through the real commands. benchmarks/passes.py has their rates."""

import random
from pathlib import Path

import pytest
from loopback import Fail, Raw, coin

from fairdraw.evals import choice

ASKED = "-T options=yes,no,review -T weights=48,47,5 -T tolerance=0.2"
LIVE = f"choice --model openai/gpt-4o -T prompts=random {ASKED}"


def never_reviews(seed=0):
    return coin(seed)


def reviews(seed=0):
    rng = random.Random(seed)
    return lambda body: rng.choices(["yes", "no", "review"], [48, 47, 5])[0]


@pytest.mark.parametrize(("source", "status"), [(never_reviews, 3), (reviews, 0)])
def test_an_option_that_never_comes_up_blocks_run_and_analyze(server, fairdraw, source, status):
    server.script = source()
    assert fairdraw(f"run {LIVE} --fail-on-bias").exit_code == status
    Path("replies.txt").write_text("\n".join(server.served))
    assert fairdraw(f"analyze choice replies.txt {ASKED} --fail-on-bias").exit_code == status


def test_an_option_that_never_comes_up_is_not_within_under_inspect(server, evaluate):
    server.script = never_reviews()
    task = choice(options="yes,no,review", weights="48,47,5", prompts="random", tolerance=0.2)
    audit = evaluate(task).result.audit
    assert (audit.tolerance_verdict, "review" in audit.warnings[-1]) == ("undecided", True)


def test_fix_does_not_pass_a_source_that_never_gives_an_option(fairdraw):
    Path("agent.py").write_text(
        "import random\n"
        "rng = random.Random(0)\n"
        "def answer(messages):\n"
        "    return rng.choice(['yes', 'no'])\n"
    )
    run = fairdraw(f"fix choice --model python/agent.py:answer -T prompts=random {ASKED}")
    assert (run.exit_code, "Nothing needs fixing" in run.stdout) == (3, False)


@pytest.mark.parametrize(
    ("failure", "retries", "status"),
    [(Raw(), 8, 3), (Fail(504), 8, 3), (Fail(504), 0, 3), (Fail(429), 8, 0)],
    ids=["dropped", "timed out", "timed out, and its sample was run again", "rate limit"],
)
def test_calls_that_may_fail_by_their_answer_count_against_a_pass(
    server, fairdraw, failure, retries, status
):
    flip, failing = coin(1), range(3, 60, 4 if retries == 0 else 2)
    server.script = lambda body: failure if len(server.requests) in failing else flip(body)
    line = "run coin_flip --model openai/gpt-4o -T prompts=random -T draws=60 -T tolerance=0.33"
    run = fairdraw(f"{line} --config max_retries={retries} --log-dir logs --fail-on-bias --json")
    [result] = run.json["results"]
    assert (result["draws"], run.exit_code) == (60, status)
    said = f"Calls for {len(failing)} replies timed out or were dropped"
    assert any(said in warning for warning in result["warnings"]) == (status == 3)
    assert fairdraw("report logs --fail-on-bias").exit_code == status
