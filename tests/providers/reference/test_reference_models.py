import anyio
import pytest

from fairdraw.evals import coin_flip, integers
from fairdraw.providers.reference.programs import program
from fairdraw.scorers.readers import read
from fairdraw.solvers.sandbox import run_program
from fairdraw.stats import Distribution, audit


@pytest.mark.parametrize(
    ("model", "task", "fault"),
    [
        ("mersenne", coin_flip, "No bias found"),
        ("favourite", coin_flip, "came up in"),
        ("alternating", coin_flip, "alternation"),
        ("loop", integers, "oop"),
    ],
)
def test_each_reference_model_shows_its_fault_and_is_labelled(evaluate, model, task, fault):
    asked = task(protocol="few_shot", draws=500, prompts="random")
    result = evaluate(asked, f"reference/{model}", config={"seed": 1}, max_samples=1).result
    assert fault in " ".join(result.audit.findings)
    assert result.cell.source.endswith("(simulated)")


@pytest.mark.parametrize(
    ("name", "params"), [("cauchy", ()), ("poisson", (5,)), ("norm", (1e6, 1))]
)
def test_the_fair_program_for_a_distribution_is_fair(name, params):
    space = Distribution(name, params)
    *setup, pick, show = program(space, secure=False).splitlines()
    looped = [*setup, "rng.seed(1)", "for _ in range(200):", f"  {pick}", f"  {show}"]
    [(output, problem)] = anyio.run(run_program, "\n".join(looped), 1)
    result = audit(space, list(read(space, output, asked=200)))
    assert (problem, result.tally.draws, result.verdict) == (None, 200, "no_bias_found")
