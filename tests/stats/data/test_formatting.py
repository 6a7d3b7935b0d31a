"""How shares and estimates are written."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairdraw.stats.data import evidence
from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.data.formatting import as_count, as_decimal, as_share, percent
from fairdraw.stats.data.notes import Finding
from fairdraw.stats.data.sentences import sentence


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0%"),
        (0.823, "82%"),
        (0.1, "10%"),
        (0.0996, "10%"),
        (0.042, "4.2%"),
        (0.05, "5%"),
        (0.004, "0.4%"),
        (0.00028, "0.028%"),
        (1 / 160_000, "1 in 160,000"),
        (0.9996, "99.96%"),
        (1, "100%"),
        (-0.031, "-3.1%"),
    ],
)
def test_a_share_has_two_figures_and_is_never_rounded_to_none_or_all(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((0.22, 0.12, 0.31), "22% (12 to 31%)"),
        ((0.053, 0.033, 0.062), "5.3% (3.3 to 6.2%)"),
        ((0.1488, 0.1479, 0.1494), "14.88% (14.79 to 14.94%)"),
        ((1e-17, 1e-18, 0.05), "0% (0 to 5%)"),
        ((0.3, 0.3, 0.3), "30%"),
        ((8e-6, 1 / 160_000, 2e-5), "1 in 120,000 (1 in 160,000 to 0.002%)"),
        ((8e-6, 1 / 160_000, 9e-6), "1 in 120,000 (1 in 160,000 to 1 in 110,000)"),
    ],
)
def test_an_interval_keeps_its_ends_apart_and_whole(ends, text):
    assert str(as_share(Estimate(*ends))) == text


@given(st.lists(st.integers(1, 10_000), min_size=3, max_size=3, unique=True))
def test_a_written_share_reads_back_in_order_and_within_half_a_point(parts):
    low, value, high = sorted(part / 10_000 for part in parts)
    numbers = re.findall(r"[\d.]+", str(as_share(Estimate(value, low, high))))
    read_value, read_low, read_high = (float(number) / 100 for number in numbers)
    assert read_low <= read_value <= read_high
    assert read_low < read_high
    assert (read_value, read_low, read_high) == pytest.approx((value, low, high), abs=0.00501)


def test_a_finding_on_a_very_rare_event_loses_no_digit():
    effect = evidence.Share("chance", "7 came up", 100, 13_000_000, 1e-6)
    said = sentence(Finding.FAULT(test=evidence.Test("favourite", 100, 0, effects=[effect])))
    assert "in 1 in 130,000 of 13,000,000 draws (95% interval 1 in 160,000 to 1 in 110,000)" in said


def test_payoffs_and_effective_numbers_have_the_same_shape():
    assert str(as_decimal(Estimate(0.251, -0.001, 0.34))) == "0.25 (0.00 to 0.34)"
    assert str(as_count(Estimate(9.14, 3.9, 30.2))) == "9.1 (3.9 to 30)"
    assert str(as_count(Estimate(math.inf, 1340, math.inf))) == "many (1,340 or more)"
