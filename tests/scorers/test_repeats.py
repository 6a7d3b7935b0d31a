"""Servers that replay, reset or ignore are named, and a fair source never is."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest
from loopback import Say, coin

from fairdraw.cells.epochs import Epoch
from fairdraw.evals import coin_flip
from fairdraw.formats.eval_log import Setup, Spec
from fairdraw.scorers import repeats
from fairdraw.scorers.gather import gather
from fairdraw.stats import Options
from fairdraw.stats.data.reading import Reading

RUN = "run coin_flip --model openai/gpt-4o-mini -T prompts=random --json"


def said(result, words):
    return any(words in warning for warning in result.audit.warnings)


def behind_cache(server, key):
    """Answer with a fair coin, but give every request with the same `key` the same response."""
    cache, fair = {}, coin()

    def script(body):
        with server.lock:
            return cache.setdefault(key(body), Say(fair(body), id=f"chatcmpl-{len(cache)}"))

    server.script, server.honours_n = script, False
    return cache


def test_a_run_gets_past_a_cache_with_no_flag(server, fairdraw):
    cache = behind_cache(server, json.dumps)
    [result] = fairdraw(f"{RUN} -T draws=30 -T pack=30").json["results"]
    assert result["verdict"] == "no_bias_found"
    assert not any("cache" in text or "same seed" in text for text in result["warnings"])
    assert (result["draws"], result["failed_calls"]) == (30, 0)
    assert len(cache) == 30  # so each draw is from a response of its own


def test_inspect_eval_gets_past_a_cache_too(server, inspect):
    cache = behind_cache(server, json.dumps)
    log = inspect("eval fairdraw/coin_flip --model openai/gpt-4o-mini -T prompts=random -T draws=6")
    assert (log.status, len(cache)) == ("success", 6)


def test_no_seed_is_sent_where_there_is_no_cache(server, fairdraw):
    fairdraw(f"{RUN} -T draws=4")
    assert ["seed" in body for body in server.requests] == [False] * 4


def test_a_cache_that_ignores_the_seed_leaves_both_verdicts_open(server, fairdraw):
    behind_cache(server, lambda body: json.dumps(body["messages"]))
    run = fairdraw(f"{RUN} -T draws=30 -T pack=30 -T tolerance=0.05 --fail-on-bias")
    [result] = run.json["results"]
    assert (result["verdict"], result["tolerance_verdict"]) == ("inconclusive", "undecided")
    assert (run.exit_code, result["randomness"], result["findings"]) == (3, None, [])
    [warning] = [text for text in result["warnings"] if "cache is in the way" in text]
    assert "--seed" not in warning


@pytest.mark.parametrize(("seeds", "draws"), [((0, 0), 60), ((0, 1), 100)])
def test_draws_that_a_restarted_server_replays_count_once(server, fairdraw, seeds, draws):
    model = f"vllm/serving-{draws}"  # Inspect remembers each name's address, from test to test
    line = f"run coin_flip --model {model} -T prompts=random -T pack=20 --json"
    for seed, size in zip(seeds, (40, 100), strict=True):
        server.script = coin(seed)
        run = fairdraw(f"{line} --config max_connections=1 -T draws={size} --log-dir logs")
    [result] = run.json["results"]
    assert result["draws"] == draws
    assert any("they are left out" in text for text in result["warnings"]) == (draws == 60)


def test_one_id_for_every_response_is_no_cache(server, evaluate):
    fair = coin()
    server.script = lambda body: Say(fair(body), id="chatcmpl-1")
    result = evaluate(coin_flip(prompts="random", pack=10, draws=40)).result
    assert result.audit.verdict == "no_bias_found"


def test_a_generator_that_is_reset_is_named(server, evaluate):
    flips = iter(["yes", "no", "no", "yes", "no", "yes", "yes", "no", "no", "yes"] * 2)
    server.script = lambda body: next(flips)
    result = evaluate(coin_flip(prompts="random", pack=10, draws=20), max_samples=1).result
    assert said(result, "Every pack was identical")

    server.script, server.honours_n = lambda body: "yes", False
    result = evaluate(coin_flip(prompts="random", pack=20, draws=20)).result
    assert (result.audit.verdict, said(result, "resets its random generator")) == ("biased", True)


@pytest.mark.parametrize(("p", "warned"), [(0.5, True), (1, False)])
def test_replies_that_vary_at_temperature_zero_are_named(server, evaluate, p, warned):
    server.script = coin(p=p)
    result = evaluate(coin_flip(prompts="random", pack=20, draws=20), temperature=0).result
    assert said(result, "may ignore the temperature") is warned
    assert not said(result, "identical")


@pytest.mark.parametrize(("honoured", "draws"), [(True, 40), (False, 80)])
def test_a_second_run_is_kept_whole_if_the_seed_was_ignored(server, fairdraw, honoured, draws):
    streams, fair = {}, coin()
    for folder in "ab":
        streams.clear()
        server.script = lambda body: (
            streams.setdefault(body["seed"], coin(body["seed"])) if honoured else fair
        )(body)
        fairdraw(f"{RUN} -T draws=40 -T pack=20 --seed 1 --log-dir {folder}")
    assert [result["draws"] for result in fairdraw("report a b --json").json["results"]] == [draws]


def run_of(flips, *, pack=1, run="a", seed=None, new_id=lambda: ""):
    """One run's epochs, each from one response."""
    spec, epochs = Spec(target=Options().to_json(), pack=pack), []
    for start in range(0, len(flips), pack):
        first, *rest = (Reading((flip,)) for flip in flips[start : start + pack])
        first = replace(first, response=(new_id(), str(flips[start : start + pack])))
        epochs.append(Epoch(spec, Setup(seed=seed), len(epochs) + 1, [first, *rest], run=run))
    return epochs


@pytest.mark.parametrize("share", [0.5, 0.04])
@pytest.mark.parametrize("pack", [1, 10])
def test_a_fair_source_is_taken_for_neither_a_cache_nor_a_reset(share, pack):
    rng = random.Random(0)
    for _ in range(150):
        flips = rng.choices(["yes", "no"], [share, 1 - share], k=200)
        # The last response is like the first by chance, and gets its id by chance too.
        ids = map(str, [*range(200 // pack), 0])
        collided = run_of(flips + flips[:pack], pack=pack, new_id=ids.__next__)
        distinct = collided[:-1]
        for epochs in (distinct, collided):
            assert (repeats.runs_that_reuse_ids(epochs), repeats.cached(epochs)) == (set(), False)
        assert not list(repeats.repeat_warnings(distinct[0].cell(""), distinct, biased=False))


@pytest.mark.parametrize("share", [0.5, 0.04])
@pytest.mark.parametrize("pack", [1, 10])
def test_a_fair_source_whose_ids_collide_is_not_taken_for_a_cache(share, pack):
    rng, judged = random.Random(0), Counter()
    for ids in [1, 999, 20_000] * 50:
        flips = rng.choices(["yes", "no"], [share, 1 - share], k=200)
        epochs = run_of(flips, pack=pack, new_id=lambda ids=ids: str(rng.randrange(ids)))
        if not repeats.runs_that_reuse_ids(epochs):
            assert not repeats.cached(epochs)
            judged[ids] += 1
    assert judged[1] == 0
    assert judged[20_000] >= 20


def test_runs_are_kept_or_left_out_whole_and_independent_ones_nearly_always_kept():
    rng = random.Random(0)

    def kept(replayed):
        first = rng.choices(["yes", "no"], k=100)
        second = [flip if rng.random() < replayed else rng.choice(["yes", "no"]) for flip in first]
        return len(repeats.independent(run_of(first, seed=1) + run_of(second, run="b", seed=1)))

    independent = [kept(0) for _ in range(200)]
    assert set(independent) <= {100, 200}
    assert independent.count(200) >= 194
    assert {kept(0.7) for _ in range(20)} == {100}


def test_two_unseeded_runs_count_once_only_if_one_replays_the_other():
    rng = random.Random(0)
    for share in [0.5, 0.9] * 100:
        first, other = (rng.choices(["yes", "no"], [share, 1 - share], k=300) for _ in range(2))
        epochs = run_of(first, pack=50)
        assert len(repeats.independent(epochs + run_of(other, pack=50, run="b"))) == 12
        assert repeats.independent(epochs + run_of(first, pack=50, run="b")) == epochs


def test_a_replay_is_found_though_its_epochs_were_sent_out_of_order():
    rng = random.Random(0)
    first = run_of(rng.choices(["yes", "no"], k=60))
    places = rng.sample(range(60), 60)
    second = [
        replace(first[place], run="b", number=number, setup=Setup(place_in_load=place))
        for number, place in enumerate(places, start=1)
    ]
    assert repeats.independent(first + second) == first


def test_a_model_that_always_writes_the_same_list_is_not_taken_for_a_replay():
    spec, habit = Spec(target=Options().to_json(), per_reply=40), Reading(("yes", "no") * 20)
    epochs = [Epoch(spec, Setup(), n, [habit], run=run) for run in "ab" for n in range(1, 11)]
    assert repeats.independent(epochs) == epochs


def load_of_function(load_id, readings):
    spec, setup = Spec(target=Options().to_json()), Setup(in_process=True, load_id=load_id)
    return [Epoch(spec, setup, number, [each]) for number, each in enumerate(readings, start=1)]


def lists_with_a_habit(rng):
    odds = [0.9, 0.1] * 10
    return [Reading(tuple("yes" if rng.random() < p else "no" for p in odds)) for _ in range(15)]


def flips_that_follow_a_context(rng):
    return [
        Reading(("yes" if rng.random() < p else "no",), context={"mood": str(p)})
        for p in [0.9, 0.1] * 150
    ]


@pytest.mark.parametrize("draw", [lists_with_a_habit, flips_that_follow_a_context])
def test_a_functions_habits_are_not_taken_for_a_replay(draw):
    rng = random.Random(0)
    readings = draw(rng)
    first, fresh = load_of_function("a", readings), load_of_function("b", draw(rng))
    assert repeats.independent(first + fresh) == first + fresh
    assert repeats.independent(first + load_of_function("b", readings)) == first


def test_a_function_that_replays_its_only_list_counts_once():
    reading = Reading(tuple(random.Random(0).choices(["yes", "no"], k=100)))
    first = load_of_function("a", [reading])
    assert repeats.independent(first + load_of_function("b", [reading])) == first


def test_a_cache_that_replays_only_some_responses_is_found():
    flips = random.Random(0).choices(["yes", "no"], k=60)
    ids = iter([*range(60), *range(20)])
    [result] = gather(run_of(flips + flips[:20], new_id=lambda: str(next(ids))))
    assert (result.audit.verdict, result.audit.tally.draws) == ("inconclusive", 80)
