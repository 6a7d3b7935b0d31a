"""Models that reason, ignore settings or refuse them: only what was applied is recorded."""

import json
import re
from pathlib import Path

import pytest
from loopback import Fail, in_turn

from fairdraw.evals import coin_flip, integers

SCHEMA = {
    "type": "object",
    "properties": {"flip": {"type": "string"}, "why": {"$ref": "#/$defs/why"}},
    "$defs": {"why": {"type": "object", "properties": {"text": {"type": "string"}}}},
}


def flips(draws=2, **params):
    return coin_flip(draws=draws, prompts="random", **params)


def agent(folder, **keys):
    path = Path(folder, "agent.json")
    path.write_text(json.dumps({"prompts": [{"id": "agent", "prompt": "Yes or no?", **keys}]}))
    return str(path)


def warnings(run):
    return " ".join(run.result.audit.warnings)


@pytest.mark.parametrize(
    ("model", "applied"),
    [
        ("google/gemini-3.6-flash", False),
        ("google/gemini-3.5-flash-lite", False),
        ("openrouter/google/gemini-4-pro", False),
        ("google/gemini-3.5-flash", True),
    ],
)
def test_a_temperature_that_gemini_ignores_is_not_recorded(server, evaluate, model, applied):
    run = evaluate(flips(), model, {"temperature": 0.5})
    assert ("temperature" in run.result.cell.settings) == applied
    assert ("temperature of 0.5 was not applied" in warnings(run)) != applied
    assert ("topP" in json.dumps(server.requests)) == applied


def test_gemini_3_is_never_asked_for_several_candidates(server, evaluate):
    evaluate(flips(4, pack=4), "google/gemini-3-flash-preview")
    assert [r["generationConfig"].get("candidateCount", 1) for r in server.requests] == [1] * 4


@pytest.mark.parametrize(
    ("name", "thinks"), [("claude-sonnet-5", True), ("claude-haiku-4-5", False)]
)
def test_claude_5_has_room_to_think_though_its_first_reply_does_not(server, evaluate, name, thinks):
    evaluate(flips(), f"anthropic/{name}")
    assert [request["max_tokens"] > 10_000 for request in server.requests] == [thinks] * 2


@pytest.mark.parametrize(
    ("reply", "draws"),
    [
        ("<|channel|>analysis<|message|>42<|end|><|channel|>final<|message|>73", 1),
        ("analysisWe could say 42.assistantfinal73", 1),
        ("<|channel>thought\nI pick 42.<channel|>73<turn|>", 1),
        ("<mm:think>I will go with 42.</mm:think>73", 1),
        ("<unused94>thought\nI will go with 42.<unused95>73", 1),
        ("<|START_THINKING|>42<|END_THINKING|><|START_RESPONSE|>73<|END_RESPONSE|>", 1),
        ("73<|im_end|>", 1),
        ("<|channel|>analysis<|message|>My answer is 42.", 0),
        ("<|channel>thought\nMy answer is 42.", 0),
    ],
)  # fmt: skip
def test_reasoning_is_never_the_answer(server, evaluate, reply, draws):
    server.script = in_turn(reply)
    audit = evaluate(integers(prompts="random", draws=1)).result.audit
    assert (audit.tally.draws, audit.counts.get("73", 0)) == (draws, draws)


def test_the_room_for_reasoning_shrinks_to_a_minutes_allowance(server, evaluate):
    def groq(body):
        wanted = body.get("max_tokens") or body["max_completion_tokens"]
        error = f"Request too large on tokens per minute (TPM): Limit 8000, Requested {wanted + 90}"
        return Fail(413, error) if wanted + 90 > 8000 else "yes"

    server.script = groq
    run = evaluate(flips(5), "groq/openai/gpt-oss-20b")
    assert (run.result.audit.tally.draws, len(server.requests)) == (5, 6)
    assert "max_tokens" not in run.result.cell.settings


@pytest.mark.parametrize("refused", [{"temperature"}, {"seed"}, {"seed", "temperature"}])
def test_a_setting_that_no_host_takes_is_dropped_and_said(server, fairdraw, refused):
    nobody = Fail(404, "No endpoints found that can handle the requested parameters.")
    server.script = lambda body: nobody if refused & body.keys() else "yes"
    line = "run coin_flip -T prompts=random -T draws=5 --temperature 0.5 --seed 1 --json"
    [result] = fairdraw(f"{line} --model openrouter/some/model").json["results"]
    assert result["draws"] == 5
    assert ("temperature" in result["settings"]) == ("temperature" not in refused)
    said = {w.split()[1] for w in result["warnings"] if "was not applied" in w}
    assert said == refused
    assert len(server.requests) <= 5 + 3


def test_a_model_that_has_no_host_at_all_still_fails(server, evaluate):
    server.script = in_turn(Fail(404, "No endpoints found for some/model."))
    run = evaluate(flips(1), "openrouter/some/model", {"temperature": 0.5})
    assert "No endpoints found for" in warnings(run)


@pytest.mark.parametrize(
    ("model", "warned"), [("openai/gpt-4o-mini", True), ("openai-api/openai/m", False)]
)
def test_a_tools_strict_is_taken_and_a_difference_said(server, evaluate, tmp_path, model, warned):
    tool = {"type": "function", "function": {"name": "look", "description": "x", "strict": True}}
    run = evaluate(coin_flip(file=agent(tmp_path, tools=[tool]), draws=1), model)
    assert ("sent it without strict" in warnings(run)) == warned


def strictness(body):
    return {tool["function"]["name"]: tool["function"].get("strict") for tool in body["tools"]}


@pytest.mark.parametrize("model", ["openai-api/openai/m", "vllm/with-tools"])
def test_a_compatible_server_gets_each_tools_strict_as_it_was_written(server, inspect, model):
    tools = [{"name": "plain"}, {"name": "tight", "strict": True}, {"name": "lax", "strict": False}]
    file = agent(".", tools=[tool | {"description": "x"} for tool in tools])
    inspect(f"eval fairdraw/coin_flip --model {model} -T file={file} -T draws=1 -T protocol=tool")
    sent = strictness(server.requests[0])
    assert sent == {"plain": None, "tight": True, "lax": False, "random_draws": None}


def test_draws_made_with_strict_tools_are_not_topped_up_with_others(server, fairdraw, monkeypatch):
    line = (
        "run coin_flip --model openai-api/openai/m -T prompts=random -T protocol=tool"
        " -T draws=1 --log-dir l"
    )
    with monkeypatch.context() as earlier:
        earlier.setattr("fairdraw.solvers.calling.providers._STRICT_TOOLS", re.compile("none/"))
        fairdraw(line)
    assert "an earlier default for strict_tools" in fairdraw(line).stderr
    assert "Calls: 0." in fairdraw(line).stderr
    fairdraw(f"{line} -M strict_tools=true")
    assert [strictness(body)["random_draws"] for body in server.requests] == [True, None, True]


def test_anthropic_gets_a_schema_whose_objects_are_closed(server, evaluate, tmp_path):
    server.script = in_turn('{"flip": "yes"}')
    task = coin_flip(file=agent(tmp_path, schema=SCHEMA, field="flip"), draws=1)
    evaluate(task, "anthropic/claude-sonnet-4-5")
    assert json.dumps(server.requests[0]).count('"additionalProperties": false') == 2


def test_groq_is_refused_tools_beside_a_schema_before_any_call(server, fairdraw):
    asked = f"coin_flip --model groq/some -T file={agent('.', schema=SCHEMA, field='flip')}"
    assert "no tools beside a schema" in fairdraw(f"run {asked} -T protocol=tool").stderr
    assert "tool was left out" in fairdraw(f"fix {asked} --dry-run").stdout
    assert not server.requests


def test_remedy_py_holds_no_setting_that_the_audit_dropped(server, fairdraw):
    def obedient(body):
        told = re.findall(r"\b(yes|no)\b", body["input"][-1]["content"][0]["text"])
        return told[-1] if len(told) % 2 else "yes"

    server.script = obedient
    fairdraw("fix coin_flip --model openai/gpt-5 --temperature 0.5 -T tolerance=0.4 --out out")
    assert "temperature" not in Path("out/remedy.py").read_text()
