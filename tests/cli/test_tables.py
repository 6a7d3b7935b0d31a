import io

import pytest
from cells import fair, result
from rich.console import Console

from fairdraw.cli.summary import show
from fairdraw.report.contents import Report

MODELS = ("anthropic/claude-haiku-4-5", "openai/gpt-4o-mini")


def shown(results, width):
    screen = Console(file=io.StringIO(), width=width, markup=False)
    show(Report(results, []), screen)
    return screen.file.getvalue()


@pytest.mark.parametrize("width", [40, 70, 80, 120])
def test_every_row_keeps_its_whole_name_and_figures_at_any_width(width):
    sizes = {
        (m, p): 41 + 2 * i + j
        for i, m in enumerate(MODELS)
        for j, p in enumerate(("one_shot", "tool"))
    }
    results = [result(fair(n), model, protocol=p) for (model, p), n in sizes.items()]
    lines = shown(results, width).partition("distance:")[0].splitlines()
    for (model, protocol), draws in sizes.items():
        [place] = [i for i, line in enumerate(lines) if f" {draws} " in line]
        assert "no_bias_found" in lines[place]
        nearest_first = lines[place::-1]
        assert model in next(line for line in nearest_first if "/" in line)
        assert protocol in next(
            line for line in nearest_first if "one_shot" in line or "tool" in line
        )
    if width > 40:
        assert max(map(len, lines)) <= width


def test_pairs_that_could_not_be_compared_are_not_counted_as_alike():
    said = shown([result(fair(3), model) for model in MODELS], 120)
    assert "could not be compared: 1" in said
    assert "that differ" not in said
