"""The nine-test battery against Random Test Tool 1.1.0."""

import string

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fairdraw.stats.tests import rtt

INTEGER_TESTS = ["chi2", "run", "sign"]
BIT_TESTS = [
    "block_chi2",
    "run_of_ones",
    "binary_matrix",
    "linear_complexity",
    "serial",
    "spectral",
]


def draws(seed, low, high, n):
    return np.random.RandomState(seed).randint(low, high, n)  # This stream never changes.


# The tool's own p-values, in the order of the names above.
TOOL = [
    (draws(1, 0, 256, 10_000),
    [0.4665641, 0.3911331, 0.5028598, 0.4560008, 0.8637053,
     0.5206617, 0.3825066, 0.760351, 0.1457668]),
    (draws(2, 1, 101, 777),
    [0.092414, 0.6551456, 1.0, 0.8733016, 0.0791428, 0.4812476, 0.9196986, 0.7183184, 0.3074184]),
    (draws(3, 1, 7, 31),
    [0.7198707, 0.7604998, 0.2810415, None, 0.6367696, None, None, 0.6252835, 0.8431905]),
    (draws(4, 48, 123, 2001),
    [0.8690724, 0.460901, 0.6689228, 0.0, 0.0, 0.0852006, 0.3208472, 0.0, 0.0]),
    (np.resize(draws(5, 0, 256, 397), 1500),
    [0.0, 0.0514578, 0.0413374, 0.8123928, 0.0011104, 0.2535645, 0.1318598, 0.0342601, 0.0]),
    (np.append(draws(6, 0, 2, 5000), [1] * 250),
    [0.000686, 0.0004786, 0.0007199, 0.8823843, 0.246602, 0.8582897, 0.9004163, 0.0, 0.1304899]),
    (np.full(12, 5),
    [None, 0.0009766, None, None, None, None, None, None, None]),
]  # fmt: skip


@pytest.mark.parametrize(("integers", "expected"), TOOL)
def test_matches_the_tool(integers, expected):
    named = dict(zip(INTEGER_TESTS + BIT_TESTS, expected, strict=True))
    assert rtt.battery(integers) == pytest.approx(named, abs=1e-7)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=60)
@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-2, 2), max_size=30))
@example([])
@example([0] * 3000)
@example([-(2**63), 2**63 - 1, 0])
@example([2**63 - 1, 2**63 - 2] * 3)
def test_any_integers_give_pvalues_or_none(values):
    results = rtt.battery(np.array(values, np.int64))
    assert list(results) == INTEGER_TESTS + BIT_TESTS
    assert all(p is None or 0 <= p <= 1 for p in results.values())


def test_negative_values_are_shifted_to_start_at_zero():
    values = draws(4, 0, 64, 1000)
    assert rtt.battery(values - 40) == rtt.battery(values)


def test_bit_tests_read_only_the_first_million_bits():
    values = draws(5, 0, 256, 125_000)
    first, longer = rtt.battery(values), rtt.battery(np.append(values, [7] * 10_000))
    assert [first[name] for name in BIT_TESTS] == [longer[name] for name in BIT_TESTS]
    assert longer["chi2"] < 1e-9 < first["chi2"]


@pytest.mark.parametrize("values", [[0.5], [[1, 2]], ["1"], [2**64]])
def test_anything_but_a_row_of_integers_is_refused(values):
    with pytest.raises(ValueError, match="integers must be"):
        rtt.battery(values)


def test_labels_are_two_sided():
    pvalues = [0, 0.009, 0.01, 0.049, 0.05, 0.94, 0.96, 0.995]
    expected = ["KO", "KO", "SUSPECT", "SUSPECT", "OK", "OK", "SUSPECT", "KO"]
    assert [rtt.label(p) for p in pvalues] == expected


def test_shares_leave_out_tests_that_did_not_run():
    assert rtt.shares([0.5, 0.4, None, 0.0, 0.3]) == {"OK": 0.75, "SUSPECT": 0, "KO": 0.25}
    assert rtt.shares([None]) == {}


@pytest.mark.parametrize(
    ("values", "ok"),
    [(range(256), 0.9), ([ord(c) for c in string.ascii_letters + string.digits], 0.47)],
)
def test_fair_bytes_score_well_and_fair_passwords_badly(values, ok):
    samples = np.random.default_rng(6).choice(values, (20, 5000))
    found = rtt.shares(p for sample in samples for p in rtt.battery(sample).values())
    assert found["OK"] == pytest.approx(ok, abs=0.07)
