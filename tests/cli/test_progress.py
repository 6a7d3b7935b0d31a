"""The line that shows how a run is going, for every kind of space."""

from pathlib import Path

import pytest

from fairdraw.cli.progress import Progress

RECORD = (
    "fields: {plan: [free, team], "
    "paid: {options: [cash, card], given: plan, weights: {free: [1, 3], team: [3, 1]}}}"
)
PER_CALL = {
    "weights": ("choice", "options: [a, b]\nweights: ['{w1}', '{w2}']", "w1: [1, 3], w2: [2, 5]"),
    "options": ("choice", "options: ['{left}', '{right}']", "left: [a, b], right: [c, d]"),
    "whole list": ("choice", "options: '{moves}'", "moves: ['a|b', 'c|d|e']"),
    "chance": ("coin_flip", "p: '{risk}%'", "risk: [5, 60]"),
    "range": ("integers", "low: 1\nhigh: '{sides}'", "sides: [6, 200]"),
}
WITH_DISTANCE = [
    "coin_flip",
    "choice",
    "integers",
    "distribution",
    "shuffle",
    "selection",
    "assignment",
    "passwords",
    "passwords -T form=uuid",
    "quiz",
    "game",
]


@pytest.fixture
def lines(monkeypatch):
    """The line after each sample. The display itself asks for it only every few seconds."""
    shown, add = [], Progress.add

    def add_and_show(progress, job, state):
        add(progress, job, state)
        shown.append(progress.line())

    monkeypatch.setattr(Progress, "add", add_and_show)
    return shown


def run(fairdraw, task, draws=3):
    done = fairdraw(
        f"run {task} -T draws={draws} -T per_reply=1 --model reference/mersenne --seed 1"
    )
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize("case", PER_CALL)
def test_a_target_for_each_call_has_a_distance_so_far(fairdraw, lines, case):
    task, target, variables = PER_CALL[case]
    Path("own.yaml").write_text(f"prompt: Choose.\n{target}\nvars: {{{variables}}}")
    run(fairdraw, f"{task} -T file=own.yaml")
    assert ["distance so far" in line for line in lines] == [True] * 3


@pytest.mark.parametrize("task", WITH_DISTANCE)
def test_a_fixed_target_has_a_distance_so_far(fairdraw, lines, task):
    run(fairdraw, task)
    assert len(lines) >= 3
    assert all("distance so far" in line for line in lines)


@pytest.mark.parametrize("task", ["open_ended", "records -T file=own.yaml"])
def test_a_space_with_no_single_target_shows_its_draws(fairdraw, lines, task):
    Path("own.yaml").write_text(f"prompt: Invent a customer.\n{RECORD}")
    run(fairdraw, task)
    assert lines[2].startswith("Drawing: 3 draws")
