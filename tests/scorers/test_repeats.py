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


def test_a_cache_leaves_both_verdicts_open_and_a_seed_gets_past_it(server, fairdraw):
    cache, fair = {}, coin()
    server.script = lambda body: cache.setdefault(
        json.dumps(body), Say(fair(body), id=f"chatcmpl-{len(cache)}")
    )
    server.honours_n = False
    line = f"{RUN} -T draws=30 -T pack=30 -T tolerance=0.05"
    run = fairdraw(f"{line} --fail-on-bias")
    [result] = run.json["results"]
    assert (result["verdict"], result["tolerance_verdict"]) == ("inconclusive", "undecided")
    assert (run.exit_code, result["randomness"], result["findings"]) == (3, None, [])
    assert any("cache is in the way" in text and "--seed" in text for text in result["warnings"])
    assert fairdraw(f"{line} --seed 1").json["results"][0]["verdict"] == "no_bias_found"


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


def test_a_cache_that_replays_only_some_responses_is_found():
    flips = random.Random(0).choices(["yes", "no"], k=60)
    ids = iter([*range(60), *range(20)])
    [result] = gather(run_of(flips + flips[:20], new_id=lambda: str(next(ids))))
    assert (result.audit.verdict, result.audit.tally.draws) == ("inconclusive", 80)
