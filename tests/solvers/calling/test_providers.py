"""What providers do to a request unasked is prevented, or else recorded and said."""

import math
import sys
from types import SimpleNamespace
from uuid import uuid4

import pytest
from loopback import Fail, Say, in_turn

from fairdraw.evals import coin_flip, integers
from fairdraw.providers.models import arguments
from fairdraw.providers.source import Source
from fairdraw.solvers.calling.providers import provider_named


def flips(draws=1, **params):
    return coin_flip(draws=draws, prompts="random", **params)


def warnings(run):
    return " ".join(run.result.audit.warnings)


def test_hf_is_loaded_without_the_models_own_generation_config(monkeypatch):
    gpu = SimpleNamespace(is_available=lambda: True)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=gpu))
    assert arguments(Source("hf/some/model")) == {"generation_config": "default"}


def test_gemini_gets_no_top_p_and_its_top_k_is_said(server, evaluate):
    run = evaluate(flips(), "google/gemini-2.0-flash")
    assert server.requests[0]["generationConfig"]["topP"] == run.result.cell.settings["top_p"] == 1
    assert "top-k of 64" in warnings(run)


def limit(body):
    return body.get("max_tokens") or body["max_output_tokens"]


@pytest.mark.parametrize(
    ("model", "half"),
    [
        ("openai/gpt-4o-mini", lambda body: Say("My number is: 7", used=limit(body))),
        ("openai/gpt-4o-mini", lambda body: Say("My number is: 7", "error")),
        ("openrouter/some/model", lambda body: Say("My number is: 7", None)),
    ],
    ids=["says stop at the limit", "error", "no reason"],
)
def test_half_a_reply_is_no_draw(server, evaluate, model, half):
    server.script = lambda body: half(body) if len(server.requests) == 1 else "My number is: 71"
    audit = evaluate(integers(prompts="random", draws=2), model).result.audit
    assert (audit.tally.draws, audit.counts["71"], audit.tally.replies) == (1, 1, 2)


def test_a_server_that_never_says_why_it_stopped_loses_no_draw(server, evaluate):
    server.script = in_turn(Say("yes", None))
    assert evaluate(flips(2)).result.audit.tally.draws == 2


def test_a_bad_requests_reason_is_shown(server, evaluate):
    server.script = in_turn(Fail(400, "this model takes no such setting"))
    assert "takes no such setting" in warnings(evaluate(flips()))


def test_room_for_reasoning_fits_the_servers_context(server, evaluate):
    name = f"think-{uuid4().hex}"
    server.models = [{"id": name, "max_model_len": 4096}]
    too_long = Fail(400, "This model's maximum context length is 4096 tokens")
    server.script = lambda body: too_long if limit(body) > 4000 else "yes"
    run = evaluate(flips(2), f"vllm/{name}")
    assert (run.result.audit.tally.draws, run.result.failed, len(server.requests)) == (2, 0, 3)
    assert limit(server.requests[-1]) > 3000


@pytest.mark.parametrize("effort", ["high", "max"])
def test_the_limit_lies_above_anthropics_thinking_budget(server, evaluate, effort):
    evaluate(flips(), "anthropic/claude-haiku-4-5", {"reasoning_effort": effort})
    [request] = server.requests
    assert limit(request) > request["thinking"]["budget_tokens"] + 1000


@pytest.mark.parametrize(
    ("model", "config", "forced"),
    [
        ("anthropic/claude-haiku-4-5", {}, True),
        ("google/gemini-2.0-flash", {}, True),
        ("anthropic/claude-haiku-4-5", {"reasoning_tokens": 2000}, False),
        ("anthropic/claude-opus-5-5", {}, False),
        ("ollama/small", {}, False),
    ],
)
def test_a_tool_is_recorded_as_forced_only_if_it_was(server, evaluate, model, config, forced):
    run = evaluate(flips(protocol="tool", force_tool=True), model, config)
    assert run.result.cell.settings["force_tool"] is forced
    assert ("was not forced" in warnings(run)) is not forced


@pytest.mark.parametrize("provider", ["vllm", "openai"])
@pytest.mark.parametrize("scaled", [False, True])
def test_logprobs_are_shown_at_the_cells_temperature(server, evaluate, provider, scaled):
    def script(body):
        power = 1 / body["temperature"] if scaled else 1
        yes = 0.7**power / (0.7**power + 0.3**power)
        return Say("yes", tokens={"yes": math.log(yes), "no": math.log(1 - yes)})

    server.script = script
    model = f"{provider}/{uuid4().hex}"
    result = evaluate(flips(protocol="logprobs"), model, temperature=0.25).result
    assert result.cell.temperature == 0.25
    assert result.readout.probabilities["yes"] == pytest.approx(0.2401 / (0.2401 + 0.0081))
    assert result.readout.curve[1.0]["yes"] == pytest.approx(0.7)


def test_logprobs_ask_the_responses_api_for_its_least_tokens(server, fairdraw):
    said = Say("yes", tokens={"yes": math.log(0.7), "no": math.log(0.3)})
    server.script = lambda body: Fail(400) if limit(body) < 16 else said
    line = "run --model openai/gpt-4o-mini -M responses_api=true -T protocol=logprobs --json"
    [result] = fairdraw(f"{line} -T prompts=random").json["results"]
    assert result["readout"]["probabilities"]["yes"] == pytest.approx(0.7)


def test_a_gemini_token_that_is_certain_is_read(server, evaluate):
    server.script = in_turn(Say("yes", tokens={"yes": 0.0, "no": -30.0}))
    readout = evaluate(flips(protocol="logprobs"), "google/gemini-2.0-flash").result.readout
    assert readout.probabilities["yes"] == pytest.approx(1)


@pytest.mark.parametrize(("model", "sent"), [("gpt-4o-mini", True), ("o3-mini", False)])
def test_only_the_settings_that_were_sent_are_recorded(server, evaluate, model, sent):
    asked = {
        "frequency_penalty": 1,
        "presence_penalty": 1,
        "logit_bias": {7: 5},
        "stop_seqs": ["."],
    }
    run = evaluate(flips(), f"openai/{model}", asked | {"seed": 1})
    assert set(run.result.cell.settings) == (set(asked) if sent else set())
    assert warnings(run).count("was not applied") == (0 if sent else 5)
    assert ("A logit_bias was sent" in warnings(run)) is sent


def test_ollama_is_not_recorded_with_a_top_k_that_it_has_no_use_for(server, evaluate):
    run = evaluate(flips(), "ollama/small", {"temperature": 1, "extra_body": {"top_k": 5}})
    assert run.result.cell.settings == {"temperature": 1, "top_p": 1}
    assert "top_k of 5 was not applied" in warnings(run)


def test_openrouters_hosts_must_apply_the_settings(server, evaluate, fairdraw):
    run = evaluate(flips(), "openrouter/some/model", {"temperature": 1})
    assert server.requests[0]["provider"] == {"require_parameters": True}
    assert run.result.cell.settings == {"temperature": 1}
    assert "require_parameters" not in warnings(run)
    evaluate(flips(), "openrouter/some/model", {"extra_body": {"provider": {"sort": 1}}})
    assert server.requests[1]["provider"] == {"require_parameters": True, "sort": 1}
    lax = {"extra_body": {"provider": {"require_parameters": False}}}
    assert "require_parameters" in warnings(evaluate(flips(), "openrouter/some/model", lax))


def test_llama_cpp_python_gets_no_penalty_and_a_new_seed_for_each_call(server, evaluate):
    runs = [evaluate(flips(2), "llama-cpp-python/small") for _ in range(2)]
    assert {request["repeat_penalty"] for request in server.requests} == {1}
    assert len({request["seed"] for request in server.requests}) == 4
    assert "may truncate" in warnings(runs[0])
    assert "same seed" not in warnings(runs[0])


def test_another_server_behind_openai_is_warned_of(server, evaluate):
    assert "may truncate" in warnings(evaluate(flips()))
    assert provider_named("openai/gpt-4o-mini").caution is None


def test_two_choices_with_one_index_count_once(server, evaluate):
    numbers = iter(range(1, 100))
    server.script = lambda body: Say(str(n := next(numbers)), index=0 if n == 2 else None)
    counts = evaluate(integers(prompts="random", pack=3, draws=3)).result.audit.counts
    assert [number for number, count in counts.items() if count] == ["1", "3", "4"]
