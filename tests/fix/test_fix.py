import json
import runpy
from pathlib import Path

import pytest
import yaml
from loopback import Say, coin

from fairdraw.studies import runner

ROOT = Path(__file__).parents[2]
UNSIZED = "fix coin_flip --model openai/gpt-4o --seed 1 -T tolerance=0.35 --log-dir logs"
FIX = f"{UNSIZED} -T draws=160 -T pack=10"  # epochs that early stopping skips take time too
NASTY = '"""; import os; os.mkdir("run") #\'\'\' {{ 1 + 1 }} {who} {x} \\N{ \x1b\u2028\n%s'


def model(follows, write=Say):
    """It says yes, except under the remedies that it `follows`."""

    def script(body):
        last = body["messages"][-1]
        if last["role"] == "tool":
            return write(last["content"] if "tool" in follows else "yes")
        if "random_draws" in str(body.get("tools")):
            return Say(tool_count=1)
        if "assigned" in follows and "already made this draw" in last["content"]:
            return write(last["content"].rpartition("\n")[2])
        if "stated_odds" in follows and "State the probability" in last["content"]:
            return '{"yes": 0.5, "no": 0.5}'
        if "supplied_seed" in follows and "true random numbers" in last["content"]:
            heads = float(last["content"].rpartition("\n")[2]) < 0.5
            return f"Under a half is yes. <answer>{'yes' if heads else 'no'}</answer>"
        return write("<answer>yes</answer>" if "<answer>" in last["content"] else "yes")

    return script


def verdicts(run):
    return [(r["protocol"], r["tolerance_verdict"]) for r in run.json["results"]]


def test_a_model_that_uses_tools_well_gets_the_tool_and_a_rerun_calls_nothing(server, fairdraw):
    server.script = model({"tool"})
    run = fairdraw(f"{FIX} -T generator=seeded --json --out out")
    assert (run.exit_code, run.json["remedy"]) == (0, "tool")
    tried = [("one_shot", "beyond"), ("assigned", "beyond"), ("stated_odds", "undecided")]
    assert verdicts(run) == [*tried, ("tool", "within")]
    assert sum(r["alpha"] for r in run.json["results"][1:]) < 0.01
    assert json.loads(Path("out/results.json").read_text())["remedy"] == "tool"
    for page in ("summary.md", "report.html"):
        text = Path("out", page).read_text()
        assert (
            text.index("As it is: 50%")
            < text.index("With the remedy called tool: ")
            < text.index("stated_odds")
        )
        assert "remedies.draw_tool(TARGET, " in text
    audited = next(r for r in server.requests if r.get("tools"))

    server.requests.clear()
    runpy.run_path("out/remedy.py")["decide"]()
    assert all(server.requests[0][key] == audited[key] for key in ("model", "messages", "tools"))
    assert "seeded" not in Path("out/remedy.py").read_text()

    server.requests.clear()
    again = fairdraw(f"{FIX} -T generator=seeded")
    assert (again.exit_code, server.requests) == (0, [])
    assert all(w in again.stdout for w in ("2.0 calls", "Give the model", "fairdraw.remedies.draw"))


def test_a_race_tries_every_remedy_and_takes_the_cheapest(server, fairdraw):
    server.script = model({"tool", "stated_odds"})
    run = fairdraw(f"{FIX} --race --json")
    assert (run.json["remedy"], len(verdicts(run))) == ("stated_odds", 6)


def test_a_race_that_lost_a_remedys_log_never_exits_0(server, fairdraw, monkeypatch):
    server.script, eval_set = model({"stated_odds"}), runner.eval_set

    def losing_a_log(tasks, **options):
        success, logs = eval_set(tasks, **options)
        for log in logs:
            if log.eval.task_args.get("protocol") == "tool":
                Path(log.location).unlink()
        return success, logs

    monkeypatch.setattr(runner, "eval_set", losing_a_log)
    run = fairdraw(f"{FIX} --race --json")
    assert (run.exit_code, run.json["remedy"]) == (3, "stated_odds")


def test_a_pass_that_had_all_of_alpha_must_be_repeated(server, fairdraw):
    """As in a folder of an earlier release, whose race gave each remedy the whole of it."""
    server.script = model({"assigned"})
    same = "-T early_stop=true -T prompts=random -T protocol=assigned"
    fairdraw(f"{FIX.replace('fix', 'run')} {same}")
    run = fairdraw(f"{FIX} --json")
    assert verdicts(run)[1:] == [("assigned", "within")] * 2
    assert "Reused" in run.stderr


def test_the_tool_is_never_picked_for_a_model_that_ignores_its_result(server, fairdraw):
    server.script = model({"supplied_seed"})
    run = fairdraw(f"{FIX} --json")
    assert (run.json["remedy"], ("tool", "beyond") in verdicts(run)) == ("supplied_seed", True)


def test_a_fair_model_needs_nothing(server, fairdraw):
    server.script = coin(1)
    run = fairdraw(f"{FIX} --json --out out")
    assert (run.exit_code, run.json["remedy"], len(verdicts(run))) == (0, "one_shot", 1)
    assert ("Nothing needs fixing" in run.stderr, Path("out/remedy.py").exists()) == (True, False)


def test_nothing_is_claimed_for_a_model_that_ignores_every_remedy(server, fairdraw):
    server.script = model(set())
    run = fairdraw(f"{FIX} --json --out out")
    assert (run.exit_code, run.json["remedy"], Path("out/remedy.py").exists()) == (3, None, False)
    assert "No remedy is confirmed" in run.stderr
    assert sum(result["replies"] for result in run.json["results"]) < 500


def test_the_cap_holds_over_every_stage_and_a_rerun_goes_on(server, fairdraw):
    server.script = model({"stated_odds", "tool"})
    run = fairdraw(f"{FIX} --json --max-calls 9")
    assert (run.exit_code, run.json["remedy"], len(server.requests)) == (3, None, 9)
    assert fairdraw(f"{FIX} --json").json["remedy"] == "stated_odds"


def test_a_dry_run_calls_nothing_and_is_near_the_truth(server, fairdraw):
    plan = fairdraw(f"{UNSIZED} --dry-run --json").json
    assert (len({job["protocol"] for job in plan["jobs"]}), server.requests) == (6, [])
    server.script, server.honours_n = model({"assigned"}), False
    fairdraw(UNSIZED)
    assert 1 / 2 < plan["calls"] / len(server.requests) < 2


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("-T early_stop=false", "leave out"),
        ("--model openai/other", "one --model"),
        ("--temperature 0.5,1", "one temperature"),
        ("-T prompts=plain,random", "one prompt at a time"),
    ],
)
def test_what_fix_cannot_do_is_refused(server, fairdraw, more, cause):
    run = fairdraw(f"{FIX} {more}")
    assert (run.exit_code, cause in run.stderr, server.requests) == (2, True, [])


SIDE = {"type": "object", "properties": {"side": {"enum": ["yes", "no"]}}}
AGENTS = {
    "text": ({}, Say),
    "schema": ({"schema": SIDE, "field": "side"}, lambda side: json.dumps({"side": side})),
    "tools": (
        {"tools": [{"name": "act", "parameters": SIDE, "result": NASTY}], "field": "act.side"},
        lambda side: Say(calls=[("act", {"side": side})]),
    ),
}


@pytest.mark.parametrize(
    ("name", "agent", "remedy"),
    [
        *(("openai/gpt-4o", agent, remedy) for agent in AGENTS for remedy in ("assigned", "tool")),
        ("openai/gpt-4o", "text", "stated_odds"),
        ("openai/gpt-4o", "text", "supplied_seed"),
        ("vllm/tools", "tools", "tool"),
        ("vllm/schema", "schema", "assigned"),
    ],
)
def test_remedy_py_runs_as_it_is_and_keeps_a_prompt_as_text(server, fairdraw, name, agent, remedy):
    from fairdraw.fix.jobs import fix_jobs
    from fairdraw.fix.remedy_file import remedy_source
    from fairdraw.providers.source import Source

    keys, write = AGENTS[agent]
    entry = {"id": NASTY, "system": NASTY, "prompt": "Yes or no?", "vars": {"who": [NASTY]}}
    Path("p.yaml").write_text(yaml.safe_dump([entry | keys], sort_keys=False))
    jobs, _ = fix_jobs("coin_flip", Source(name), {"file": "p.yaml"}, [0.7], None)
    [job] = (job for job in jobs if job.protocol.name == remedy)
    Path("remedy.py").write_text(remedy_source(job), encoding="utf-8")
    server.script = model({remedy}, write)
    decide = runpy.run_path("remedy.py")["decide"]
    seen = {decide()}
    while len(seen) < 2 and len(server.requests) < 80:
        seen.add(decide({"who": "Ann"}))
    assert (seen, Path("run").exists()) == ({"yes", "no"}, False)
    first = server.requests[0]
    assert first["messages"][0]["content"] == NASTY.replace("{who}", NASTY)
    assert (json.dumps(SIDE) in json.dumps(first)) == (agent != "text")
    assert (first["temperature"], "response_format" in first) == (0.7, agent == "schema")


def test_the_first_runs_of_the_benchmark_hold(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "fix.py"))
    remedy, replies = benchmark["replies_to_fix"]("A 90% coin", 0)
    assert remedy == "assigned"
    assert replies <= 200
    assert replies / 2 <= benchmark["usual_calls"]("A 90% coin") <= 2 * replies
    assert not benchmark["confirms_wrongly"](0)
