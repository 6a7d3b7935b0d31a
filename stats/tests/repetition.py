"""Whether whole outcomes recur more, or less, than chance has them."""

from dataclasses import replace

import numpy as np

from fairdraw.stats.data.evidence import Amount, Test
from fairdraw.stats.numerics import tails
from fairdraw.stats.numerics.arrays import Array, value_ids
from fairdraw.stats.numerics.hypergeometric import fisher
from fairdraw.stats.tests.counting import total_test

_STANDS_OUT = 3
MOST_COMPARED = 2000  # the exact null takes time quadratic in this


def recurrence(
    name: str,
    values: Array,
    chance: float,
    noun: str,
    *,
    fewer: str | None = None,
    bound: bool = False,
) -> Test:
    """Exact test of how many of the first 2,000 values (or rows) equal an earlier one.

    Null: independent outcomes, each with probability `chance`, or at most that if it is a `bound`.
    `fewer` names the fault of recurring too little, if that is one.
    """
    ids = value_ids(values[:MOST_COMPARED])
    if len(ids) < 2:
        return Test(name, reason=f"it needs two {noun}")
    return total_test(
        name,
        len(ids) - len(np.unique(ids)),
        tails.repeats_pmf(len(ids), chance),
        1,
        f"of {len(ids):,} {noun} equalled an earlier one",
        faults=(fewer, f"Repeated {noun}"),
        bound=bound,
        least=fewer is not None,
    )


def duplicate_records(rows: Array) -> Test:
    """Test for rows that recur more than their columns' own shares explain.

    Null: the columns are independent, whatever their frequencies. Of all the sources whose draws
    match with one chance, equally likely outcomes repeat the most on average.
    """
    rows = rows[:MOST_COMPARED]
    shares = (np.bincount(value_ids(column)) / len(column) for column in rows.T)
    chance = float(np.prod([share @ share for share in shares]))
    repeats = recurrence("duplicate_records", rows, chance, "whole records", bound=True)
    tests = [test for test in (_copies(rows), repeats) if test and test.pvalue is not None]
    test = min(tests, key=lambda test: test.pvalue or 0, default=repeats)
    pvalue = test.pvalue and min(1.0, 2 * test.pvalue)
    return replace(test, pvalue=pvalue, fault="Duplicates", dependence=True)


def _copies(rows: Array) -> Test | None:
    """Fisher's exact test of the commonest row: one column's value against the rest of it.

    Many copies of one row raise its columns' shares, and so hide from the count of repeats. It is
    left to the tests of pairs of fields unless the row is several times as common as it should be.
    """
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    top, copies, total = distinct[counts.argmax()], int(counts.max()), len(rows)
    expected = total * float((distinct == top).mean(axis=0).prod())
    if rows.shape[1] < 2 or copies < _STANDS_OUT * max(expected, 1):
        return None
    matches = rows == top
    rest = (matches.sum(axis=1, keepdims=True) - matches == rows.shape[1] - 1).sum(axis=0)
    least = float(fisher(np.array(copies), rest, matches.sum(axis=0), total).min())
    # Any column could have been tested, with any of its values and any rest that came up.
    comparisons = sum(len(np.unique(column)) for column in rows.T) * total
    effect = Amount("total", f"of {total:,} records were identical", copies, expected)
    return Test("duplicate_records", copies, min(1.0, least * comparisons), effects=[effect])
