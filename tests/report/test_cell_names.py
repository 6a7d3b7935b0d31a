"""Cells are named by the fewest facets that tell them apart."""

from fairdraw.cells.cell import Cell
from fairdraw.report.cell_names import CellName, cell_names
from fairdraw.stats import Options


def cell(model="a", task="coin_flip", **parts):
    return Cell(task, Options(), model=model, **parts)


def variants(*cells, **how):
    return [name.variant for name in cell_names(cells, **how).values()]


def test_a_version_is_named_only_among_several():
    cells = [cell(model_version="1"), cell(model_version="2"), cell("b", model_version="1")]
    assert list(cell_names(cells).values()) == [
        CellName(source, "") for source in ("a · 1", "a · 2", "b")
    ]


def test_what_follows_from_the_protocol_or_the_task_is_left_out():
    one, few = cell(protocol="one_shot", per_reply=1), cell(protocol="few_shot", per_reply=100)
    assert variants(one, few, cell(task="choice", prompt="other")) == ["", "", ""]


def test_sources_that_were_asked_differently_say_so():
    cold, hot = cell(settings={"temperature": 0.0}), cell("b", settings={"temperature": 1.5})
    assert variants(cold, hot) == ["T 0", "T 1.5"]
    assert variants(cold, hot, ignoring=["T"]) == ["", ""]


def test_wording_is_the_last_resort():
    first, second = cell(messages="abcdef12"), cell(messages="123456ab")
    assert variants(first, second) == ["wording abcdef", "wording 123456"]


def test_long_values_keep_the_end_where_they_differ():
    names = variants(*(cell(prompt=f"a_very_long_name_for_a_prompt@{turn}") for turn in (1, 2)))
    assert [name[-2:] for name in names] == ["@1", "@2"]
