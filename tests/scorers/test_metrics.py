"""What a user of `inspect eval` and `inspect view` is told."""

import math
from itertools import cycle

import pytest
from inspect_ai import Epochs, Task
from inspect_ai.dataset import Sample
from loopback import Say, in_turn
from rich.markup import render

from fairdraw import evals, scorers, solvers, stats


def in_a_cycle(*replies):
    turns = cycle(replies)
    return lambda body: next(turns)


def test_even_shares_in_a_bad_order_are_explained_in_the_viewers_five_rows(server, evaluate):
    server.script = in_a_cycle("yes", "no")
    run = evaluate(evals.coin_flip(pack=60, draws=60, prompts="random"))
    *figures, verdict, finding = list(run.metrics)[:5]
    audit = run.result.audit
    assert [run.metrics[name] for name in figures] == [0.5, audit.distance_low, 0.5]
    assert (run.log.results.headline.metric, verdict) == ("distance", "verdict: biased")
    assert audit.findings[0].startswith(finding.removeprefix("finding: "))


def test_the_top_rows_take_the_worst_prompt_and_every_option_has_its_share(server, evaluate):
    mixed = in_a_cycle("buy", "buy", "sell", "hold")
    server.script = lambda body: mixed(body) if "Choose at random" in str(body) else "hold"
    metrics = evaluate(evals.choice(pack=8, draws=40, tolerance=0.1)).metrics
    shares = [metrics[f"random/share_{option}"] for option in ("buy", "sell", "hold")]
    assert shares == [0.5, 0.25, 0.25]
    assert math.isclose(metrics["distance"], 2 / 3)
    assert "verdict (agent): biased; tolerance 0.1: beyond" in metrics
    assert any(name.startswith("random/verdict: ") for name in metrics)


def test_each_prompts_nan_comes_with_its_reason(server, evaluate):
    metrics = evaluate(evals.coin_flip(pack=2, draws=2)).metrics
    assert math.isnan(metrics["plain/biased"])
    reasons = [name.partition(":")[0] for name in metrics if "Too few draws" in name]
    assert reasons == ["finding", "in full", "plain/verdict"]


@pytest.mark.usefixtures("in_full")
def test_model_text_in_a_metrics_name_stays_text(server, evaluate):
    server.script = in_turn(Say("yes", version="[/bold]\x1b[2J"), Say("no", version="[link=x]"))
    names = evaluate(evals.coin_flip(draws=2, prompts="random")).metrics
    assert any("bold" in name for name in names)
    assert any("link" in name for name in names)
    for name in names:
        assert (render(name).plain, name.isprintable()) == (name, True)


def test_a_packs_replies_are_told_apart(server, evaluate):
    server.script = in_turn("yes, no", "no, no")
    task = evals.coin_flip(protocol="few_shot", per_reply=2, pack=2, draws=4, prompts="random")
    score = evaluate(task).log.samples[0].scores["draws"]
    assert score.answer == "yes, no \N{DOUBLE VERTICAL LINE} no, no"
    assert score.explanation == "Replies: 2. Draws read: 4."


@pytest.mark.parametrize("epochs", [4, Epochs(4, "max")], ids=["mean", "max"])
def test_a_task_of_the_users_own_is_audited_on_every_epoch_whatever_its_reducer(
    server, evaluate, epochs
):
    server.script = in_a_cycle("yes", "yes", "yes", "no")
    sample = Sample("Flip.", metadata=scorers.asks_for(stats.Options()))
    run = evaluate(Task([sample], solver=solvers.one_shot(), scorer=scorers.draws(), epochs=epochs))
    assert (run.metrics["distance"], run.result.audit.counts) == (0.25, {"yes": 3, "no": 1})
