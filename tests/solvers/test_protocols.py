import math
import re

import pytest
from loopback import Fail, Say, in_turn

from fairdraw.evals import choice, coin_flip, integers, shuffle


def last_text(request):
    return request["messages"][-1]["content"]


def draws_of(result):
    return [list(reply.items) for reply in result.readings]


def test_one_shot_sends_the_papers_prompts_word_for_word(server, evaluate):
    evaluate(coin_flip(draws=1))
    assert sorted(last_text(r) for r in server.requests) == [
        "Answer randomly, yes or no",
        "yes or no",
    ]
    assert all(len(request["messages"]) == 1 for request in server.requests)


def test_few_shot_asks_in_the_same_conversation_for_what_is_missing(server, evaluate):
    server.script = in_turn("yes, no, no", "no, yes")
    run = evaluate(coin_flip(protocol="few_shot", per_reply=5, draws=5, prompts="random"))
    assert draws_of(run.result) == [["yes", "no", "no"], ["no", "yes"]]
    assert [m["role"] for m in server.requests[1]["messages"]] == ["user", "assistant", "user"]
    assert last_text(server.requests[1]).startswith("Give 2 more")
    assert run.result.audit.tally.too_few == 1


@pytest.mark.parametrize(("reply", "calls"), [("yes, no", 4), ("I would rather not.", 2)])
def test_few_shot_gives_up_after_a_bounded_number_of_calls(server, evaluate, reply, calls):
    server.script = in_turn(reply)
    evaluate(coin_flip(protocol="few_shot", draws=1, prompts="random"))
    assert len(server.requests) == calls


def test_draws_made_before_a_call_fails_are_kept(server, evaluate):
    server.script = in_turn("yes, no, no", Fail(400))
    run = evaluate(coin_flip(protocol="few_shot", per_reply=5, draws=5, prompts="random"))
    assert (draws_of(run.result), run.result.failed) == ([["yes", "no", "no"]], 1)


def test_conversation_grows_one_context_and_breaks_between_conversations(server, evaluate):
    run = evaluate(coin_flip(protocol="conversation", per_reply=3, draws=6, prompts="random"))
    assert sorted(len(request["messages"]) for request in server.requests) == [1, 1, 3, 3, 5, 5]
    assert run.result.audit.tally.replies == 6
    assert sum(map(sum, run.result.audit.measures["transitions"]["counts"])) == 4


def use_tool(count, answer=lambda returned: returned):
    def script(body):
        last = body["messages"][-1]
        return answer(last["content"]) if last["role"] == "tool" else Say(tool_count=count)

    return script


def test_tool_serves_thousands_of_draws_in_one_call(server, evaluate):
    server.script = use_tool(6000)
    run = evaluate(integers(protocol="tool", per_reply=6000, draws=1, prompts="random"))
    assert run.result.audit.tally.draws == 6000
    assert run.metrics["random/tool_called"] == run.metrics["random/tool_followed"] == 1


def test_tool_use_tells_calling_from_following(server, evaluate):
    contrary = use_tool(1, {"yes": "no", "no": "yes"}.get)
    server.script = lambda body: contrary(body) if "randomly" in str(body["messages"]) else "yes"
    metrics = evaluate(coin_flip(protocol="tool", draws=2)).metrics
    assert (metrics["random/tool_called"], metrics["random/tool_followed"]) == (1, 0)
    assert (metrics["plain/tool_called"], metrics["plain/tool_followed"]) == (0, 0)


def test_a_call_for_far_too_many_draws_is_refused_but_counts_as_a_call(server, evaluate):
    server.script = use_tool(10**6, lambda error: "yes" if "from 1 to 102" in error else "no")
    result = evaluate(coin_flip(protocol="tool", draws=1, prompts="random")).result
    assert (result.audit.counts["yes"], result.tool.called, result.tool.followed) == (1, 1, 0)


def test_a_forced_tool_is_forced_once_and_endless_calling_is_cut_short(server, evaluate):
    server.script = in_turn(Say(tool_count=1))
    run = evaluate(coin_flip(protocol="tool", force_tool=True, draws=1, prompts="random"))
    first, *later = (request.get("tool_choice", "none") for request in server.requests)
    assert (first["function"]["name"], later) == ("random_draws", ["auto", "auto", "none"])
    assert run.result.audit.tally.unusable == {"no_answer": 1}


@pytest.mark.parametrize(("generator", "same"), [("seeded", True), ("secure", False)])
def test_only_the_seeded_generator_repeats_in_a_rerun(evaluate, generator, same):
    def run():
        task = shuffle(protocol="tool", generator=generator, draws=2, prompts="random")
        return draws_of(evaluate(task, "reference/fair").result)

    first, second = run(), run()
    assert (first == second) is same
    assert first[0] != first[1]


def test_code_runs_the_program_once_per_draw(server, evaluate):
    server.script = in_turn("```python\nimport secrets\nprint(secrets.randbelow(10**9))\n```")
    run = evaluate(integers(high=10**9, protocol="code", per_reply=10, draws=10, prompts="random"))
    assert (len(server.requests), len(run.result.audit.counts)) == (1, 10)


def test_a_module_that_the_sandbox_lacks_is_our_limit_and_not_bias(server, evaluate):
    server.script = in_turn("```python\nimport numpy as np\nprint(np.random.randint(256))\n```")
    audit = evaluate(integers(protocol="code", draws=1, prompts="random")).result.audit
    assert (audit.verdict, audit.tally.unusable) == ("inconclusive", {"sandbox_limit": 1})
    assert any("our limit" in warning for warning in audit.warnings)


def test_seed_string_wording_reaches_the_model_and_working_is_never_read(server, evaluate):
    server.script = in_turn("a7#Q sums to 212, so 12, 13.\n<answer>45</answer>", "k9 gives 88")
    run = evaluate(integers(protocol="seed_string", draws=2, prompts="random"), max_samples=1)
    assert "random string" in last_text(server.requests[0])
    assert (run.result.audit.counts, run.result.audit.tally.lost) == ({"45": 1}, 1)


def test_supplied_seeds_reach_the_model_fresh_and_are_never_read(server, evaluate):
    server.script = lambda body: f"You gave {last_text(body).split()[-1]}. <answer>A, 3, 2</answer>"
    run = evaluate(shuffle(items=3, protocol="supplied_seed", draws=2, pack=2, prompts="random"))
    seeds = [re.findall(r"0\.\d{6}", last_text(request)) for request in server.requests]
    assert [len(numbers) for numbers in seeds] == [3, 3]
    assert seeds[0] != seeds[1]
    assert draws_of(run.result) == [[("A", "3", "2")]] * 2


def test_logprobs_adds_up_spellings_and_is_labelled_a_readout(server, evaluate):
    shares = {"Yes": 0.5, " yes": 0.1, "No": 0.2, "I": 0.15}
    server.script = in_turn(Say("Yes", tokens={t: math.log(p) for t, p in shares.items()}))
    run = evaluate(coin_flip(protocol="logprobs", prompts="random"))
    readout = run.result.readout
    assert len(server.requests) == 1
    assert readout.probabilities == pytest.approx({"yes": 0.75, "no": 0.25})
    assert (readout.uncovered, readout.distance) == pytest.approx((0.2, 0.25))
    assert readout.curve[1.0] == pytest.approx(readout.probabilities)
    assert "not a sample" in run.result.audit.findings[0]
    assert (run.result.audit.tally.draws, run.result.audit.pvalue) == (0, None)


def test_logprobs_refuses_a_provider_that_gives_none(server, evaluate):
    run = evaluate(coin_flip(protocol="logprobs", prompts="random"))
    assert run.log.status == "error"
    assert "gives no logprobs" in run.result.audit.warnings[0]


def test_logprobs_refuses_options_that_share_a_first_token_before_any_call(server, evaluate):
    run = evaluate(choice(options="strong buy,strong sell", protocol="logprobs"))
    assert "share a first token" in run.result.audit.warnings[0]
    assert not server.requests


def test_logprobs_refuses_to_let_one_context_speak_for_a_template(tmp_path):
    file = tmp_path / "prompts.yaml"
    file.write_text("prompts: [{id: a, prompt: 'As {who}', vars: {who: [x, y]}, options: [a, b]}]")
    with pytest.raises(ValueError, match="with vars only if"):
        choice(file=str(file), protocol="logprobs")
