import threading
from collections import Counter
from pathlib import Path, PureWindowsPath

import anyio
import pytest
import tiny_model
from inspect_ai.log import read_eval_log
from inspect_ai.model import ChatMessageUser, GenerateConfig, get_model
from inspect_ai.tool import ToolInfo
from scipy.stats import chisquare

from fairdraw.errors import InputError
from fairdraw.evals import coin_flip
from fairdraw.providers.local import provider
from fairdraw.scorers.readers import read
from fairdraw.stats import Options

PROMPT = "yes no"
TOKENS = [2, 8, 3, 0, 7]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tiny")


@pytest.fixture(scope="module")
def model(folder):
    return tiny_model.build(folder)


@pytest.fixture
def local(folder, model):
    return get_model(f"local/{folder}", memoize=False).api


async def ask(local, prompt=PROMPT, tools=(), **config):
    messages = [ChatMessageUser(content=prompt)]
    return await local.generate(messages, list(tools), "auto", GenerateConfig(**config))


def output(local, *arguments, **config):
    return anyio.run(lambda: ask(local, *arguments, **config))


def replies(output):
    return [(choice.message.text, choice.stop_reason == "max_tokens") for choice in output.choices]


def fit(sampled, expected):
    """The p-value of sampled replies, with the rare ones in one class."""
    counts, size = Counter(sampled), len(sampled)
    common = [reply for reply, chance in expected.items() if chance * size >= 10]
    seen, due = [counts[r] for r in common], [expected[r] * size for r in common]
    return chisquare([*seen, size - sum(seen)], [*due, size - sum(due)]).pvalue


@pytest.mark.parametrize("temperature", [0.7, 1.3])
def test_sampled_replies_match_the_enumerated_probabilities(local, model, temperature):
    sampled = replies(
        output(local, temperature=temperature, max_tokens=3, num_choices=3000, seed=1)
    )
    assert fit(sampled, tiny_model.enumerated(model, TOKENS, temperature, 3)) > 0.01
    assert fit(sampled, tiny_model.enumerated(model, TOKENS, 1.0, 3)) < 1e-6


@pytest.mark.parametrize(("explore", "least", "most"), [(4, 0.01, 0.9), (2000, 0.999, 1.0001)])
def test_exact_probabilities_are_the_enumerated_ones(folder, model, explore, least, most):
    local = get_model(f"local/{folder}", explore=explore).api
    found = output(local, temperature=0.7, max_tokens=3, extra_body={"exact": True})
    chances = {
        (choice["message"]["content"], choice["stop_reason"] == "max_tokens"): chance
        for choice, chance in found.metadata["likeliest"]
    }
    expected = tiny_model.enumerated(model, TOKENS, 0.7, 3)
    assert chances == pytest.approx({reply: expected[reply] for reply in chances}, rel=1e-3)
    assert least < sum(chances.values()) < most
    assert found.completion == ""


def test_a_seed_repeats_its_replies_whatever_else_is_in_the_batch(local, folder):
    settings = {"max_tokens": 30, "num_choices": 8}
    alone = replies(output(local, seed=5, **settings))
    busy, found = get_model(f"local/{folder}", memoize=False, batch_size=7).api, {}

    async def call(prompt, seed):
        await anyio.sleep(0.002 * seed)
        found[prompt, seed] = replies(await ask(busy, prompt, seed=seed, **settings))

    async def all_at_once():
        async with anyio.create_task_group() as group:
            for prompt, seed in ("yes 1", 5), (PROMPT, 4), (PROMPT, 5), ("no", 6):
                group.start_soon(call, prompt, seed)

    anyio.run(all_at_once)
    assert found[PROMPT, 5] == alone != found[PROMPT, 4]
    assert len(set(alone)) > 1
    assert replies(output(local, **settings)) != replies(output(local, **settings))


def test_truncation_applies_only_when_asked_for(local, model):
    chances = tiny_model.logits_after(model, TOKENS).softmax(0).sort(descending=True).values

    def distinct(**config):
        return len(set(replies(output(local, max_tokens=1, num_choices=300, seed=0, **config))))

    assert distinct() > 5
    assert distinct(top_k=3) == 3
    assert distinct(top_p=float(chances[0]) + 0.01) == 2
    assert distinct(temperature=0) == 1


def test_logprobs_are_from_before_the_temperature(local, model):
    [choice] = output(local, max_tokens=1, logprobs=True, top_logprobs=3, temperature=0.2).choices
    expected = tiny_model.logits_after(model, TOKENS).log_softmax(0).topk(3)
    top = choice.logprobs.content[0].top_logprobs
    assert [t.token for t in top] == [tiny_model.WORDS[i] for i in expected.indices]
    assert [t.logprob for t in top] == pytest.approx(expected.values.tolist(), abs=1e-4)


def test_each_way_of_ending_has_its_stop_reason(local):
    stopped = output(local, stop_seqs=["yes"], max_tokens=200, num_choices=30, seed=0).choices
    assert {(c.stop_reason, "yes" in c.message.text) for c in stopped} == {("stop", False)}
    full = output(local, "1" * 509, num_choices=30, seed=0)
    assert "model_length" in {choice.stop_reason for choice in full.choices}
    assert full.usage.output_tokens == 30
    too_long = output(local, "1" * 510)
    assert (too_long.stop_reason, too_long.usage) == ("model_length", None)


def test_the_event_loop_runs_during_a_step_and_a_cancelled_call_is_dropped(local, monkeypatch):
    compute, started, resume, steps = local._engine._compute, *(threading.Event() for _ in "ab"), []

    def slow(sequences):
        steps.append(sequences)
        started.set()
        assert resume.wait(20)
        return compute(sequences)

    async def cancel_midway():
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: ask(local, num_choices=50))
            await anyio.to_thread.run_sync(started.wait)
            group.cancel_scope.cancel()
            resume.set()
        await ask(local, "no", max_tokens=1)

    monkeypatch.setattr(local._engine, "_compute", slow)
    anyio.run(cancel_midway)
    assert steps == [[tuple(TOKENS)], [(3, 0, 7)]]


def test_the_command_samples_a_model_and_reads_out_outcomes_of_two_tokens(fairdraw, folder, model):
    Path("prompts.yaml").write_text(
        f"prompts: [{{id: own, prompt: {PROMPT}, options: ['1', '11']}}]"
    )
    source = f"{{model: local/{folder}, config: {{max_tokens: 3, temperature: 0.7}}}}"
    task = "{task: choice, params: {file: prompts.yaml, draws: 8}, protocols: [logprobs, one_shot]}"
    Path("study.yaml").write_text(f"format: 1\nmodels: [{source}]\ntasks: [{task}]")
    exact, sampled = fairdraw("run study.yaml --json").json["results"]
    assert (sampled["replies"], exact["replies"], exact["draws"]) == (8, 0, 0)

    expected = Counter()
    for (text, cut_off), chance in tiny_model.enumerated(model, TOKENS, 0.7, 3).items():
        expected[read(Options(["1", "11"]), text, cut_off=cut_off, prompt=PROMPT)[0]] += chance
    readout = exact["readout"]
    assert readout["unexplored"] < 0.001 < min(expected["1"], expected["11"])
    assert set(readout["probabilities"]) == {"1", "11"}
    for option, share in readout["probabilities"].items():
        assert share * (1 - readout["uncovered"]) == pytest.approx(expected[option], abs=2e-4)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"presence_penalty": 1.0}, "can't apply presence_penalty"),
        ({"extra_body": {"min_p": 0.1}}, "can't apply min_p"),
        ({"temperature": -1}, "at least 0"),
        ({"tools": [ToolInfo(name="roll", description="Rolls.")]}, "template has no tools"),
    ],
)
def test_what_it_cannot_honour_is_refused(local, asked, message):
    with pytest.raises(InputError, match=message):
        output(local, **asked)


def test_a_model_that_cannot_be_loaded_gives_a_short_error(tmp_path, folder, model, monkeypatch):
    with pytest.raises(InputError, match=r"can't load .*a causal model's folder"):
        get_model(f"local/{tmp_path}")
    with pytest.raises(InputError, match="its files lack weights"):
        get_model(f"local/{folder}", num_hidden_layers=3)
    monkeypatch.setattr(provider, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="needs the local extra"):
        get_model(f"local/{tmp_path}")


def test_a_run_closes_reasoning_with_the_models_own_mark_before_a_forced_call(fairdraw, tmp_path):
    template = (
        "{% for t in tools or [] %}{{ t.function.description }}{% endfor %}"
        '<tool_call>{"name": ...}'
        "{% if add_generation_prompt %}<unused94>{% endif %}"
    )
    tiny_model.build(tmp_path / "model", template=template)
    line = f"run coin_flip --model local/{tmp_path / 'model'} -T prompts=random -T draws=1"
    fairdraw(f"{line} -T protocol=tool -T force_tool=true --max-tokens 1 --log-dir logs")
    [sample] = read_eval_log(next(Path("logs").glob("*.eval")), resolve_attachments=True).samples
    reply = next(event.output.message for event in sample.events if event.event == "model")
    # After a wrong mark, the forced call would still be inside the reasoning.
    assert reply.text.startswith("<tool_call>") or reply.tool_calls


def test_a_run_leaves_out_the_tool_or_is_refused_before_any_call(fairdraw, folder, model):
    line = f"run coin_flip --model local/{folder} -T prompts=random -T draws=1 -T protocol=tool"
    alone = fairdraw(line)
    assert (alone.exit_code, Path("logs").exists()) == (2, False)
    assert "template has no tools" in alone.stderr
    with_another = fairdraw(f"{line},one_shot --json")
    assert [result["protocol"] for result in with_another.json["results"]] == ["one_shot"]
    assert "protocol=tool was left out" in with_another.stderr


def test_a_precision_under_float32_is_recorded(folder, local, evaluate, monkeypatch):
    monkeypatch.setattr(type(local), "dtype", "bfloat16")  # as on a GPU, unasked
    run = evaluate(coin_flip(draws=1, prompts="random"), f"local/{folder}")
    assert run.result.cell.settings["dtype"] == "bfloat16"


def test_a_remedy_adds_no_second_user_turn(tmp_path, evaluate):
    strict = "{% if messages|length > 1 %}{{ raise_exception('Roles must alternate') }}{% endif %}."
    tiny_model.build(tmp_path, template=strict)
    (tmp_path / "own.yaml").write_text("prompts: [{id: own, prompt: yes or no}]")
    task = coin_flip(file=str(tmp_path / "own.yaml"), protocol="assigned", draws=1)
    assert evaluate(task, f"local/{tmp_path}").result.audit.tally.replies == 1


def test_a_name_on_the_hub_keeps_its_slash_on_windows(monkeypatch):
    def load(name, *others, **options):
        raise OSError(name)

    monkeypatch.setattr(provider, "Path", PureWindowsPath, raising=False)
    monkeypatch.setattr(PureWindowsPath, "expanduser", lambda path: path, raising=False)
    monkeypatch.setattr("fairdraw.providers.local.network.load_network", load)
    with pytest.raises(InputError, match="can't load org/name: org/name"):
        provider.Local("org/name")
