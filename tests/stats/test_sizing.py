"""A run of the size that `size_run` chooses reaches its goal."""

import numpy as np
import pytest

from fairdraw.stats import Integers, OpenEnded, Options, Quiz, Records, audit
from fairdraw.stats.auditing import audit_parts
from fairdraw.stats.data.audit import Rules, Stop
from fairdraw.stats.data.notes import Compared
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.power import EXAMPLES, Design, bias_detected, least_tolerance
from fairdraw.stats.sizing import Goal, size_run
from fairdraw.stats.spaces.per_call import ByFunction
from fairdraw.stats.two_sample.sample import Sample

COIN, TENTH = Options(), Rules(tolerance=0.1)


def sample(space, draws, seed=1):
    return space.sample(np.random.default_rng(seed), draws)


def saved(space, draws):
    return Sample("old", [Reading((draw,)) for draw in sample(space, draws)])


@pytest.mark.parametrize(("tolerance", "draws"), [(0.1, 600), (0.05, 2300)])
def test_sizes_agree_with_simulated_ones(tolerance, draws):
    design, rules = Design(COIN), Rules(tolerance=tolerance)
    assert size_run(design, Goal(rules, pass_rate=0.9)).draws == pytest.approx(draws, rel=0.06)
    passed = [audit(COIN, sample(COIN, draws, s), tolerance=tolerance).stop for s in range(40)]
    assert 32 <= passed.count(Stop.WITHIN) <= 39
    needed = size_run(design, Goal(rules)).needed
    assert least_tolerance(design, rules, needed) == pytest.approx(tolerance, rel=0.01)


def test_a_fair_quiz_and_wide_range_pass_at_their_sizes():
    for space in (Quiz(), Integers(1, 10**6)):
        draws = size_run(Design(space), Goal(TENTH)).draws
        contexts = {"longest": sample(space, draws, 99)} if space.read_contexts else None
        runs = (sample(space, draws, seed) for seed in range(20))
        stops = [audit(space, run, tolerance=0.1, contexts=contexts).stop for run in runs]
        assert stops.count(Stop.WITHIN) >= 17


@pytest.mark.parametrize("count", [3, 100])
def test_a_source_that_follows_recurring_targets_passes_and_keeps_its_outcomes_figure(count):
    space, rng = ByFunction(dict), np.random.default_rng(0)
    targets = [Options(weights=(p, 1 - p)) for p in np.linspace(0.05, 0.95, count)]
    design = Design(space, targets=tuple((targets * EXAMPLES)[:EXAMPLES]))
    draws, passes = size_run(design, Goal(TENTH)).draws, 0
    for _ in range(12):
        asked = [targets[i] for i in rng.integers(count, size=draws).tolist()]
        readings = [
            Reading(("yes" if luck < target.weights[0] else "no",), targets=[target])
            for target, luck in zip(asked, rng.random(draws), strict=True)
        ]
        [(result, _)] = audit_parts(space, readings, TENTH)
        assert result.off_target == result.by_view["outcomes"]
        passes += result.tolerance_verdict == "within"
    assert passes >= 10


def test_the_size_grows_with_all_that_makes_a_pass_harder():
    plain = size_run(Design(COIN), Goal(TENTH))
    assert (plain.draws, plain.warnings) == (plain.needed, ())
    for design, goal in (
        (Design(COIN), Goal(TENTH, cells=10)),
        (Design(COIN), Goal(TENTH, lost=0.04)),
        (Design(COIN), Goal(Rules(tolerance=0.1, least_replies=1000))),
        (Design(COIN, per_reply=50), Goal(TENTH)),
        (Design(COIN, context_groups=(20,)), Goal(TENTH)),
        (Design(Records({"first": COIN, "second": COIN})), Goal(TENTH)),
        (Design(COIN), Goal(TENTH, samples={None: saved(COIN, 2000)})),
    ):
        assert size_run(design, goal).draws > 1.1 * plain.draws


def test_with_nothing_to_show_a_run_has_its_usual_size():
    size = size_run(Design(COIN), Goal(Rules(), usual_draws=250))
    assert (size.draws, size.needed) == (250, 0)


@pytest.mark.parametrize(
    ("draws", "kinds"),
    [(0, [Compared.EMPTY]), (100, [Compared.HOPELESS]), (550, [Compared.SMALL]), (1400, [])],
)
def test_a_sample_that_is_too_small_gets_a_warning(draws, kinds):
    size = size_run(Design(COIN), Goal(TENTH, samples={None: saved(COIN, draws)}))
    assert [warning.kind for warning in size.warnings] == kinds


def test_a_source_with_twice_the_answers_shows_its_variety_at_the_size_for_that():
    asked, forty = OpenEnded(at_least=20), Options([f"answer {i}" for i in range(40)])
    draws = size_run(Design(asked), Goal(Rules(), variety=True)).draws
    runs = (sample(forty, draws, seed) for seed in range(20))
    assert sum(audit(asked, run).shortfall() is None for run in runs) >= 18


def test_the_bias_said_to_be_detected_is_found_nine_times_in_ten():
    p = 0.5 + bias_detected(COIN, 100, 0.01, early_stop=False)
    source = Options(weights=(p, 1 - p))
    caught = [audit(COIN, sample(source, 100, seed)).verdict == "biased" for seed in range(100)]
    assert 82 <= sum(caught) <= 98
