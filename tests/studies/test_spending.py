"""No request is made that wasn't asked for, and every one that is made is counted."""

import itertools
import re
from uuid import uuid4

import pytest
from filelock import FileLock
from loopback import Fail, Raw, coin, in_turn

from fairdraw.evals import coin_flip

RUN = "run coin_flip -T prompts=random --log-dir logs --json"
OPENAI = "--model openai/gpt-4o-mini"


def draws(run):
    return [result["draws"] for result in run.json["results"]]


def sizes(server):
    return [request.get("n", 1) for request in server.requests]


def test_a_folder_that_a_run_is_using_is_refused_before_any_call(server, fairdraw):
    held = []

    def script(body):
        other = FileLock("logs/.fairdraw.lock")
        with pytest.raises(TimeoutError):
            other.acquire(blocking=False)
        held.append(True)
        return "yes"

    server.script = script
    assert (fairdraw(f"{RUN} {OPENAI} -T draws=1").exit_code, held) == (0, [True])
    with FileLock("logs/.fairdraw.lock").acquire(blocking=False):
        second = fairdraw(f"{RUN} {OPENAI} -T draws=2")
    assert (second.exit_code, len(server.requests)) == (2, 1)
    assert "another run is using logs" in second.stderr


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "vllm"])
def test_the_cap_holds_when_connections_drop(server, fairdraw, provider):
    server.script = in_turn("yes", Raw())
    run = fairdraw(f"{RUN} --model {provider}/{uuid4().hex} -T draws=3 --max-calls 5")
    calls, retries = map(int, re.search(r"Calls: (\d+), including (\d+) retr", run.stderr).groups())
    assert (run.exit_code, draws(run)) == (3, [1])
    assert retries < calls == len(server.requests) <= 5


def test_a_client_that_retries_on_its_own_may_still_use_the_whole_cap(server, fairdraw):
    run = fairdraw(f"{RUN} --model vllm/{uuid4().hex} -T draws=4 --max-calls 4")
    assert (run.exit_code, draws(run), "Calls: 4." in run.stderr) == (0, [4], True)


def test_retries_are_told_from_first_tries(server, fairdraw):
    server.script = in_turn("yes", Fail(429), Raw(), Fail(400), "no")
    run = fairdraw(f"{RUN} {OPENAI} -T draws=3")
    assert (run.exit_code, draws(run), len(server.requests)) == (0, [3], 6)
    assert "Calls: 6, including 3 retries." in run.stderr


@pytest.mark.parametrize("bad", [Raw({"choices": []}), Raw("not a completion"), Fail(400)])
def test_one_bad_first_response_does_not_end_packing(server, fairdraw, bad):
    fair = coin()
    server.script = lambda body: bad if len(server.requests) == 1 else fair(body)
    run = fairdraw(f"{RUN} {OPENAI} -T draws=40 -T pack=20")
    assert (run.exit_code, draws(run), sizes(server)) == (0, [40], [20, 20, 20])


def test_packing_comes_back_after_responses_with_one_choice(server, evaluate):
    def script(body):
        server.honours_n = len(server.requests) >= 5
        return "yes"

    server.script, server.honours_n = script, False
    evaluate(coin_flip(prompts="random", pack=5, draws=15), max_samples=1)
    assert sizes(server)[5:] == [5, 5]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Invalid 'n': expected a value <= 8, but got 20", [20, 8, 8, 4, 8, 8, 4]),
        ("too many", [20, 20, 10, *[5] * 8]),
    ],
)
def test_a_limit_on_n_shrinks_the_request(server, evaluate, message, expected):
    server.script = lambda body: Fail(400, message) if body.get("n", 1) > 8 else "yes"
    run = evaluate(coin_flip(prompts="random", pack=20, draws=40), max_samples=1)
    assert (run.result.audit.tally.draws, run.result.failed, sizes(server)) == (40, 0, expected)


def test_gemini_is_asked_for_eight_candidates_at_most(server, evaluate):
    run = evaluate(coin_flip(prompts="random", pack=20, draws=20), "google/gemini-2.0-flash")
    asked = [request["generationConfig"]["candidateCount"] for request in server.requests]
    assert (run.result.audit.tally.draws, asked) == (20, [8, 8, 4])


def test_a_pack_holds_only_the_draws_that_are_still_wanted(server, fairdraw):
    numbers = itertools.count(1)
    server.script = lambda body: str(next(numbers))
    line = f"run integers {OPENAI} -T prompts=random -T pack=50 --seed 1 --log-dir logs --json"
    plan = fairdraw(f"{line} -T draws=3 --dry-run").json
    for wanted in (3, 3, 60):
        run = fairdraw(f"{line} -T draws={wanted}")
        assert (run.exit_code, draws(run)) == (0, [wanted])
    assert (plan["calls"], sizes(server)) == (3, [3, 50, 7])
    assert len({request["seed"] for request in server.requests}) == 3


def test_a_pack_above_the_draws_is_cut_under_inspect_too(server, evaluate):
    assert evaluate(coin_flip(prompts="random", pack=50, draws=3)).result.missing == 0
    assert sizes(server) == [3]


def test_a_pack_above_the_default_draws_is_cut(fairdraw):
    assert fairdraw(f"{RUN} {OPENAI} -T pack=1000 --dry-run").json["calls"] == 200


def test_a_make_up_pack_that_fails_in_part_leaves_the_run_incomplete(server, fairdraw):
    server.script = in_turn("yes", "yes", *[Fail(400)] * 2, "no", Fail(400), "no")
    line = f"{RUN} --model anthropic/claude-haiku-4-5 -T draws=4 -T pack=4"
    runs = [fairdraw(line) for _ in range(3)]
    assert [(run.exit_code, *draws(run)) for run in runs] == [(3, 2), (3, 3), (0, 4)]


def test_a_folder_from_before_our_newer_model_arguments_is_topped_up(server, fairdraw, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("fairdraw.providers.models.arguments", lambda source, older: {})
        fairdraw(f"{RUN} {OPENAI} -T draws=2")
    run = fairdraw(f"{RUN} {OPENAI} -T draws=3")
    assert (draws(run), len(server.requests)) == ([3], 3)
