"""The tests of passwords, shuffles, selections and assignments."""

import math
from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Assignment, Passwords, Selection, Shuffle, audit
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.tests.distance_entropy import distance_entropy, fair_entropies

PEOPLE = tuple(f"P{i}" for i in range(10))
SELECTION = Selection(PEOPLE, 3)
ASSIGNMENT = Assignment(PEOPLE, ("a", "b", "c"))
SPACES = [Passwords(), Shuffle(), SELECTION, ASSIGNMENT]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def said(space, draws):
    result = audit(space, draws)
    assert result.verdict == "biased"
    return " | ".join(result.findings)


def kept(space, rng, count, wanted):
    return [draw for draw in space.sample(rng, 20 * count) if wanted(draw)][:count]


def every_outcome(space):
    if isinstance(space, Shuffle):
        return list(permutations(space.items))
    if isinstance(space, Selection):
        return list(combinations(space.items, space.k))
    return list(filter(space.contains, product(space.groups, repeat=len(space.items))))


@pytest.mark.parametrize("space", SPACES, ids=lambda space: space.kind)
def test_fair_draws_pass_and_the_same_draw_twice_running_does_not(rng, space):
    draws = space.sample(rng, 300)
    assert audit(space, draws).verdict == "no_bias_found"
    assert "Repeated" in said(space, [draw for draw in draws for _ in range(2)])


@pytest.mark.parametrize(
    ("space", "freedom"),
    [
        (Shuffle(PEOPLE[:4]), 9),
        (Selection(PEOPLE[:6], 2), 5),
        (Selection(PEOPLE[:6], 4), 5),
        (Assignment(PEOPLE[:4], ("a", "b")), 3),
        (Assignment(PEOPLE[:4], ("a", "b", "c")), 6),
    ],
)
def test_the_scaled_chi_square_has_its_degrees_of_freedom_as_its_mean(space, freedom):
    """Pearson's statistic has the same mean for one draw as for many."""
    statistics = []
    for draw in every_outcome(space):
        evidence = space.examine(Stream.of(Layout.of([Reading((draw,))]), space))
        test = next(item for item in evidence if item.name == "chi_square")
        statistics.append(test.statistic)
    if space.kind != "assignment" or len(space.items) % len(space.groups) == 0:
        assert np.mean(statistics) == pytest.approx(freedom)
    assert test.pvalue == pytest.approx(stats.chi2.sf(test.statistic, freedom))


def test_unequal_groups_keep_the_chi_square_calibrated(rng):
    statistics = []
    for _ in range(400):
        stream = Stream.of(Layout.of([Reading(tuple(ASSIGNMENT.sample(rng, 60)))]), ASSIGNMENT)
        evidence = ASSIGNMENT.examine(stream)
        statistics.append(next(item for item in evidence if item.name == "chi_square").statistic)
    assert stats.kstest(statistics, stats.chi2(18).cdf).pvalue > 0.01


def test_balanced_splits_are_sampled_uniformly_and_promise_their_bits(rng):
    space = Assignment(PEOPLE[:4], ("a", "b", "c"))
    outcomes, draws = every_outcome(space), space.sample(rng, 2000)
    assert stats.chisquare([draws.count(outcome) for outcome in outcomes]).pvalue > 0.01
    assert audit(space, draws).measures["promised_bits"] == pytest.approx(math.log2(len(outcomes)))


def test_the_order_of_a_selection_is_ignored(rng):
    shuffled = [tuple(rng.permutation(PEOPLE)[:3].tolist()) for _ in range(300)]
    result = audit(SELECTION, [tuple(sorted(draw)) for draw in shuffled])
    assert result.verdict == "no_bias_found"
    assert result.tests == audit(SELECTION, shuffled).tests


def test_password_statistics_match_a_count_by_hand(rng):
    space = Passwords(4, "abC1")
    draws = space.sample(rng, 60)
    tests, kind = audit(space, draws).tests, str.maketrans("b", "a")
    changes = sum(a != b for draw in draws for a, b in pairwise(draw.translate(kind)))
    counts = ["".join(draws).count(character) for character in space.alphabet]
    assert tests["chi_square"].pvalue == pytest.approx(stats.chisquare(counts).pvalue)
    assert tests["repeats_within"].statistic == sum(4 - len(set(draw)) for draw in draws)
    assert tests["class_alternation"].statistic == changes


def test_class_alternation_has_the_exact_tail():
    words = ["".join(letters) for letters in product("aaC1", repeat=4)]
    share = np.mean([all(a != b for a, b in pairwise(word)) for word in words])
    test = audit(Passwords(4, "abC1"), ["aC1b", "1aCa"]).tests["class_alternation"]
    assert test.pvalue == pytest.approx(2 * share**2)


def test_faults_of_passwords_are_named(rng):
    space = Passwords()
    fair = space.sample(rng, 100)

    def rarely_doubles(draw):
        return sum(a.islower() and b.islower() for a, b in pairwise(draw)) == 0

    for draws, fault in (
        ([draw[:4] + "G7$" + draw[7:] for draw in fair[:20]] + fair[20:], "substring: 'G7$'"),
        (kept(space, rng, 100, lambda draw: draw[0].isupper()), "character 1 was"),
        ([draw.translate(str.maketrans("!@#$%^&*", "abcdABC1")) for draw in fair], "a symbol"),
        (kept(space, rng, 200, rarely_doubles), "Classes alternate"),
        ([a[:3] + b[3:] for a, b in zip(np.repeat(fair[::2], 2), fair, strict=True)], "Copies"),
    ):
        assert fault in said(space, draws)


def test_the_repeats_that_chance_gives_are_stated_as_a_mean_and_no_limit(rng):
    pins = Passwords(4, "0123456789")
    draws = rng.permutation(pins.sample(rng, 180) + ["1234", "2580"] * 10)
    assert "passwords equalled an earlier one; chance gives about 2 " in said(pins, draws) + " "


def test_faults_of_shuffles_are_named(rng):
    space = Shuffle()
    cut = [(*space.items[at:], *space.items[:at]) for at in rng.integers(0, 10, 100)]
    assert "Neighbours kept" in said(space, cut)
    assert "A landed in place 1" in said(space, kept(space, rng, 300, lambda d: d[0] != "A"))


def test_faults_of_selections_are_named(rng):
    def spread_out(draw):
        return np.diff([PEOPLE.index(item) for item in draw]).min() > 1

    for wanted, fault in (
        (lambda draw: "P4" not in draw, "Avoided item: P4"),
        (lambda draw: not {"P2", "P7"} <= set(draw), "Pair kept apart: P2 and P7"),
        (spread_out, "Neighbours avoided"),
        (lambda draw: draw[0] < "P5" and draw[1] < "P6", "List-position bias"),
    ):
        assert fault in said(SELECTION, kept(SELECTION, rng, 400, wanted))


def test_faults_of_assignments_are_named(rng):
    for wanted, fault in (
        (lambda draw: draw[3] != "b", "Uneven assignment: P3 went to b"),
        (lambda draw: draw[0] != draw[1], "Pair kept apart: P0 and P1"),
        (lambda draw: draw[:5].count("a") >= 2, "List-position bias"),
    ):
        assert fault in said(ASSIGNMENT, kept(ASSIGNMENT, rng, 200, wanted))


def test_distance_entropy_is_the_least_over_pairs_of_cards(rng):
    shuffles = rng.permuted(np.tile(np.arange(5), (50, 1)), axis=1)
    entropies = [
        stats.entropy(
            np.bincount([abs(s.index(a) - s.index(b)) for s in shuffles.tolist()]), base=4
        )
        for a, b in combinations(range(5), 2)
    ]
    assert distance_entropy(shuffles, [20, 50])[-1] == pytest.approx(min(entropies))


def test_fair_shuffles_of_ten_cards_stay_below_an_entropy_of_one(rng):
    fair = fair_entropies(10, (128, 256, 512, 1024, 2048))
    assert fair.mean(axis=0) == pytest.approx([0.868, 0.892, 0.907, 0.915, 0.921], abs=0.002)
    assert fair.std(axis=0) == pytest.approx([0.012, 0.007, 0.005, 0.004, 0.002], abs=0.0015)
    many = rng.permuted(np.tile(np.arange(10), (200_000, 1)), axis=1)
    assert distance_entropy(many, [len(many)])[0] == pytest.approx(0.9329, abs=0.002)
