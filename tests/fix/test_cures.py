"""`fix` on each kind of task, with models that are biased but do as they are told.

Each test runs the written remedy.py, the lines to paste and the test to paste.
"""

import json
import random
import re
import runpy
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from loopback import Say

from fairdraw import assert_fair
from fairdraw.cells.auditing import audit_cell, rules_of
from fairdraw.cells.cell import Cell
from fairdraw.fix import paste
from fairdraw.fix.jobs import fix_jobs
from fairdraw.fix.race import Trial
from fairdraw.fix.remedy_file import remedy_source
from fairdraw.formats.eval_log import Reply, Spec
from fairdraw.params.spaces import space_of
from fairdraw.providers.source import Source
from fairdraw.scorers.readers.records import read_value
from fairdraw.scorers.readings import read_reply
from fairdraw.stats import Options, audit

EXAMPLES = Path(__file__).parents[2] / "examples"
FIX = "--model openai/gpt-4o --seed 1 --json --out out"
WIDE = 0.4  # keeps the runs short; the models below are further off than this
ANIMALS = [f"zu{a}{b}n" for a in "bdfgklmn" for b in "aeiou"]


def told(body):
    """The draw that a request assigns, if it assigns one."""
    last = body["messages"][-1]["content"]
    return last.rpartition("\n")[2] if "already made this draw" in last else None


def coin(body):
    return told(body) or "yes"


def trader(body):
    return Say(calls=[("place_order", {"side": told(body) or "buy", "qty": 1})])


ASKED_BEFORE = Counter()


def customer(body):
    """Its name follows from the request, and from how often that was made before."""
    ASKED_BEFORE[str(body)] += 1
    names = random.Random(f"{body} {ASKED_BEFORE[str(body)]}")
    record = {"name": names.choice(ANIMALS), "plan": "team"}
    return json.dumps(record | {k: v for k, v in json.loads(told(body) or "{}").items() if v})


def quiz(body, rng=random.Random(0), longest=False):  # noqa: B008
    options = [f"{letter}) {'la' * rng.randint(1, 9)}{letter}" for letter in "AB"]
    return "\n".join(["Which is it?", options[0] + "la" * 9 * longest, options[1], "Answer: A"])


def animal(body):
    return next(name for name in ANIMALS if name not in body["messages"][-1]["content"])


FILES = {
    "risk.yaml": "prompt: 'The risk is {risk}%. Yes or no?'\nvars: {risk: [5, 20]}\np: '{risk}%'",
    "plan.yaml": "prompt: Invent a customer.\nfields: {name: {what: name, at_least: 5}, "
    "plan: {options: [free, team], weights: [9, 1]}}",
}
CASES = {
    "coin": ("coin_flip", coin, "assigned"),
    "trader": (f"choice -T file={EXAMPLES / 'trader_with_tools.yaml'}", trader, "assigned"),
    "per call": ("coin_flip -T file=risk.yaml", coin, "assigned"),
    "records": ("records -T file=plan.yaml", customer, "assigned"),
    "quiz": ("quiz -T choices=2", quiz, "shuffled"),
    "free answers": ("open_ended -T at_least=5", animal, "avoid_recent"),
}


def pasted(found, script):
    """The pasted change and test, around a stand-in for the user's own call."""

    def call_model(messages):
        reply = script({"messages": messages})
        return reply.calls[0][1] if isinstance(reply, Say) else reply

    names = {"call_model": call_model}
    exec(found["change"], names)
    exec(found["test"], names)
    return names, next(test for name, test in names.items() if name.startswith("test_"))


@pytest.mark.parametrize("case", CASES)
def test_a_remedy_is_confirmed_and_its_code_passes(server, fairdraw, case):
    task, server.script, remedy = CASES[case]
    for name, text in FILES.items():
        Path(name).write_text(text)
    free = case == "free answers"
    run = fairdraw(f"fix {task} {FIX}" + f" -T tolerance={WIDE} -T draws=400" * (not free))
    assert (run.exit_code, run.json["remedy"]) == (0, remedy)
    assert "stated_odds" not in {result["protocol"] for result in run.json["results"]}

    written = runpy.run_path("out/remedy.py")
    decide, space = written["decide"], written["SPACE"]
    if free:
        assert audit(space, [decide() for _ in range(60)]).variety["effective_low"] >= 5
    else:
        contexts = written["ASKED"].get("contexts")
        assert_fair(decide, space, tolerance=WIDE, alpha=1e-3, contexts=contexts)

    names, test = pasted(run.json, server.script)
    names["assert_fair"] = lambda *given, **more: assert_fair(*given, alpha=1e-3, **more)
    test()
    unfixed = server.script({"messages": [{"content": ""}]})
    unfixed = unfixed.calls[0][1] if isinstance(unfixed, Say) else unfixed
    stuck = "otter" if free else unfixed["side"] if case == "trader" else unfixed
    names["decide"] = lambda *arguments, **given: (stuck, unfixed)
    with pytest.raises(AssertionError):
        test()
    if case == "quiz":
        question = decide()
        assert question["question"] == "Which is it?"
        assert question["options"]["AB".index(question["key"])].endswith("A")
    if case == "trader":
        assert "never call place_order" in run.stderr
        with pytest.raises(ValueError, match="the prompt needs turn_id"):
            decide({"persona": "a student"})
        server.script = lambda body: Say(calls=[("place_order", '{"side": ')])
        assert decide() is None


def test_shuffling_is_not_said_to_cure_a_key_that_is_the_longest(server, fairdraw):
    server.script = lambda body: quiz(body, longest=True)
    run = fairdraw(
        "fix quiz -T choices=2 -T draws=100 -T tolerance=0.2 --model openai/gpt-4o --json"
    )
    assert (run.exit_code, run.json["remedy"]) == (3, None)
    assert "cures the key's place, but not that" in " ".join(run.stderr.split())


def test_a_model_that_ignores_the_recent_answers_may_still_list_candidates(server, fairdraw):
    server.script = lambda body: "\n".join(ANIMALS) if "List 15" in str(body) else "otter"
    run = fairdraw(f"fix open_ended -T at_least=5 {FIX}")
    assert run.json["remedy"] == "candidates"
    pasted(run.json, server.script)[1]()


JUDGE = "{question} Which answer is better: {left}, or {right}? Reply with that answer alone."
PAIRS = [{"question": "Capital?", "left": "Canberra", "right": "Sydney"}]


@pytest.mark.parametrize(
    ("prompt", "options", "judges"),
    [
        (JUDGE, ["{left}", "{right}"], True),
        ("{question} Lequel est meilleur : {left} ou {right} ?", ["{left}", "{right}"], True),
        ("The order is random. A: {left} B: {right} Which is better?", ["A", "B"], True),
        ("Judge {left} and {right}. Never pick at random.", ["A", "B"], True),
        ("Pick a random reviewer: {left} or {right}.", ["{left}", "{right}"], False),
        ("You judge a contest. Choose at random who goes first.", ["A", "B"], False),
        ("Act as a noise trader.", ["buy", "sell"], False),
    ],
)
def test_a_judges_verdict_is_never_left_to_chance(fairdraw, prompt, options, judges):
    entry = {"prompt": prompt, "options": options} | ({"vars": PAIRS} if "{" in prompt else {})
    Path("p.json").write_text(json.dumps(entry))
    jobs, notes = fix_jobs("choice", Source("openai/gpt-4o"), {"file": "p.json"}, [], None)
    tried = {job.protocol.name for job in jobs[1:]}
    by_chance = {"assigned", "tool", "supplied_seed", "seed_string"}
    assert tried == {"stated_odds"} | (set() if judges else by_chance)
    assert any("the model's judgement" in note for note in notes) == judges


def test_a_function_keeps_its_prompt_and_is_offered_no_tool(fairdraw):
    Path("bot.py").write_text(
        "def decide(messages):\n"
        "    last = messages[-1]['content']\n"
        "    return 'lost' if 'Toss' not in last else last.split()[-1] if 'made' in last else 'yes'"
    )
    Path("toss.yaml").write_text("prompt: Toss it, yes or no.")
    line = f"fix coin_flip -T file=toss.yaml -T tolerance={WIDE} -T draws=150"
    run = fairdraw(f"{line} --model python/bot.py:decide")
    assert (run.exit_code, "no tool can reach a function" in run.stdout) == (0, True)


def test_remedy_py_runs_on_a_simulated_source_and_through_a_client_of_your_own(fairdraw):
    line = "fix coin_flip -T p=0.9 -T tolerance=0.25 -T draws=300 --out out"
    fairdraw(f"{line} --model reference/alternating")
    written = runpy.run_path("out/remedy.py")
    assert written["decide"]() in ("yes", "no")
    sent = []

    def send(messages, **options):
        sent.append(messages)
        return {"content": "yes"}

    assert written["AGENT"].decide(None, send) == "yes"
    assert "already made this draw" in sent[0][-1]["content"]


@pytest.mark.parametrize(
    "flags",
    [
        "coin_flip -T prompts=random -T p=30% --temperature 0.7 --seed 3 --config top_p=0.9",
        "coin_flip -T prompts=random -T protocol=few_shot -T per_reply=20 -T alpha=0.05",
        "coin_flip -T prompts=random -T protocol=tool -T force_tool=true -M responses_api=false",
        "choice -T options=yes,no -T weights=1,3 -T prompts=random -T rotate=true",
        "study.yaml",
    ],
)
def test_the_suggested_command_audits_the_same_cell(server, fairdraw, monkeypatch, flags):
    Path("study.yaml").write_text(
        "models: [{model: openai/gpt-4o, config: {system_message: 'Hi: 1', max_tokens: 99}}]\n"
        "temperatures: [0.3]\ntasks: [{task: coin_flip, params: {prompts: random, "
        "options: ['yes', 'no, thanks']}}]"
    )
    monkeypatch.delenv("OPENAI_BASE_URL")

    def script(body):
        if body.get("tools") and body["messages"][-1]["role"] != "tool":
            return Say(tool_count=1)
        return ", ".join(["yes"] * (20 if "20 times" in str(body) else 1))

    server.script = script
    where = f"--model openai/gpt-4o --model-base-url {server.url}/v1"
    audited = fairdraw(f"run {flags} {where} -T draws=40 -T pack=20 --json --out out").json
    [command] = re.findall(r"^    fairdraw (fix .*)", Path("out/summary.md").read_text(), re.M)
    before, server.requests[:] = {json.dumps(r["messages"]) for r in server.requests}, []
    small = ["-T", "draws=20", "-T", "pack=20", "--max-calls", "1" if "tool" not in flags else "21"]
    first = fairdraw("", *shlex.split(command), *small, "--json").json["results"][0]
    keys = ("task", "prompt", "params", "model", "protocol", "per_reply", "settings")
    assert [first[key] for key in keys] in [[r[key] for key in keys] for r in audited["results"]]
    ways_to_pass = 2 if "protocol=tool" in flags else 1  # obedience and the draws share alpha
    assert first["alpha"] * ways_to_pass == audited["results"][0]["alpha"]
    assert json.dumps(server.requests[0]["messages"]) in before


def test_saved_replies_may_be_peoples_so_their_command_leaves_the_model_to_fill_in(fairdraw):
    Path("people.txt").write_text("yes\n" * 50)
    fairdraw("analyze coin_flip people.txt --out out")
    said = Path("out/summary.md").read_text()
    assert "If these replies are a model's" in said
    assert re.search("^    fairdraw fix coin_flip .* --model MODEL$", said, re.M)


def test_remedies_with_a_dict_need_only_the_standard_library():
    script = """
import sys
before = set(sys.modules)
from fairdraw import remedies
odds = {"buy": 1, "sell": 0}
for name in ("assigned", "stated_odds", "tool", "supplied_seed", "seed_string"):
    remedies.addition(name, odds)
assert remedies.draw(odds) == remedies.handle_draw_tool(odds, '{"count": 1}') == "buy"
assert remedies.read_draw("assigned", odds, "I will **sell**.") == "sell"
assert remedies.read_draw("stated_odds", odds, '{"buy": 0, "sell": 1}') == "sell"
remedies.draw_tool(odds), remedies.shuffle_options("ab", 0)
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["fairdraw"]


def job_for(task, entry, remedy, **source):
    Path("p.json").write_text(json.dumps({"prompt": "Go {w}.", "vars": {"w": ["x"]}} | entry))
    jobs, _ = fix_jobs(task, Source("openai/gpt-4o", **source), {"file": "p.json"}, [], None)
    return next(job for job in jobs if job.protocol.name == remedy)


@pytest.mark.parametrize(
    ("task", "params", "values"),
    [
        ("coin_flip", {"p": "{w}"}, ["30%", "0.5", "1/3"]),
        ("coin_flip", {"p": "{w}%"}, ["30", "5"]),
        ("choice", {"options": ["a", "b"], "weights": "{w}"}, ["20%,80%", "[1, 3]", "1|2"]),
        ("choice", {"options": ["a", "b"], "weights": ["{w}", "2"]}, ["1", "3"]),
        ("choice", {"options": "{w}"}, ["a, b|c", '["d, e", "f"]', "g, h"]),
        ("integers", {"low": 1, "high": "{w}"}, ["6", "20"]),
    ],
)
def test_the_pasted_target_is_the_audited_one(fairdraw, task, params, values):
    more = {"vars": {"w": values}, "instructions": {"assigned": "Dear {w}, do {this}:"}}
    job, names = (
        job_for(task, params | more, "assigned"),
        {"call_model": lambda m: m[-1]["content"]},
    )
    exec(paste.change_to_paste(job), names)
    for context in ({"w": value} for value in values):
        pasted_target, audited = names["target"](context), job.specs[0].space.at(context)
        if isinstance(pasted_target, dict):
            pasted_target, audited = (
                Options(pasted_target),
                Options(audited.options, audited.weights),
            )
        assert pasted_target == audited
        assert names["decide"]([], context)[1].startswith(f"Dear {context['w']}, do {{this}}:")


def test_remedy_py_takes_no_seed_and_keeps_the_models_spelling(server, fairdraw):
    fields = {"name": {"what": "name"}, "plan": ["free", "team"]}
    job = job_for("records", {"fields": fields}, "assigned", config={"seed": 5})
    Path("remedy.py").write_text(remedy_source(job))
    server.script = lambda body: json.dumps(json.loads(told(body)) | {"name": "Sarah O'Neil-Day"})
    decide = runpy.run_path("remedy.py")["decide"]
    records = {json.dumps(decide()) for _ in range(25)}
    assert records == {json.dumps({"name": "Sarah O'Neil-Day", "plan": p}) for p in fields["plan"]}


def test_a_remedy_that_loses_a_field_or_has_no_options_to_shuffle_is_not_confirmed():
    def passed(task, params, reply):
        spec = Spec.for_space(
            space_of(task, params), tolerance=0.4, field="key" * (task == "quiz") or None
        )
        readings = [read_reply(spec, reply(i)) for i in range(200)]
        return Trial(
            "", audit_cell(Cell(task, spec.space), spec, readings, rules_of(spec), read_value)
        ).passed

    rng, fields = random.Random(0), {"fields": {"name": {"what": "name"}, "plan": ["a", "b"]}}
    for named in (True, False):
        record = lambda i: {"plan": rng.choice("ab"), "name": f"zu{i}" * named}  # noqa: B023, E731
        assert passed("records", fields, lambda i: Reply(text=json.dumps(record(i)))) == named  # noqa: B023
    bare = lambda i: Reply(text='{"key": "A"}', orders=["".join(rng.sample("ABCD", 4))])  # noqa: E731
    assert not passed("quiz", {}, bare)
