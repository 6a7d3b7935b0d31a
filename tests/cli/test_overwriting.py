"""No command loses a file of the user's, or compares a run with itself."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import coin

RUN = "run coin_flip --model openai/gpt-4o-mini -T prompts=random -T pack=30 -T draws=60"
FIX = "fix coin_flip --model openai/gpt-4o-mini"
NAMES = [
    "results.json",
    "results.csv",
    "draws.csv",
    "snapshot.json",
    "summary.md",
    "tables.tex",
    "report.html",
]


def write_flips(name, count=60):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(
        "\n".join(["reply", *random.Random(name).choices(["yes", "no"], k=count)])
    )


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def refused(fairdraw, server):
    """Check that a command is refused in these words, with no call made and no file changed."""

    def check(line, words):
        before, calls = contents(), len(server.requests)
        done = fairdraw(line)
        assert (done.exit_code, len(server.requests)) == (2, calls), line
        assert words in done.stderr
        assert contents() == before

    return check


def test_a_file_of_the_users_with_one_of_our_names_is_not_overwritten(refused):
    write_flips("flips.csv")
    for name in NAMES:
        Path(name).write_text("mine")
        for command in ("analyze coin_flip flips.csv", RUN, FIX, "report ."):
            refused(f"{command} --out .", name)
        Path(name).unlink()
    Path("remedy.py").write_text("mine")
    refused(f"{FIX} --out .", "remedy.py")
    Path("logs.json").write_text("mine")
    refused(f"{RUN} --log-dir .", "logs.json")


def test_a_file_that_a_prompt_file_or_a_study_names_is_not_overwritten(fairdraw, refused):
    write_flips("flips.csv")
    fairdraw("analyze coin_flip flips.csv --out out")
    Path("asking").mkdir()
    Path("asking/mine.yaml").write_text("- {prompt: 'Not {draw}?', vars: ../out/draws.csv}")
    for name, file in (("prompts", "asking/mine.yaml"), ("table", "out/results.csv")):
        Path(f"{name}.yaml").write_text(f"tasks: [{{task: coin_flip, params: {{file: {file}}}}}]")
    for command, file in [
        ("run coin_flip -T file=asking/mine.yaml", "draws.csv"),
        ("fix coin_flip -T file=asking/mine.yaml", "draws.csv"),
        ("run prompts.yaml", "draws.csv"),
        ("run table.yaml", "results.csv"),
    ]:
        line = f"{command} --model openai/gpt-4o-mini"
        refused(
            f"{line} --out out", f"would overwrite {Path('out', file)}, which this command reads"
        )
    assert fairdraw("run prompts.yaml --out other --dry-run").exit_code == 0


def test_an_input_is_not_overwritten_however_it_is_spelled(fairdraw, refused):
    write_flips("draws.csv")
    refused("analyze coin_flip draws.csv --out .", "which this command reads")
    fairdraw("analyze coin_flip draws.csv --out out")
    Path("link").symlink_to("out")
    Path("data").mkdir()
    Path("data/soft.csv").symlink_to("../out/draws.csv")
    os.link("out/draws.csv", "hard.csv")
    for path in ("out/draws.csv", "link/draws.csv", "data/../out/draws.csv", "hard.csv", "data"):
        refused(f"analyze coin_flip {path} --column draw --out link", "which this command reads")
    refused("analyze coin_flip data --out data/audit", "read as replies")


def test_a_link_in_the_out_folder_is_neither_followed_nor_replaced(refused):
    write_flips("flips.csv")
    Path("out").mkdir()
    for name, target in (("draws.csv", "../notes.txt"), ("figures", "..")):
        Path("out", name).symlink_to(target)
        refused("analyze coin_flip flips.csv --out out", name)
        Path("out", name).unlink()


def test_the_sample_is_not_overwritten(fairdraw, refused):
    write_flips("old.csv")
    write_flips("new.csv")
    fairdraw("analyze coin_flip old.csv --out audit")
    Path("kept.json").symlink_to("audit/snapshot.json")
    for sample in ("audit", "audit/snapshot.json", "./audit/results.json", "kept.json"):
        for command in ("analyze coin_flip new.csv", RUN, "report logs"):
            refused(f"{command} --against {sample} --out audit/", "would change the sample")
    # A copy that was committed is the user's, though fairdraw wrote its bytes.
    shutil.copy("audit/snapshot.json", ".")
    refused("analyze coin_flip new.csv --out .", "snapshot.json")


def test_a_run_is_never_compared_with_itself(fairdraw, server, refused):
    server.script = coin(1, 0.5)
    fairdraw(f"{RUN} --log-dir logs/old --out old")
    Path("link").symlink_to("logs/old")
    for folder in ("logs/old", "logs/old/new", "link", "logs", f"file://{Path.cwd()}/logs/old"):
        refused(f"{RUN} --log-dir {folder} --against logs/old", "compared with itself")
    refused(f"{RUN} --against logs", "would join the sample")
    refused("report logs --against link", "compared with themselves")
    shutil.copytree("logs/old", "copy")
    for sample in ("old", "old/snapshot.json", "copy"):
        refused(f"{RUN} --log-dir logs/old --against {sample}", "these very logs")
        refused(f"report logs/old --against {sample}", "these very logs")

    snapshot = json.loads(Path("old/snapshot.json").read_text())
    del snapshot["snapshot"][0]["runs"]
    Path("first.json").write_text(json.dumps(snapshot | {"format": 1}))
    refused(f"{RUN} --log-dir logs/old --against first.json", "these very logs")
    refused("report logs/old --against first.json --fail-on-bias", "these very logs")

    write_flips("data/flips.csv")
    for source in ("data", "data/flips.csv"):
        refused(f"analyze coin_flip {source} --against ./data/flips.csv", "with themselves")

    server.script = coin(1, 0.5)  # new calls that give the same draws are another run
    assert fairdraw(f"{RUN} --log-dir logs/new --against old").exit_code == 0


@pytest.mark.parametrize("recorded", [True, False], ids=["this release", "an earlier release"])
def test_our_folder_is_reused_and_only_our_stale_figures_are_removed(fairdraw, refused, recorded):
    write_flips("first.csv", 60)
    write_flips("second.csv", 70)
    fairdraw("analyze coin_flip first.csv --out out")
    if not recorded:
        Path("out/.fairdraw-files.json").unlink(missing_ok=True)
    stale = list(Path("out/figures").iterdir())
    mine = [Path("out/notes.md"), Path("out/remedy.py"), Path("out/figures/plot.svg")]
    mine.append(stale[0].with_name(stale[0].name.replace("60", "70")))  # the new figure's name
    for path in mine:
        path.write_text("mine")

    assert fairdraw("analyze coin_flip second.csv --out out").exit_code == 0
    assert json.loads(Path("out/results.json").read_text())["results"][0]["draws"] == 70
    assert [path.read_text() for path in mine] == ["mine"] * 4
    assert (len(stale), any(path.exists() for path in stale)) == (2, False)
    assert len(list(Path("out/figures").glob("*-70-draws-2.*"))) == 2

    with Path("out/summary.md").open("a") as summary:
        summary.write("My own remarks.\n")
    refused("analyze coin_flip second.csv --out out", "summary.md")


def test_a_remedy_goes_only_when_a_finished_fix_replaces_it(fairdraw, refused):
    fix = "fix coin_flip --seed 1 -T tolerance=0.2 -T pack=50 --out out --model"
    fairdraw(f"{fix} reference/favourite --log-dir logs/first")
    remedy = Path("out/remedy.py")
    written = remedy.read_text()
    refused(f"{fix} python/out/remedy.py:decide", "which this command reads")
    Path("agent.py").write_text("from helper import decide")
    Path("helper.py").write_text("from out.remedy import decide")
    refused(f"{fix} python/agent.py:decide", "which this command reads")
    remedy.write_text(written.replace("send = None", "send = print"))
    refused(f"{fix} reference/fair", "remedy.py")
    remedy.write_text(written)
    fairdraw("report logs/first --out out")
    assert remedy.read_text() == written
    assert fairdraw(f"{fix} reference/fair").exit_code == 0
    assert not remedy.exists()


def test_a_failed_write_leaves_the_old_folder_whole(fairdraw):
    write_flips("first.csv")
    write_flips("second.csv", 3000)
    fairdraw("analyze coin_flip first.csv --out out")
    before = contents("out")
    command = f"{Path(sys.executable).with_name('fairdraw')} analyze coin_flip second.csv --out out"
    done = subprocess.run(["sh", "-c", f"ulimit -f 40; {command}"], capture_output=True, text=True)
    assert (done.returncode, "File too large" in done.stderr) == (2, True)
    assert contents("out") == before
