import pytest

from fairdraw.params.field_paths import follow
from fairdraw.scorers.readers import read
from fairdraw.stats.spaces import Integers

DATA = {"Runs": [{"n": [1, 2]}, {"m": 0}, {"n": [3]}], "a.b": {"Raw  Text": 4}, "x": 5, "X": 6}


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("runs.*.n.*", [1, 2, None, 3]),
        ("runs.n", [[1, 2], None, [3]]),
        ("runs.*.n.1", [2, None, None]),
        ("runs.2.n.0", [3]),
        ("a.b.raw text", [4]),
        ("a.b.*", [4]),
        ("X", [6]),
        ("x.y", [None]),
    ],
)
def test_a_path_gives_each_of_its_ends_in_order(path, values):
    assert [match.value if match.found else None for match in follow(DATA, path)] == values


def test_a_match_says_which_branches_it_took():
    *_, last = follow(DATA, "runs.n.*")
    assert (last.steps, last.place) == (("Runs", "*", "n", "*"), (2, 0))


def test_a_field_is_a_path():
    reply = '{"players": {"ann": {"roll": 4}, "bo": {"roll": 2}}, "round": 1}'
    assert read(Integers(1, 6), reply, asked=2, field="players.*.roll") == (4, 2)
