"""What the spaces say of themselves, which callers ask in place of a space's class."""

import random

import pytest

from fairdraw.params.templates import Templated
from fairdraw.stats.data.odds import Odds
from fairdraw.stats.spaces import (
    Distribution,
    Game,
    Integers,
    OpenEnded,
    Options,
    Passwords,
    Quiz,
    Records,
    Shuffle,
    Uuids,
)
from fairdraw.stats.spaces.bins import Bins

AGES = Bins(bins=[18, 30, 50])
PERSON = Records({"name": OpenEnded("name"), "seats": Integers(1, 20)})


def test_named_options_give_their_shares_in_order():
    assert Options({"sell": 3, "buy": 1}).option_shares == {"sell": 0.75, "buy": 0.25}
    assert Integers(1, 6).option_shares == {}


def test_a_rotation_keeps_each_option_with_its_share():
    rotated = Options({"a": 1, "b": 1, "c": 2}).rotated(2)
    assert list(rotated.option_shares.items()) == [("c", 0.5), ("a", 0.25), ("b", 0.25)]


@pytest.mark.parametrize("space", [Options(["a", "b", "c"]), Integers(-3, 10**30), Quiz()])
def test_an_outcome_is_found_again_at_its_place(space):
    last = space.outcome_count - 1
    assert space.contains(space.outcome_at(last))
    assert space.place(space.outcome_at(last)) == last
    with pytest.raises(IndexError):
        space.outcome_at(last + 1)


@pytest.mark.parametrize(
    ("space", "number_type"),
    [
        (Integers(1, 6), int),
        (Distribution("poisson", [3]), int),
        (Distribution("norm"), float),
        (AGES, float),
        (Options(["1", "2"]), None),
    ],
)
def test_a_space_says_which_numbers_its_draws_are(space, number_type):
    assert space.number_type is number_type


@pytest.mark.parametrize("space", [Odds(["a", "b"]), Game(), AGES, Integers(1, 6), Shuffle()])
def test_draws_in_code_are_outcomes_and_follow_the_source(space):
    draws = space.draws_from(random.Random(1), 20)
    assert all(map(space.contains, draws))
    assert draws == space.draws_from(random.Random(1), 20)
    assert draws != space.draws_from(random.Random(2), 20)


def test_code_draws_only_the_fields_that_have_a_target():
    assert list(PERSON.drawable.named_fields) == ["seats"]
    assert PERSON.why_not_drawable().startswith("for the field name")
    assert PERSON.why_not_drawable(partly=True) is None
    assert OpenEnded().why_not_drawable(partly=True)


def test_a_record_is_as_told_if_its_drawn_fields_are():
    assert PERSON.is_as_told(("Ann", "3"), ("", "3"))
    assert not PERSON.is_as_told(("Ann", "4"), ("", "3"))


def test_a_draw_has_a_chance_only_where_the_target_states_one():
    assert Odds({"a": 1, "b": 3}).chance_of("b") == 0.75
    assert Integers(1, 4).chance_of(2) == 0.25
    assert AGES.chance_of(20) is None


def test_passwords_and_uuids_are_secrets():
    spaces = Passwords(), Uuids(), OpenEnded(), PERSON
    assert [space.draws_are_secret for space in spaces] == [True, True, False, False]


def test_odds_that_differ_by_call_leave_the_outcomes_fixed():
    assert not Templated("coin_flip", {"p": "{risk}"}).outcomes_vary_by_call
    assert Templated("integers", {"low": "1", "high": "{top}"}).outcomes_vary_by_call
