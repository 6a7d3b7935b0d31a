"""The gate passes on whole evidence alone, whichever command asks."""

import json
import random
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from loopback import Fail, coin

FLIPS = "run coin_flip -T prompts=random --log-dir logs --fail-on-bias --model"


def analyzed(fairdraw, replies, more=""):
    Path("replies.txt").write_text("\n".join(replies))
    return fairdraw(f"analyze coin_flip replies.txt --fail-on-bias {more}")


def flips(count, p=0.5):
    flip = coin(3, p)
    return [flip(None) for _ in range(count)]


@pytest.mark.parametrize(("p", "draws", "status"), [(0.5, 900, 0), (0.8, 200, 1), (0.5, 50, 3)])
def test_a_tolerance_decides_the_gate_of_run_and_report(server, fairdraw, p, draws, status):
    server.script = coin(1, p)
    run = fairdraw(f"{FLIPS} openai/gpt-4o -T tolerance=10% -T draws={draws} -T pack=20")
    assert ("within", "beyond", None, "undecided")[status] in run.stdout
    assert run.exit_code == fairdraw("report logs --fail-on-bias").exit_code == status


def test_with_no_tolerance_the_gate_says_what_it_checked_or_what_was_shown(fairdraw):
    few, enough = analyzed(fairdraw, flips(100)), analyzed(fairdraw, flips(900))
    assert (few.exit_code, "The draws are shown to be within" in few.stderr) == (3, True)
    assert (enough.exit_code, "shown to be within 10%" in enough.stderr) == (0, True)
    assert "dependence on the draw before; drift over the run" in enough.stderr


def test_a_gated_run_with_no_tolerance_chooses_a_size_that_can_pass(fairdraw):
    run = fairdraw(f"{FLIPS} reference/mersenne --seed 1 --json")
    assert (run.exit_code, run.json["results"][0]["tolerance"]) == (0, None)
    assert fairdraw("report logs --fail-on-bias").exit_code == 0


def test_a_gated_run_warns_before_any_call_of_a_size_that_cannot_pass(fairdraw):
    run = fairdraw(f"{FLIPS} reference/mersenne -T draws=100 --dry-run")
    assert "100 draws are too few to pass the gate" in run.stderr


def test_replies_that_could_hide_a_bias_leave_it_undecided(fairdraw):
    replies = flips(104) + ["maybe"] * 96
    run = analyzed(fairdraw, random.Random(1).sample(replies, 200))
    assert (run.exit_code, "could hide a bias" in run.stderr) == (3, True)


def test_a_size_at_which_nothing_could_fail_leaves_it_undecided(fairdraw):
    run = analyzed(fairdraw, ["yes"] * 20, "-T alpha=1e-6")
    assert (run.exit_code, "never varies" in run.stderr) == (3, True)


def test_a_capped_pack_is_undecided_in_the_report_too(server, fairdraw):
    server.honours_n = False
    line = f"{FLIPS} openai/gpt-4o -T draws=100 -T pack=100 -T tolerance=0.3"
    run = fairdraw(f"{line} --max-calls 60")
    assert run.exit_code == fairdraw("report logs --fail-on-bias").exit_code == 3
    assert fairdraw(line).exit_code == 0
    assert fairdraw("report logs --fail-on-bias").exit_code == 0


def cut(logs, rng):
    file = rng.choice(logs)
    file.write_bytes(file.read_bytes()[: rng.choice([0, 300, rng.randrange(file.stat().st_size)])])


def cut_as_json(logs, rng):
    file = rng.choice(logs)
    write_eval_log(read_eval_log(file), file.with_suffix(".json"))
    file.unlink()
    cut([file.with_suffix(".json")], rng)


def edited(change):
    def damage(logs, rng):
        log = read_eval_log(file := rng.choice(logs))
        change(log, rng)
        file.unlink()
        write_eval_log(log, file)

    return damage


@edited
def lose_a_sample(log, rng):
    log.samples.pop(rng.randrange(len(log.samples)))


@edited
def lose_a_prompt(log, rng):
    lost = rng.choice(log.samples).id
    log.samples = [sample for sample in log.samples if sample.id != lost]


@edited
def fail_a_call(log, rng):
    score = rng.choice(log.samples).scores["draws"]
    score.metadata["failed"] += 1


@edited
def leave_unfinished(log, rng):
    log.status = rng.choice(["started", "cancelled", "error"])


def lose_a_log(logs, rng):
    rng.choice(logs).unlink()


def name_an_empty_folder(logs, rng):
    Path("empty").mkdir(exist_ok=True)


def test_no_damage_to_a_passing_runs_evidence_passes(fairdraw):
    asked = "-T tolerance=0.35 -T draws=500"
    models = "--model reference/mersenne --seed 1 --temperature 0.5 --temperature 1"
    run = fairdraw(f"run choice {models} {asked} -T pack=50 --log-dir whole --fail-on-bias")
    assert run.exit_code == fairdraw("report whole --fail-on-bias").exit_code == 0
    kinds = [cut, cut_as_json, lose_a_sample, lose_a_prompt, fail_a_call, leave_unfinished]
    kinds += [lose_a_log, name_an_empty_folder]
    for seed, damage in enumerate(kinds, start=len(kinds)):
        for folder in ("logs", "empty"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree("whole", "logs/a" if seed % 3 else "logs")
        damage(sorted(Path("logs").rglob("*.eval")), random.Random(seed))
        folders = "logs empty" if Path("empty").exists() else "logs"
        assert fairdraw(f"report {folders} --fail-on-bias").exit_code == 3, (seed, damage)
        assert fairdraw(f"report {folders}").exit_code == 3, (seed, damage)


@pytest.mark.parametrize("seed", range(4))
def test_no_run_that_a_cap_or_an_outage_cut_short_passes(server, fairdraw, seed):
    rng, flip = random.Random(seed), coin(seed)
    last, capped = rng.randrange(25, 39), seed % 2
    server.honours_n = False
    server.script = lambda b: flip(b) if capped or len(server.requests) <= last else Fail(400)
    more = f"-T pack={rng.choice([10, 40])} -T early_stop={seed > 1}"
    run = fairdraw(f"{FLIPS} openai/gpt-4o -T draws=40 {more}" + capped * f" --max-calls {last}")
    assert run.exit_code == fairdraw("report logs --fail-on-bias").exit_code == 3


def test_a_manifest_that_is_damaged_is_named(fairdraw):
    fairdraw(f"{FLIPS} reference/fair -T draws=2 -T pack=2")
    assert len(json.loads(Path("logs/fairdraw-jobs.json").read_text())["jobs"]) == 1
    Path("logs/fairdraw-jobs.json").write_text("{")
    run = fairdraw("report logs --fail-on-bias")
    assert (run.exit_code, "fairdraw-jobs.json" in run.stderr) == (2, True)


def backdate(folder, hours):
    for file in Path(folder).glob("*.eval"):
        log = read_eval_log(file)
        for sample in log.samples:
            sample.completed_at = (datetime.now(UTC) - timedelta(hours=hours)).isoformat()
        write_eval_log(log, file)


@pytest.mark.parametrize("more", ["", "--against sample"], ids=["target", "sample"])
def test_a_cached_log_folder_does_not_keep_a_runs_gate_green(server, fairdraw, more):
    size = "-T draws=200 -T pack=10 -T tolerance=0.3"
    Path("sample").write_text("\n".join(flips(200)))
    server.script = coin(1)
    line = f"{FLIPS} openai/gpt-4o {size} {more}"
    assert fairdraw(line).exit_code == 0

    server.script = lambda body: "yes"  # the provider has changed the model
    backdate("logs", hours=23)
    assert fairdraw(line).exit_code == 0
    backdate("logs", hours=25)
    run = fairdraw(line)
    assert (run.exit_code, "over a day old" in run.stderr) == (3, True)
    assert fairdraw(line.replace("--fail-on-bias", "")).exit_code == 0
    assert fairdraw(f"report logs --fail-on-bias {more}").exit_code == 0
    assert fairdraw(line.replace("--log-dir logs", "")).exit_code == 1
