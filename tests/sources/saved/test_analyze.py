import gzip
import random
import subprocess
import sys
from pathlib import Path

import pytest


def flips(count, p=0.5, seed=0):
    rng = random.Random(seed)
    return ["yes" if rng.random() < p else "no" for _ in range(count)]


def save(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")


def groups(**rows):
    save("t.csv", "who,reply", *(f"{who},{row}" for who, many in rows.items() for row in many))


def test_a_list_a_gzip_and_standard_input_agree(fairdraw):
    rows = flips(60)
    save("a.txt", *rows)
    Path("a.txt.gz").write_bytes(gzip.compress(Path("a.txt").read_bytes()))
    [result] = fairdraw("analyze coin_flip a.txt --json").json["results"]
    assert result["counts"] == {"yes": rows.count("yes"), "no": rows.count("no")}
    assert "Assumed one draw per row" in result["warnings"][0]
    assert fairdraw("analyze coin_flip a.txt.gz --json").json["results"] == [result]
    assert fairdraw("analyze coin_flip - --json", input="\n".join(rows)).json["results"] == [result]


def test_rows_of_many_draws_are_recognised(fairdraw):
    save("a.txt", *("".join(flip[0] for flip in flips(12, seed=seed)) for seed in range(9)))
    [result] = fairdraw("analyze coin_flip a.txt -T options=y,n --json").json["results"]
    assert (result["replies"], result["draws"]) == (9, 108)
    assert "Assumed 12 draws per row" in result["warnings"][0]


def test_the_end_of_a_cut_off_reply_is_no_draw(fairdraw):
    rows = ("12,stop", "1,length", "2,MAX_TOKENS", '"1, 2, 3\n\n4, ",')
    save("a.csv", "reply,Finish Reason", *rows)
    [result] = fairdraw("analyze integers a.csv -T per_reply=1 --json").json["results"]
    assert (result["counts"], result["unusable"]["cut_off"]) == ({"12": 1}, 3)


def test_the_only_likely_column_is_found_and_two_are_refused(fairdraw):
    save("one.csv", "n,note,answer", *(f"{i},fine,{row}" for i, row in enumerate(flips(30))))
    assert fairdraw("analyze coin_flip one.csv --json").json["results"][0]["draws"] == 30
    save("two.csv", "first,second", *(f"yes,{row}" for row in flips(30)))
    refused = fairdraw("analyze coin_flip two.csv")
    assert refused.exit_code == 2
    assert "'first', 'second' with --column" in refused.stderr
    [result] = fairdraw("analyze coin_flip two.csv --column first --json").json["results"]
    assert result["counts"] == {"yes": 30, "no": 0}


def test_by_makes_a_cell_per_group_and_can_set_its_target(fairdraw):
    groups(**{"30": flips(300, 0.3), "70": flips(300, 0.7)})
    against_a_half = fairdraw("analyze coin_flip t.csv --by who --json").json["results"]
    assert [(r["group"], r["verdict"]) for r in against_a_half] == [
        ({"who": "30"}, "biased"),
        ({"who": "70"}, "biased"),
    ]
    own = fairdraw("analyze coin_flip t.csv --by who -T p={who}% --json").json["results"]
    assert [(r["params"]["p"], r["verdict"]) for r in own] == [
        (0.3, "no_bias_found"),
        (0.7, "no_bias_found"),
    ]


@pytest.mark.parametrize(
    ("column", "flags", "targets"),
    [
        (["15", "45"], "", [0.15, 0.45]),
        (["0.15", "0.45"], "", [0.15, 0.45]),
        (["1%", "45%"], "", [0.01, 0.45]),
        (["15", "45"], "-T p=0.5", [0.5, 0.5]),
        (["1", "2", "3"], "", [0.5] * 3),  # the numbers of participants
        (["0", "1"], "", [0.5] * 2),
        (["ann", "bo"], "", [0.5] * 2),
        (["15%", "45"], "", [0.5] * 2),
    ],
)
def test_a_column_called_p_is_the_target_only_if_it_plainly_is_one(
    fairdraw, column, flags, targets
):
    save("t.csv", "p,reply", *(f"{p},{row}" for p in column for row in flips(30)))
    found = fairdraw(f"analyze coin_flip t.csv --by p {flags} --json").json
    assert [result["params"]["p"] for result in found["results"]] == targets
    notes = " ".join(found["notes"])
    assert ("against the p in its column" in notes) == (0.45 in targets)
    assert ("against the same p" in notes) == (0.5 in targets and not flags)


@pytest.mark.parametrize(("p", "verdict"), [(0.5, "inconclusive"), (0.8, "biased")])
def test_sorted_rows_are_warned_of_and_their_order_convicts_nobody(fairdraw, p, verdict):
    save("a.txt", *sorted(flips(200, p)))
    [result] = fairdraw("analyze coin_flip a.txt --json").json["results"]
    assert result["verdict"] == verdict
    assert any("look sorted" in warning for warning in result["warnings"])
    assert not result["tests"]["markov"]["in_verdict"]


def test_the_users_own_control_replaces_ours(fairdraw):
    save("a.txt", *flips(2000))
    save("bits.txt", "1" * 2000)

    def control(flags):
        [result] = fairdraw(f"analyze coin_flip a.txt --json {flags}").json["results"]
        return result["tests"]["nist.frequency"]["control_pvalue"]

    assert control("--control bits.txt") < 1e-100 < 1e-3 < control("")


BORDERLINE = random.Random(0).sample(["yes"] * 68 + ["no"] * 32, 100)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ({"a": flips(900)}, 0),
        ({"a": flips(200), "b": flips(200, 0.9), "c": flips(5)}, 1),
        ({"a": flips(200), "c": flips(5)}, 3),
        ({"a": BORDERLINE}, 1),
        ({"a": BORDERLINE} | {f"fair{i}": flips(30, seed=1) for i in range(30)}, 3),  # not 1
    ],
)
def test_the_gate_is_corrected_across_the_cells(fairdraw, rows, status):
    groups(**rows)
    assert fairdraw("analyze coin_flip t.csv --by who --fail-on-bias").exit_code == status
    assert fairdraw("analyze coin_flip t.csv --by who").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("coin t.csv", "unknown task"),
        ("coin_flip missing.csv", "missing.csv"),
        ("coin_flip t.csv --column answer", "'reply'"),
        ("coin_flip t.csv -T high=3", "unknown coin_flip parameter"),
        ("integers t.csv", "no column reads as replies"),
    ],
)
def test_bad_input_is_a_short_error(fairdraw, arguments, cause):
    groups(a=flips(5))
    run = fairdraw(f"analyze {arguments}")
    assert (run.exit_code, cause in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"inspect_ai", "numpy"}),
        (["analyze", "coin_flip", "a.txt", "--out", "out"], {"inspect_ai", "openai"}),
        (["nist", "bits.txt"], {"inspect_ai", "openai"}),
    ],
)
def test_commands_import_only_what_they_use(fairdraw, arguments, unwanted):
    save("a.txt", *flips(30))
    save("bits.txt", "0110" * 50)
    program = f"from fairdraw.cli import main; main({arguments})"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout
    assert "click" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("rows", "closeness", "status"),
    [
        (flips(600), "within", 0),
        (flips(600, 0.9), "beyond", 1),
        (sorted(flips(600)), "undecided", 3),
    ],
)
def test_a_tolerance_decides_the_gate(fairdraw, rows, closeness, status):
    save("a.txt", *rows)
    run = fairdraw("analyze coin_flip a.txt -T tolerance=15% --fail-on-bias --json")
    assert (run.json["results"][0]["tolerance_verdict"], run.exit_code) == (closeness, status)
