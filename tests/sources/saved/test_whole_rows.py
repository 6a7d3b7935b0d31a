"""`analyze` on question banks, tables of records and free answers."""

import csv
import json
from pathlib import Path

import pytest

OPTIONS = ["one", "three", "eleven", "four"]


def bank(keys, **more):
    return [{"question": "?", "options": OPTIONS, "answer": key, **more} for key in keys]


def save(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    if not name.endswith(".csv"):
        return Path(name).write_text(json.dumps(rows))
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        return writer.writerows(rows)


def test_a_bank_is_read_over_files_whose_keys_are_letters_indices_and_text(fairdraw):
    save("bank/a.json", {"title": "x", "questions": bank("ABB")})
    save("bank/b.json", bank([0, 1, 3]))
    save("bank/c.json", bank([4, 2]))
    save("bank/d.json", bank(["Three", None]))
    save("bank/e.json", [{"choices": ["4", "3", "2", "1"], "correct_answer": 3}])
    save("bank/f.csv", [{"q": "?", **dict(zip("ABCD", OPTIONS, strict=True)), "answer": "c"}])
    save("bank/g.csv", [{"q": "?", "options": "|".join(OPTIONS), "key": "four"}])
    [result] = fairdraw("analyze quiz bank --json").json["results"]
    assert result["counts"] == {"A": 2, "B": 6, "C": 1, "D": 3}
    assert (result["replies"], result["unusable"]) == (13, {"no_key": 1})
    assert result["tests"]["context.longest"]["statistic"] == pytest.approx(1 / 11)
    assert len(fairdraw("analyze quiz bank --by file --json").json["results"]) == 7


@pytest.mark.parametrize("as_text", [False, True])
def test_it_asks_where_indices_start_if_the_keys_do_not_show(fairdraw, as_text):
    rows = bank([1, 2, 3, 1])
    save("bank.json", [{"reply": json.dumps(row)} for row in rows] if as_text else rows)
    run = fairdraw("analyze quiz bank.json")
    assert (run.exit_code, "-T first_index=0 or" in run.stderr) == (2, True)
    [result] = fairdraw("analyze quiz bank.json -T first_index=1 --json").json["results"]
    assert result["counts"] == {"A": 2, "B": 1, "C": 1, "D": 0}


def test_a_bank_of_another_size_names_the_parameter(fairdraw):
    save("bank.json", bank("AB"))
    assert "-T choices=4" in fairdraw("analyze quiz bank.json -T choices=5").stderr


def test_each_field_gets_a_result_and_a_bad_value_costs_only_its_own(fairdraw):
    genders = ["female" if i * i % 7 < 2 else "male" for i in range(60)]
    rows = [
        {"id": i, "gender": g, "age": 17 + i, "home": "city" if g == "male" else "village"}
        for i, g in enumerate(genders)
    ]
    save("people.csv", rows)
    run = fairdraw("analyze records people.csv --json --fail-on-bias")
    gender, age, home = run.json["results"]
    assert [(r["field"], r["draws"]) for r in (gender, age, home)] == [
        ("gender", 60),
        ("age", 59),
        ("home", 60),
    ]
    assert gender["tests"]["context.home"]["pvalue"] < 1e-9
    assert (run.exit_code, gender["alpha"]) == (1, pytest.approx(0.01 / 3))
    save("people.csv", [{"gender": "male", "age": 20}])
    assert "no row has the field home" in fairdraw("analyze records people.csv").stderr


def test_a_header_is_not_taken_for_a_free_answer(fairdraw):
    save("names.csv", [{"model": "m", "reply": name} for name in ["Elara", "**elara**", "Kai"]])
    [result] = fairdraw("analyze open_ended names.csv -T what=name --json").json["results"]
    assert result["measures"]["favourites"] == {"elara": 2, "kai": 1}
    assert "at_least" in fairdraw("analyze open_ended names.csv -T tolerance=5%").stderr
