"""The papers that are laid out as data, on draws whose measures are known."""

import numpy as np
import pytest
from cells import fair, result
from scipy import stats

from fairdraw.params.data import DATASETS
from fairdraw.report.papers import exhibits
from fairdraw.report.papers.layout import PaperLayout
from fairdraw.report.papers.measures import MEASURES, Draws, _fit
from fairdraw.stats import Distribution, Options
from fairdraw.studies.study import built_in_studies

PAPERS = sorted((DATASETS / "papers").glob("*.yaml"))


def coin(p, draws, **cell):
    return result(draws, space=Options(("1", "0"), (p, 1 - p)), params={"p": p}, **cell)


def numbers(space, draws):
    params = {"name": space.name, "params": list(space.params)}
    return result(draws, space=space, task="distribution", per_reply=len(draws), params=params)


@pytest.mark.parametrize("file", PAPERS, ids=lambda file: file.stem)
def test_each_paper_has_a_study_known_measures_and_whole_rows(file):
    assert file.stem in built_in_studies()
    tables = PaperLayout.of(file.read_text(encoding="utf-8")).tables
    assert {column.measure in MEASURES for table in tables for column in table.columns} <= {True}
    rows = ((row, table) for table in tables for row in (*table.published, *table.others))
    assert {len(row) - len(table.columns) for row, table in rows} <= {1}
    assert "Missing: every cell" in exhibits(file.stem, [])[-1].note


def test_the_published_step_gives_the_published_step_likeness_beside_a_fair_sources():
    ones = [0] * 10 + [1] + [100] * 10
    cells = [coin(i / 20, ["1"] * n + ["0"] * (100 - n)) for i, n in enumerate(ones)]
    table, _, figure, overall = exhibits("failure_to_mix2025", cells)
    assert overall.rows[0][1:4] == ["21", "2,100", "24% (22 to 25%)"]
    ours, by_chance, theirs = table.rows
    assert ours[1] == theirs[1] == "0.998"
    assert float(by_chance[1].split()[0]) == pytest.approx(0.123, abs=0.008)
    assert figure.curves[0].y == [n / 100 for n in ones]
    assert [edge[10] for edge in figure.band] == pytest.approx([0.5, 0.4, 0.6], abs=0.03)


def test_replies_that_always_hold_three_ones_vary_less_than_a_fair_sources():
    cell = coin(0.45, list("1001001000") * 100, per_reply=10)
    ours, by_chance, *_ = exhibits("failure_to_mix2025", [cell])[1].rows
    assert ours == ["test/a", "-", "-", "30.0%", "0.00"]
    assert float(by_chance[4].split()[0]) == pytest.approx(stats.binom(10, 0.45).std(), abs=0.05)


def test_passes_are_counted_and_missing_or_short_cells_are_named():
    normal, poisson, uniform = Distribution("norm"), Distribution("poisson", [5]), Distribution()
    cells = [numbers(space, fair(200, space)) for space in (normal, poisson)]
    cells.append(numbers(uniform, [draw / 2 for draw in fair(200, uniform)]))
    table = exhibits("bad_dice2026", cells)[0]
    assert table.rows[0] == ["test/a", "2 (from 3 of 15 cells)", "-"]
    assert float(table.rows[1][1].split()[0]) == pytest.approx(2.97, abs=0.06)
    assert "test/a, Batch (a cell has only 200 of 1,000 draws)" in table.note


def test_the_fields_of_one_sources_records_share_a_row():
    genders, heights = Options(("male", "female"), (49.5, 50.5)), Distribution("norm", [169, 10])
    cells = [
        result(draws, space=space, task="records", field=field, params=params)
        for draws, space, field, params in (
            (["male"] * 30 + ["female"] * 10, genders, "gender", {"options": genders.options}),
            ([168.0, 172.0] * 20, heights, "height_cm", {"name": "norm"}),
        )
    ]
    assert exhibits("bad_dice2026", cells)[2].rows[0] == ["test/a", "75.0%", "2.0"]


def test_the_chi_square_pools_the_tails_that_expect_under_five_draws():
    space = Distribution("binom", [10, 0.5])
    draws = fair(1000, space)
    counts, chances = np.bincount(draws, minlength=11), stats.binom.pmf(range(11), 10, 0.5)
    pooled = [np.add.reduceat(column, [0, *range(2, 10)]) for column in (counts, 1000 * chances)]
    assert _fit(Draws(space, draws, (1000,))) == pytest.approx(stats.chisquare(*pooled).pvalue)
