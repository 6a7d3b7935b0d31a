"""Drawing stops when the audit of the draws so far gives a reason, and no sooner."""

import numpy as np
import pytest

from fairdraw.evals.assembly.stopping import EpochQueue
from fairdraw.stats import Options, Passwords, Records, audit
from fairdraw.stats.data.audit import Rules, Stop
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.stopping import SequentialTest

COIN = Options()


def shuffled(yes, no, seed=1):
    return np.random.default_rng(seed).permutation(["yes"] * yes + ["no"] * no).tolist()


def fed(space, draws, step=1, **rules):
    """A sequential test that was given the draws, `step` at a time, until it stopped."""
    test = SequentialTest(space, Rules(early_stop=True, **rules))
    for start in range(0, len(draws), step):
        if not test.stop:
            test.add(Reading((draw,)) for draw in draws[start : start + step])
    return test


def test_a_biased_source_is_stopped_at_the_first_draw_that_convicts_it():
    test = fed(COIN, ["yes"] * 40)
    before, after = (audit(COIN, r, early_stop=True) for r in (test.readings[:-1], test.readings))
    assert test.stop is Stop.BIASED
    assert after.pvalue <= 0.01 < before.pvalue


@pytest.mark.parametrize(("tolerance", "stop"), [(0.1, Stop.BEYOND), (0.3, None)])
def test_dependence_stops_a_run_only_if_it_is_shown_to_be_over_the_tolerance(tolerance, stop):
    draws = (["yes"] * 5 + ["no"] * 5) * 30  # it repeats 80% of the time, which is 30% off
    assert fed(COIN, draws, step=10, tolerance=tolerance).stop is stop


def test_right_shares_do_not_stop_as_a_pass_when_the_audit_finds_another_fault():
    space = Passwords(12, "abcd")
    draws = [word[:-1] + "a" for word in space.sample(np.random.default_rng(1), 600)]
    assert fed(space, draws, step=600, tolerance=0.3).stop is Stop.FAULT


@pytest.mark.parametrize(("yes", "stop"), [(500, Stop.WITHIN), (590, None), (750, Stop.BEYOND)])
def test_one_field_can_stop_a_record_for_a_fault_but_a_pass_takes_them_all(yes, stop):
    space = Records({"first": COIN, "second": COIN})
    records = list(zip(shuffled(500, 500), shuffled(yes, 1000 - yes, seed=2), strict=True))
    assert audit(space, records, tolerance=0.1, early_stop=True).stop is stop


def test_epochs_are_audited_in_their_own_order_however_they_arrive():
    readings = [Reading((draw,)) for draw in shuffled(15, 15)]
    queue = EpochQueue(SequentialTest(COIN, Rules(early_stop=True)))
    for index in sorted(range(30), key=lambda i: readings[i].items):  # every yes is slow
        queue.add(index + 1, [readings[index]])
    assert (queue.test.readings, queue.test.stop) == (readings, None)


@pytest.mark.parametrize(("audited", "last"), [(0, 2), (4, 6), (16, 20)])
def test_twenty_draws_or_a_quarter_of_those_audited_may_be_in_flight(audited, last):
    queue = EpochQueue(SequentialTest(COIN, Rules(early_stop=True)), draws_per_epoch=10)
    for epoch in range(1, audited + 1):
        queue.add(epoch, [Reading((draw,)) for draw in shuffled(5, 5, seed=epoch)])
    assert (queue.is_early(last), queue.is_early(last + 1)) == (False, True)
