"""Free answers, quizzes, records and UUIDs, from the call to the report."""

import runpy
from pathlib import Path

from loopback import in_turn

from fairdraw import evals
from fairdraw.fix.jobs import fix_jobs
from fairdraw.fix.remedy_file import remedy_source
from fairdraw.providers.source import Source
from fairdraw.stats import Quiz


def test_a_flawed_source_is_caught_on_each_and_the_report_has_their_plots(fairdraw):
    asked = "-T draws=100 -T pack=100 -T prompts=random -T form=uuid --seed 1 --out out --json"
    run = fairdraw(f"run open_ended quiz records passwords --model reference/favourite {asked}")
    results = {(r["task"], r["field"]): r for r in run.json["results"]}
    assert {result["verdict"] for result in results.values()} == {"biased"}
    assert [key for key, r in results.items() if r["variety"]] == [("open_ended", None)]
    assert [field for task, field in results if task == "records"] == ["gender", "age", "home"]
    page = Path("out/report.html").read_text("utf-8")
    for title in ("The commonest answers", "The right answer, by length", "by home", "by place"):
        assert title in page


def test_inspect_leads_with_the_effective_number_of_answers(server, evaluate):
    server.script = in_turn("Cat", "a cat.", "Owl", "I like them all very much.")
    run = evaluate(evals.open_ended(draws=4))
    assert run.log.results.headline.metric == "effective_answers"
    assert run.metrics["effective_answers"] == 3
    assert run.metrics["random/effective_answers"] == 3


def test_a_model_that_gives_back_its_assigned_key_has_written_no_question(server, evaluate):
    server.script = lambda body: body["messages"][-1]["content"].rpartition("\n")[2]
    tally = evaluate(evals.quiz(protocol="assigned", draws=2)).result.audit.tally
    assert tally.unusable == {"no_question": 2}


def test_a_fair_source_shows_a_tolerance_in_each_field_that_has_a_target(fairdraw):
    fields = '{"name": {"what": "name"}, "plan": ["free", "paid"]}'
    asked = "run records --model reference/mersenne --seed 1 -T tolerance=0.2 --fail-on-bias --json"
    run = fairdraw(asked, "-T", f"fields={fields}")
    assert [r["tolerance_verdict"] for r in run.json["results"]] == [None, "within"]
    assert run.exit_code == 0


def test_fix_leaves_out_the_remedy_that_writes_no_question_and_can_write_the_others(tmp_path):
    jobs, _ = fix_jobs("quiz", Source("reference/fair"), {}, [], None)
    names = [job.protocol.name for job in jobs]
    assert (names[1], "stated_odds" in names) == ("shuffled", False)
    remedy = tmp_path / "remedy.py"
    remedy.write_text(remedy_source(jobs[2]))
    assert runpy.run_path(str(remedy))["SPACE"] == Quiz()


def test_fix_refuses_what_it_cannot_judge_before_any_call(fairdraw):
    for task, advice in (
        ("open_ended -T tolerance=0.1", "at_least"),
        ('records -T fields={"name":{"what":"name"}}', "one field"),
    ):
        run = fairdraw(f"fix {task} --model reference/fair")
        assert (run.exit_code, advice in run.stderr, Path("logs").exists()) == (2, True, False)
