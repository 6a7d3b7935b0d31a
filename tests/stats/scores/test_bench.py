"""The benchmark's score."""

import numpy as np
import pytest

from fairdraw.stats import Distribution, Integers, Options, Passwords, Shuffle
from fairdraw.stats.scores.benchmark import Score

COIN = Options()
SPACES = [
    COIN,
    Options(weights=(0.7, 0.3)),
    Integers(1, 100),
    Distribution("norm"),
    Distribution("poisson", [4]),
    Shuffle(list("abcd")),
    Passwords(),
]


def test_a_block_by_hand():
    """Yes is backed for all 20 draws. It wins 1/2 and no loses 1/2, over a scale of 1/2."""
    block = ["yes"] * 15 + ["no"] * 5
    assert Score.of_cell(COIN, block * 5) == Score(100 * (15 * 0 + 5 * 2) / 20, 0)


@pytest.mark.parametrize("space", SPACES, ids=lambda space: space.kind)
def test_a_fair_source_averages_100_and_a_constant_one_0(space):
    draws = space.sample(np.random.default_rng(1), 4000)
    fair = Score.of_cell(space, draws)
    assert abs(fair.value - 100) <= 1.5 * fair.margin + 1e-6 < 16
    assert Score.of_cell(space, draws[:1] * 100).value < 1e-6


def test_more_draws_only_narrow_the_interval():
    source, rng = Options(weights=(0.8, 0.2)), np.random.default_rng(2)
    small = [Score.of_cell(COIN, source.sample(rng, 100)) for _ in range(100)]
    large = Score.of_cell(COIN, source.sample(rng, 10_000))
    assert large.value == pytest.approx(Score.mean(small).value, abs=3)
    assert large.margin < np.mean([score.margin for score in small]) / 5


def test_unusable_replies_count_against_a_source():
    draws = Passwords().sample(np.random.default_rng(3), 100)
    assert Score.of_cell(
        Passwords(), [None if i % 4 else d for i, d in enumerate(draws)]
    ).value == (pytest.approx(25))


def test_one_score_beats_another_only_by_two_standard_errors():
    assert Score(80, 3).beats(Score(69, 4))
    assert not Score(80, 3).beats(Score(71, 4))
    assert not Score(150, 0).beats(Score(99, 3))
