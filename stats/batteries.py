"""The two bit-level batteries, run on a cell's draws and on its control."""

import math
from collections.abc import Iterator

import numpy as np

from fairdraw.stats import nist
from fairdraw.stats.data.evidence import Evidence, Measure, Test, needs_order
from fairdraw.stats.data.stream import Stream
from fairdraw.stats.numerics.arrays import Array
from fairdraw.stats.numerics.seeding import seeded
from fairdraw.stats.spaces import TargetedSpace
from fairdraw.stats.tests import rtt

MOST_BITS = 1_000_000
_LEAST_RTT_BITS = 1000


def examine_bits(space: TargetedSpace, stream: Stream) -> Iterator[Evidence]:
    """Both batteries on the first million unbiased bits, beside as many of the control's."""
    every_bit = space.bits(stream.values)
    bits = every_bit[:MOST_BITS]
    rng = seeded("batteries")
    fair = stream.control
    control = rng.integers(0, 2, len(bits), dtype=np.uint8) if fair is None else fair[: len(bits)]
    yield Measure("bits", len(bits))
    yield from _nist(bits, control)
    if len(bits) < _LEAST_RTT_BITS:
        return
    draws = math.ceil(len(stream) * len(bits) / len(every_bit))  # those that gave the bits
    integers, fair_integers = space.battery_integers(stream.values[:draws]), None
    if integers is not None and fair is None:
        fair_integers = space.battery_integers(space.encode(space.sample(rng, draws)))
    yield from _rtt(
        _bytes(bits) if integers is None else integers,
        _bytes(control) if fair_integers is None else fair_integers,
    )


def _bytes(bits: Array) -> Array:
    return np.packbits(bits[: len(bits) // 8 * 8]).astype(np.int64)


@needs_order
def _nist(bits: Array, control: Array) -> Iterator[Test]:
    """One result per test: the least of its p-values, corrected for their number."""
    ours, theirs = nist.sp800_22(bits), nist.sp800_22(control)
    trusted = nist.verdict_pvalues(ours, len(bits))

    def least(pvalues: tuple[float, ...] | None) -> float | None:
        return None if pvalues is None else min(1.0, min(pvalues) * len(pvalues))

    for name, result in ours.items():
        reason = result.reason or "its far tail is not valid at this length"
        yield Test(
            f"nist.{name}",
            pvalue=trusted.get(name, least(result.pvalues)),
            reason=None if name in trusted else reason,
            fault=f"The draws' {len(bits):,} bits fail NIST's {name.replace('_', ' ')} test",
            family="nist",
            catch_all=True,
            control=least(theirs[name].pvalues),
        )


@needs_order
def _rtt(integers: Array, control: Array) -> Iterator[Evidence]:
    ours, theirs = rtt.battery(integers), rtt.battery(control)
    for name, pvalue in ours.items():
        reason = "too few draws, or too alike" if pvalue is None else "a miscalibrated battery"
        yield Test(f"rtt.{name}", pvalue=pvalue, reason=reason, control=theirs[name])
    summary = {
        source: {
            "labels": {name: None if p is None else rtt.label(p) for name, p in results.items()},
            "shares": rtt.shares(results.values()),
        }
        for source, results in (("draws", ours), ("control", theirs))
    }
    yield Measure("rtt", summary)
