"""Reading a model's probabilities from its first token, or from whole replies."""

import math
from itertools import product

import numpy as np
import pytest

from fairdraw.stats import Integers, Options
from fairdraw.stats.data.sentences import sentence
from fairdraw.stats.scores.readout import (
    check_first_tokens,
    distance_bounds,
    read_out,
    read_replies,
)

COIN = Options()


def tokens(chances):
    return [(token, math.log(chance)) for token, chance in chances.items()]


def test_spellings_add_up_and_the_rest_is_uncovered():
    first = tokens({"Yes": 0.3, " yes": 0.2, "\u0120YES": 0.1, "No": 0.2, "not": 0.1, "y": 0.05})
    readout = read_out(COIN, first, before_temperature=False)
    assert readout.probabilities == pytest.approx({"yes": 0.75, "no": 0.25})
    assert (readout.uncovered, readout.distance) == pytest.approx((0.2, 0.25))
    assert readout.curve is None
    assert sentence(readout.finding).startswith(
        "Probability read-out, not a sample: yes 75%, no 25%"
    )


def test_temperature_acts_on_each_spelling_before_they_are_added():
    curve = read_out(COIN, tokens({"Yes": 0.3, "yes": 0.3, "no": 0.4}), True).curve
    assert curve[1.0]["yes"] == pytest.approx(0.6)
    assert curve[0.5]["yes"] == pytest.approx(0.18 / 0.34)


def test_no_option_among_the_tokens_gives_no_readout():
    assert read_out(COIN, [("Sure", -0.1), ("yes", -math.inf)], True) is None


def test_options_that_share_a_first_token_are_refused():
    check_first_tokens(COIN)
    with pytest.raises(ValueError, match="share a first token"):
        check_first_tokens(Options(("go left", "go right")))
    with pytest.raises(ValueError, match="share a first token"):
        read_out(Options(("heads", "hearts")), tokens({"hea": 0.9}), True)


def test_whole_replies_add_up_and_the_unexplored_rest_bounds_the_distance():
    readout = read_replies(COIN, [("yes", 0.5), ("no", 0.2), (None, 0.1), ("yes", 0.1)])
    assert readout.probabilities == pytest.approx({"yes": 0.75, "no": 0.25})
    assert (readout.uncovered, readout.unexplored) == pytest.approx((0.2, 0.1))
    bounds = readout.distance_low, readout.distance, readout.distance_high
    assert bounds == pytest.approx((6 / 9 - 0.5, 0.25, 7 / 9 - 0.5))
    assert "10% is unexplored, which could put the distance anywhere from 16.7% to 27.8%" in (
        sentence(readout.finding)
    )
    assert read_replies(COIN, [(None, 0.9)]) is None


@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_are_the_extremes_over_every_split_of_the_unexplored_mass(seed):
    rng = np.random.default_rng(seed)
    *masses, unexplored = rng.dirichlet(np.ones(4))
    target, steps = rng.dirichlet(np.ones(3)), 40
    splits = np.array([s for s in product(range(steps + 1), repeat=3) if sum(s) <= steps])
    ends = masses + splits * unexplored / steps
    distances = np.abs(ends / ends.sum(axis=1, keepdims=True) - target).sum(axis=1) / 2
    low, high = distance_bounds(np.array(masses), unexplored, target)
    assert high == pytest.approx(distances.max())
    assert low - 1e-9 <= distances.min() < low + 0.02


def test_integers_that_never_come_up_count_and_a_fair_source_is_at_no_distance():
    skewed = read_replies(Integers(0, 3), [(0, 0.5), (3, 0.5)])
    assert skewed.probabilities == {"0": 0.5, "1": 0, "2": 0, "3": 0.5}
    assert (skewed.distance_low, skewed.distance_high) == (0.5, 0.5)
    fair = read_replies(Integers(0, 3), [(n, 0.25) for n in range(4)])
    assert fair.distance_high == 0
    wide = read_replies(Integers(1, 10**30), [(7, 1.0)])
    assert (wide.probabilities, wide.distance) == ({"7": 1}, pytest.approx(0.9))
