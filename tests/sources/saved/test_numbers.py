import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdraw.errors import InputError
from fairdraw.files.notes import Notes
from fairdraw.sources.saved.numbers import plain_numbers
from fairdraw.stats.spaces import Distribution, Integers

NORMAL, WIDE = Distribution("norm"), Integers(1, 2000)


def rewritten(space, cells):
    plain = plain_numbers(cells, [space], Notes())
    return [plain.get(cell, cell) for cell in cells]


@pytest.mark.parametrize(
    ("space", "cells", "plain"),
    [
        (WIDE, ["488", "1 214", "2 500", "Sorry"], ["488", "1214", "2500", "Sorry"]),
        (WIDE, ["1.214", "1.000", "7"], ["1214", "1000", "7"]),
        (WIDE, ["1.166E+03", "5.23E+02", "1E+03"], ["1166", "523", "1000"]),
        (NORMAL, ["\uff12\uff0e\uff15", "1"], ["2.5", "1"]),
        (NORMAL, ["0,25", "-1,025", "2"], ["0.25", "-1.025", "2"]),
        (NORMAL, ["0.25", "(1.025)", "3-"], ["0.25", "-1.025", "-3"]),
        (NORMAL, ["0.25", "1,025"], ["0.25", "1025"]),
    ],
)
def test_the_column_decides_what_a_cell_means(space, cells, plain):
    assert rewritten(space, cells) == plain


@pytest.mark.parametrize(
    ("space", "cells"),
    [
        (WIDE, ["1 214", "12 7"]),
        (WIDE, ["1 214", "1876"]),
        (WIDE, ["1.214", "1876"]),
        (WIDE, ["(3)", "4"]),
        (WIDE, ["7.000", "3.000"]),
        (Integers(0, 999), ["123 456", "700 100"]),
        (Integers(0, 1), ["1,0", "0,0"]),
        (NORMAL, ["(0.5)", "-0.2"]),
        (NORMAL, ["1.025", "2.500"]),
    ],
)
def test_lists_and_asides_are_left_alone(space, cells):
    assert rewritten(space, cells) == cells


@pytest.mark.parametrize("cells", [["1,025", "2"], ["0,5", "0.5", "1,025"], ["(0.5)", "(1)"]])
def test_a_column_that_does_not_settle_it_is_refused(cells):
    with pytest.raises(InputError, match="may be"):
        rewritten(NORMAL, cells)


def test_whole_numbers_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(InputError, match="lost their last digits"):
        rewritten(Integers(0, 10**12), ["1.23457E+11", "9.87654E+11"])


@settings(max_examples=50)
@given(
    st.lists(st.integers(-(10**9), 10**9), max_size=8),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "'.", "\u202f."]),
    st.booleans(),
)
def test_any_column_in_one_style_comes_back(thousandths, marks, brackets):
    values = [0.25, *(value / 1000 for value in thousandths)]
    cells = [f"{value:,.3f}".translate(str.maketrans(",.", marks)) for value in values]
    cells = [f"({cell[1:]})" if brackets and cell[0] == "-" else cell for cell in cells]
    assert list(map(float, rewritten(NORMAL, cells))) == values


def test_analyze_reads_the_columns_numbers_unless_rows_hold_several(items):
    files, command = {"a.csv": "who;reply\na;1 214\nb;488"}, "integers a.csv -T high=2000"
    assert items(command, files) == [[1214], [488]]
    assert items(f"{command} -T per_reply=2", files) == [[1, 214], [488]]
