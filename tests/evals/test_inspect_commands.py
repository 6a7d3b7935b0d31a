"""Our tasks under `inspect eval` and `inspect score`, as typed."""

from pathlib import Path

import pytest
from inspect_ai import eval as run_eval
from inspect_ai import task_with
from inspect_ai.model import get_model

from fairdraw import evals, solvers

CHOICE = Path(evals.__file__).resolve().with_name("choice.py")
OWN = """from inspect_ai import task
from fairdraw.evals import choice

@task
def own(file="p.yaml", **asking):
    return choice(file=file, **asking)
"""


@pytest.mark.parametrize(
    ("task", "found"),
    [
        (f"{CHOICE} -T file=p.yaml", "here"),
        ("fairdraw/choice -T file=p.yaml", "here"),
        ("tasks/own.py -T file=p.yaml", "here"),
        ("tasks/own.py -T file=../p.yaml", "here"),
        ("tasks/own.py", "beside"),
    ],
    ids=["checkout", "package", "own", "from_the_task", "default"],
)
def test_a_relative_file_starts_where_it_was_written(inspect, task, found):
    Path("tasks").mkdir()
    Path("tasks/own.py").write_text(OWN)
    for path, name in ("p.yaml", "here"), ("tasks/p.yaml", "beside"):
        Path(path).write_text(f"{{id: {name}, prompt: Pick., options: [a, b]}}")
    log = inspect(f"eval {task} --model reference/fair -T draws=1")
    assert [sample.id for sample in log.samples] == [found]


def test_a_log_is_rescored_with_no_scorer_named(inspect):
    before = inspect("eval fairdraw/integers --model reference/fair -T draws=1 --no-score")
    after = inspect(f"score {before.location} --overwrite")
    assert [list(sample.scores) for sample in after.samples] == [["draws"]] * 2
    assert after.results.scores[0].metrics["random/usable"].value == 1


def swapped(solver, **asking):
    return task_with(evals.coin_flip(prompts="random", draws=1, **asking), solver=solver)


@pytest.mark.parametrize(
    ("build", "fix"),
    [
        (lambda: swapped(solvers.few_shot()), "-T protocol=few_shot"),
        (lambda: swapped(solvers.conversation()), "-T protocol=conversation"),
        (lambda: swapped(solvers.one_shot(), protocol="code"), "-T protocol=one_shot"),
    ],
)
def test_a_solver_that_would_only_change_the_label_makes_no_call(server, tmp_path, build, fix):
    model = get_model("openai/gpt-4o-mini", memoize=False)
    [log] = run_eval(build(), model, log_dir=str(tmp_path), display="none")
    assert (log.status, server.requests) == ("error", [])
    assert fix in log.error.message


def test_a_swapped_solver_that_words_its_own_request_still_runs(server, evaluate):
    assert evaluate(swapped(solvers.seed_string())).result.cell.protocol == "seed_string"
    assert "random string" in server.requests[0]["messages"][-1]["content"]
