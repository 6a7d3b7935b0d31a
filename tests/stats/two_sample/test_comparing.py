"""The one comparison of two samples."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from seeded_audits import SPACES, sticky

from fairdraw.stats import Distribution, Integers, OpenEnded, Options, Passwords, Shuffle
from fairdraw.stats.auditing import audit_parts
from fairdraw.stats.data.audit import Rules
from fairdraw.stats.data.notes import Compared
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.view import Aspect
from fairdraw.stats.spaces.per_call import ByFunction
from fairdraw.stats.two_sample.comparing import TwoSampleTest, compare
from fairdraw.stats.two_sample.sample import Sample
from fairdraw.stats.two_sample.sides import Sides

COIN, HUNDRED, ALPHA = Options(), Integers(1, 100), 0.01


def sample_of(draws, ordered=True):
    readings = [draw if isinstance(draw, Reading) else Reading((draw,)) for draw in draws]
    return Sample("", readings, order_known=ordered)


def compared(space, first, second, ordered=True, among=1):
    return compare(space, sample_of(first, ordered), sample_of(second, ordered), ALPHA, among)


def views_of(space, first, second):
    test = TwoSampleTest(Sides.of(space, sample_of(first), sample_of(second)), ALPHA)
    return {each.view.name: each.distance for each in test.views}


def chains(rng, switch, replies=20):
    rows = (rng.random((replies, 30)) < switch).cumsum(axis=1) + rng.integers(2, size=(replies, 1))
    return [Reading(tuple(COIN.options[side % 2] for side in row)) for row in rows]


def names(rng, first, count=2000):
    return [f"name {number}" for number in rng.integers(first, first + 2000, count).tolist()]


def test_two_coins_get_fishers_exact_pvalue():
    first, second = (["yes"] * yes + ["no"] * (40 - yes) for yes in (30, 15))
    exact = stats.fisher_exact([[30, 10], [15, 25]]).pvalue
    assert compared(COIN, first, second, ordered=False).pvalue == pytest.approx(exact)


def test_a_small_samples_pvalue_is_that_of_every_way_to_deal_the_draws():
    first, second = list("aaaabb"), list("bbccccc")
    draws = np.array(first + second)

    def pearson(chosen):
        sides = draws[list(chosen)], np.delete(draws, chosen)
        table = np.array([[(side == value).sum() for value in "abc"] for side in sides])
        expected = stats.contingency.expected_freq(table)
        return ((table - expected) ** 2 / expected).sum()

    statistics = np.array([pearson(chosen) for chosen in combinations(range(13), 6)])
    found = compared(Options(list("abc")), first, second, ordered=False)
    assert found.pvalue == pytest.approx(np.mean(statistics >= statistics[0] - 1e-9))


def test_two_samples_of_eleven_that_share_no_value_are_plainly_different():
    found = compared(HUNDRED, [73] * 11, [37] * 10 + [47], ordered=False)
    assert (found.differ, found.distance.value) == (True, 1)
    # Either side could have got the 73s, and the outcomes get half of alpha.
    assert found.pvalue == pytest.approx(2 * 2 / math.comb(22, 11))
    assert compared(HUNDRED, range(1, 12), range(90, 101)).differ
    assert compared(OpenEnded(), list("abcdeabcdea"), list("vwxyzvwxyzv")).differ


def test_the_distance_has_the_interval_of_two_proportions():
    first, second = (["yes"] * yes + ["no"] * (400 - yes) for yes in (280, 200))
    found = compared(COIN, first, second, ordered=False).distance
    half = 1.96 * (2 * 0.25 / 400) ** 0.5
    assert (found.value, found.low, found.high) == pytest.approx(
        (0.2, 0.2 - half, 0.2 + half), abs=0.005
    )


def test_sources_with_the_same_fault_are_alike():
    rng = np.random.default_rng(1)
    pvalues = [compared(COIN, chains(rng, 0.05), chains(rng, 0.05)).pvalue for _ in range(40)]
    assert sum(pvalue <= 0.05 for pvalue in pvalues) <= 5


def test_sources_that_differ_only_in_switching_differ_in_repeats():
    rng = np.random.default_rng(1)
    found = compared(COIN, chains(rng, 0.5), chains(rng, 0.7))
    assert (found.aspect, found.pvalue < 0.001) == (Aspect.REPEATS, True)
    assert found.distance.low < 0.2 < found.distance.high


def test_a_cycle_that_the_draw_before_hides_is_a_difference():
    fair = COIN.sample(np.random.default_rng(1), 400)
    found = compared(COIN, ["yes", "yes", "no", "no"] * 100, fair)
    assert (found.differ, found.distance.over) == (True, "the outcomes, given the 3 draws before")


@pytest.mark.parametrize("space", [Distribution(), Shuffle()], ids=lambda space: space.kind)
def test_large_and_unequal_cells_can_be_compared(space):
    rng = np.random.default_rng(1)
    first, second = space.sample(rng, 3001), space.sample(rng, 333)
    assert compared(space, first, second).differ is False
    assert compared(space, first, sorted(second)[:150], ordered=False).pvalue < 0.001


@pytest.mark.parametrize("name", [name for name in SPACES if name != "records"])
def test_in_every_space_fair_samples_are_alike_whichever_comes_first(name):
    space, rng = SPACES[name], np.random.default_rng(3)
    first, second = space.sample(rng, 150), space.sample(rng, 220)
    one_way, other_way = compared(space, first, second), compared(space, second, first)
    assert (one_way.differ, one_way.distance.low) == (False, 0)
    assert vars(other_way.distance) == pytest.approx(vars(one_way.distance))


def test_names_that_were_all_replaced_show_in_whole_values():
    rng = np.random.default_rng(0)
    old, new = names(rng, 0), names(rng, 2000)
    views = views_of(OpenEnded(), new, old)
    assert views["outcomes"].value < 0.03
    # A name is among 1,000 draws of 2,000 names with a chance of 1 - e^-0.5; and so for 1,900.
    assert views["commoner_values"].value == pytest.approx(1 - math.exp(-0.5), abs=0.03)
    assert views["known_values"].value == pytest.approx(1 - math.exp(-0.95), abs=0.03)
    assert compared(OpenEnded(), new, old).distance == views["known_values"]
    assert compared(OpenEnded(), names(rng, 0), old).differ is False


def test_a_sample_is_no_distance_from_its_own_draws_in_another_order():
    rng = np.random.default_rng(0)
    draws = Passwords().sample(rng, 300)
    found = compared(Passwords(), draws, rng.permutation(draws).tolist())
    assert (found.differ, found.distance.low) == (False, 0)


def test_values_that_only_copy_their_neighbour_are_no_favourites_of_one_side():
    rng, wide = np.random.default_rng(0), Integers(1, 10**9)
    views = views_of(wide, sticky(wide, rng, 1000), sticky(wide, rng, 1000))
    assert views["commoner_values"].low == views["known_values"].low == 0


def test_a_target_given_for_each_call_is_compared_as_if_it_were_stated_once():
    rng, picks = np.random.default_rng(0), Integers(1, 355)
    sides = [
        [favourite if rng.random() < 0.5 else 1 for _ in range(100)] for favourite in (237, 247)
    ]
    aimed = [[Reading((draw,)).aimed_at(picks) for draw in side] for side in sides]
    assert compared(ByFunction(dict), *aimed) == compared(picks, *sides)


def test_joined_runs_are_as_far_apart_as_a_pair():
    rng = np.random.default_rng(0)
    runs = COIN.sample(rng, 400), sticky(COIN, rng, 400, 0.7)
    readings = [Reading((draw,)) for run in runs for draw in run]
    [(joined, _)] = audit_parts(COIN, readings, Rules(), runs=[400, 400])
    [note] = [note for note in joined.finding_notes if "runs" in note.values]
    assert note.values["size"] == compared(COIN, runs[1], runs[0]).distance


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ([Reading(("yes",) * 50)], ["yes", "no"] * 20, Compared.ONE_REPLY),
        ([], [], Compared.TOO_FEW),
        (["yes", "no"] * 5, ["yes", "no"] * 20, Compared.TOO_FEW),
        ([Reading(("yes",) * 50)] * 3, [Reading(("no",) * 50)] * 3, Compared.TOO_FEW_REPLIES),
    ],
)
def test_what_cannot_be_compared_is_said_to_be_so(first, second, why):
    found = compared(COIN, first, second)
    reason = found.why_unknown.values.get("why", found.why_unknown)
    assert (found.differ, reason.kind) == (None, why)


def test_calls_at_odds_that_the_other_side_lacks_are_not_called_alike():
    rng = np.random.default_rng(0)

    def run(*chances):
        targets = [Options(weights=(p, 1 - p)) for p in chances] * 100
        return [Reading(tuple(target.sample(rng, 1))).aimed_at(target) for target in targets]

    found = compared(ByFunction(dict), run(0.1, 0.2), run(0.7, 0.9))
    assert (found.differ, found.distance.high) == (None, 1)


def test_among_thousands_of_pairs_a_small_sample_is_still_tested_exactly():
    rng = np.random.default_rng(0)
    constant, fair, other = ["yes"] * 40, COIN.sample(rng, 40), COIN.sample(rng, 40)
    assert compared(COIN, constant, ["no"] * 30 + fair[:10], among=4950).differ
    assert compared(COIN, fair, other, among=4950).differ is False
