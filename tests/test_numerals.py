import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairdraw.numerals import NEUTRAL_SEPARATORS, parse_numeral


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("1,025", "1025", "1.025"),
        ("0,025", None, "0.025"),
        ("-1.234,50", None, "-1234.50"),
        ("1'234.5e-3", "1234.5e-3", None),
        ("007", "007", "007"),
        ("1234,567", None, "1234.567"),
        ("1,234,5678", None, None),
        ("1,234 567", None, None),
        ("12 7", None, None),
        ("1.", None, None),
    ],
)
def test_the_decimal_mark_decides_what_a_numeral_means(text, with_point, with_comma):
    numerals = [parse_numeral(text, mark) for mark in ".,"]
    assert [numeral and numeral.plain for numeral in numerals] == [with_point, with_comma]


@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from([",.", ".,", *(s + mark for s in NEUTRAL_SEPARATORS for mark in ".,")]),
)
def test_a_number_in_any_format_keeps_its_digits(number, marks):
    text = f"{number:,f}".translate(str.maketrans(",.", marks))
    assert parse_numeral(text, marks[1]).plain == f"{number:f}"
