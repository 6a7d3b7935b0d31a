"""Audited cells made from given draws, for the tests of reports."""

import numpy as np

from fairdraw.cells.cell import Cell
from fairdraw.cells.results import Result
from fairdraw.stats import Options, audit
from fairdraw.stats.data.reading import Reading

COIN = Options()


def fair(count, space=COIN):
    return list(space.sample(np.random.default_rng(1), count))


def leaning(count, share=0.9):
    """Exactly this share of yes, in a random order."""
    yes = round(share * count)
    return np.random.default_rng(1).permutation(["yes"] * yes + ["no"] * (count - yes)).tolist()


def result(draws, model="test/a", space=COIN, temperature=1.0, per_reply=1, tolerance=None, **cell):
    starts = range(0, len(draws), per_reply)
    replies = [Reading(tuple(draws[i : i + per_reply]), per_reply) for i in starts]
    protocol = "one_shot" if per_reply == 1 else "few_shot"
    usual = {"task": "coin_flip", "prompt": "random", "protocol": protocol, "per_reply": per_reply}
    return Result(
        Cell(space=space, model=model, settings={"temperature": temperature}, **usual | cell),
        audit(space, replies, tolerance=tolerance),
        replies,
    )
