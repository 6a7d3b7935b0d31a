import pytest

from fairdraw.errors import InputError

COUNTS = {"1": 20, "2": 1100, "3": 60}
THREE = "integers -T low=1 -T high=3 --counts"


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.json", COUNTS, ""),
        ("a.json", {"total": 1180, "seen": COUNTS}, ""),
        ("a.json", {"seen": COUNTS, "wanted": {"1": 5}}, "--column seen"),
        ("a.json", [20, 1100, 60], ""),
        ("a.json", {"n": 1180, "seen": [20, 1100, 60]}, "--column seen"),
        ("a.jsonl", [{"seen": {"1": 20, "2": 100}}, {"seen": {"2": 1000, "3": 60}}], ""),
        ("a.jsonl", [{"model": "m"} | COUNTS], ""),
        ("a.jsonl", [{"count": n, "pick": pick} for pick, n in COUNTS.items()], ""),
        ("a.csv", 'pick,seen\n1,20\n2,"1,100"\n3,60\nTotal,1180', ""),
        ("a.csv", "3,60\n1,20\n2,1100", ""),
        ("a.csv", "x,y,z\n20,9,1\n1100,9,2\n60,9,3", "--column z --column x"),
        ("a.csv", "1,2,3\n20,1100,60", ""),
        ("a.csv", "3,1,2\n60,20,1100", ""),
        ("a.csv", "model,1,2,3\nm,20,1100,60", ""),
        ("a.csv", "2024-01-02,20,1100,60", ""),
    ],
)
def test_each_layout_of_counts_gives_the_same_draws(analyzed, name, content, flags):
    [result] = analyzed(f"{THREE} {name} {flags}", {name: content})
    assert (result.audit.counts, result.audit.verdict) == (COUNTS, "biased")


def test_counts_have_no_order_to_convict_them(analyzed):
    table = "model,yes,no\nfair,105,95\nbent,160,40"
    results = analyzed("coin_flip a.csv --counts --by model", {"a.csv": table})
    assert [r.audit.verdict for r in results] == ["no_bias_found", "biased"]
    assert not results[0].audit.tests["markov"].in_verdict


def test_a_count_of_something_else_is_unusable(analyzed):
    [result] = analyzed(f"{THREE} a.json", {"a.json": {"seen": COUNTS | {"7": 5, "sum": 1185}}})
    assert (len(result.readings), result.audit.tally.draws) == (1185, 1180)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"1": 0.25, "2": 0.75}, "'0.25' is no count"),
        ({"1": -3}, "'-3' is no count"),
        ({"1": 10**12}, "limit"),
        ({"1": 0, "2": 0}, "no replies"),
        ({"a": COUNTS, "b": COUNTS}, "can't tell where the counts are"),
    ],
)
def test_bad_counts_are_refused(analyzed, content, cause):
    with pytest.raises(InputError, match=cause):
        analyzed(f"{THREE} a.json", {"a.json": content})
