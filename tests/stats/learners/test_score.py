"""The `randomness` score, and the anytime-valid test that comes with it."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy import stats

from fairdraw.stats import Assignment, Integers, Options, Passwords, Selection, Shuffle, audit
from fairdraw.stats.auditing import anytime_pvalue, randomness_at
from fairdraw.stats.data.layout import Layout
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.learners.compression import Learner

COIN = Options()
ABC = ("a", "b", "c")
SMALL_SPACES = [
    (Options(ABC, (2, 3, 5)), ABC, (0.2, 0.3, 0.5)),
    (Integers(-1, 1), (-1, 0, 1), None),
    (Passwords(2, "a1"), ("aa", "a1", "1a", "11"), None),
    (Shuffle(ABC), list(permutations(ABC)), None),
    (Selection(ABC, 2), list(combinations(ABC, 2)), None),
    (Assignment(ABC, ("x", "y")), [d for d in product("xy", repeat=3) if len(set(d)) == 2], None),
]


def singly(draws):
    return [Reading((draw,)) for draw in draws]


def code_of(space, replies):
    return space.code(Stream.of(Layout.of(replies), space))


def test_a_learner_is_the_dirichlet_multinomial_centred_on_the_target():
    target, symbols = np.array([0.2, 0.3, 0.5]), np.array([0, 0, 2, 0, 1, 0, 0])
    learner = Learner("", symbols, -np.log2(target)[symbols], np.arange(7), 3)
    counts = np.bincount(symbols)
    expected = [
        stats.dirichlet_multinomial.logpmf(counts, c * target, 7)
        - stats.multinomial.logpmf(counts, 7, target)
        for c in learner.concentrations.ravel()
    ]
    assert learner.log_ratio() == pytest.approx(expected)


@pytest.mark.parametrize(("space", "outcomes", "chances"), SMALL_SPACES, ids=lambda s: "")
@pytest.mark.parametrize("per_reply", [1, 2])
def test_the_likelihood_ratio_has_mean_one_under_the_target(space, outcomes, chances, per_reply):
    """This is what makes 2^-saved a p-value."""
    chances, count = chances or [1 / len(outcomes)] * len(outcomes), 4 if len(outcomes) < 6 else 3
    mean = 0.0
    for picks in product(range(len(outcomes)), repeat=count):
        draws = tuple(outcomes[pick] for pick in picks)
        replies = [Reading(draws[i : i + per_reply]) for i in range(0, count, per_reply)]
        mean += np.prod([chances[pick] for pick in picks]) * 2 ** code_of(space, replies).saved()[0]
    assert mean == pytest.approx(1)


@pytest.mark.parametrize("space", [row[0] for row in SMALL_SPACES], ids=lambda s: s.kind)
def test_the_running_savings_are_those_of_each_prefix_alone(space):
    rng = np.random.default_rng(1)
    replies = [Reading(tuple(space.sample(rng, size))) for size in (1, 1, 1, 3, 2, 2, 1, 1, 3, 2)]
    path = code_of(space, replies).saved_path(np.cumsum([len(r.items) for r in replies]))
    assert path == pytest.approx([code_of(space, replies[: i + 1]).saved()[0] for i in range(10)])


def test_always_answering_seven_out_of_a_million_scores_almost_nothing():
    assert audit(Integers(1, 10**6), [7] * 100).randomness == pytest.approx(0.014, abs=0.002)


@pytest.mark.parametrize("share", [0.5, 0.32, 0.1])
def test_a_bent_coins_score_tends_to_its_entropy(share):
    draws = Options(weights=(share, 1 - share)).sample(np.random.default_rng(1), 20_000)
    entropy = stats.entropy([share, 1 - share], base=2)
    assert randomness_at(COIN, singly(draws), 20_000) == pytest.approx(entropy, abs=0.01)


@pytest.mark.parametrize(
    ("space", "replies"),
    [
        (COIN, ["yes", "no"] * 200),
        (Integers(0, 10**6), list(range(0, 2800, 7))),
        (Integers(), [list(range(100, 200))] * 40),
        (Passwords(), ["G7$kL9#mQ2&x"] * 100),
        (Shuffle(), [Shuffle().items] * 100),
    ],
)
def test_predictable_sources_score_near_zero(space, replies):
    assert audit(space, replies).randomness < 0.06


def test_there_is_no_score_under_twenty_promised_bits():
    assert audit(COIN, ["yes"] * 19).randomness is None
    assert audit(COIN, ["yes"] * 20).randomness is not None
    assert audit(Options(weights=(1, 0)), ["yes"] * 100).randomness is None


def test_there_is_no_score_under_twenty_draws():
    assert audit(Integers(), [7] * 19).randomness is None
    assert audit(Integers(), [7] * 20).randomness < 0.1


@pytest.mark.parametrize("p", [0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 0.95])
def test_at_any_odds_a_constant_source_scores_nothing_and_a_fair_one_all(p):
    coin = Options(weights=(p, 1 - p))
    assert all(audit(coin, [side] * 1000).randomness < 0.01 for side in coin.options)
    assert audit(coin, coin.sample(np.random.default_rng(1), 1000)).randomness > 0.99


def test_cells_are_ranked_on_their_first_draws():
    draws = COIN.sample(np.random.default_rng(1), 50) + ["yes"] * 200
    assert randomness_at(COIN, singly(draws), 80) == audit(COIN, draws[:80]).randomness
    assert randomness_at(COIN, [], 80) is None


def test_under_early_stop_the_running_maximum_decides_alone():
    draws = ["yes"] * 14 + COIN.sample(np.random.default_rng(1), 500)
    result = audit(COIN, draws, early_stop=True)
    assert result.verdict == "biased"
    assert result.pvalue == anytime_pvalue(COIN, singly(draws))
    assert result.pvalue <= anytime_pvalue(COIN, singly(draws[:14])) <= 0.01
    assert [name for name, test in result.tests.items() if test.in_verdict] == ["compression"]
    assert audit(COIN, draws).tests["compression"].pvalue > 0.01


@pytest.mark.parametrize("early_stop", [False, True])
def test_one_impossible_draw_convicts(early_stop):
    result = audit(Options(weights=(1, 0)), ["yes"] * 50 + ["no"], early_stop=early_stop)
    assert (result.verdict, result.pvalue) == ("biased", 0)
