"""A spread of seeded audits, whose stored figures show any change to the statistics.

    python tests/support/seeded_audits.py

That writes the figures again. Say in the commit why each one that changed is now right.
"""

import json
import zlib
from pathlib import Path

import numpy as np

from fairdraw.stats import (
    Assignment,
    Distribution,
    Game,
    Integers,
    OpenEnded,
    Options,
    Passwords,
    Quiz,
    Records,
    Selection,
    Shuffle,
    Uuids,
    audit,
)

STORED = Path(__file__).parents[1] / "stats" / "seeded_audits.json"
FIGURES = (
    "verdict",
    "pvalue",
    "randomness",
    "tolerance_verdict",
    "distance",
    "distance_low",
    "distance_high",
    "distance_fair",
    "distance_over",
    "views",
    "variety",
    "against",
)
COIN = Options()
SPACES = {
    "coin": COIN,
    "weighted choice": Options({"buy": 2, "sell": 3, "hold": 5}),
    "d20": Integers(1, 20),
    "1 to 355": Integers(1, 355),
    "normal": Distribution("norm"),
    "poisson": Distribution("poisson", [5]),
    "passwords": Passwords(8),
    "uuids": Uuids(),
    "shuffle": Shuffle(list("abcde")),
    "selection": Selection(list("abcdef"), 2),
    "assignment": Assignment(list("abcd"), ["left", "right"]),
    "game": Game(),
    "quiz": Quiz(),
    "records": Records({"plan": Options(["free", "team"]), "seats": Integers(1, 6)}),
    "free answers": OpenEnded("animal", 20),
}


def fair(space, rng, count):
    return list(space.sample(rng, count))


def with_favourite(space, rng, count, share=0.3):
    favourite, *draws = fair(space, rng, count + 1)
    return [favourite if rng.random() < share else draw for draw in draws]


def sticky(space, rng, count, share=0.4):
    """A source that copies its last draw in this share of calls."""
    draws = fair(space, rng, count)
    for place in range(1, count):
        if rng.random() < share:
            draws[place] = draws[place - 1]
    return draws


def in_tens(draws):
    return [draws[start : start + 10] for start in range(0, len(draws), 10)]


def _of_space(name, space):
    limit = {"tolerance": 0.1} if space.targeted_parts else {}
    yield f"{name}, fair", lambda rng: audit(space, fair(space, rng, 200))
    yield f"{name}, favourite", lambda rng: audit(space, with_favourite(space, rng, 300), **limit)
    yield f"{name}, sticky", lambda rng: audit(space, sticky(space, rng, 300), **limit)


def _against(name, space):
    def changed(rng):
        return audit(space, with_favourite(space, rng, 400), against=fair(space, rng, 400))

    def unchanged(rng):
        return audit(space, fair(space, rng, 2500), against=fair(space, rng, 2500), tolerance=0.1)

    yield f"{name}, changed from a sample", changed
    yield f"{name}, like its sample", unchanged


def _per_call(rng, follow):
    risks = rng.uniform(0.05, 0.95, 900).round(2).tolist()
    draws = ["yes" if rng.random() < follow(risk) else "no" for risk in risks]
    return audit(
        lambda call: {"yes": call["risk"], "no": 1 - call["risk"]},
        draws,
        contexts={"risk": risks},
        tolerance=0.1,
    )


def _personas(rng):
    personas = [f"persona {number % 10}" for number in range(600)]
    draws = ["yes" if rng.random() < 0.25 + number % 2 / 2 else "no" for number in range(600)]
    return audit(COIN, draws, contexts={"persona": personas}, tolerance=0.1)


def _lossy(rng):
    draws = [None if rng.random() < 0.04 else draw for draw in fair(COIN, rng, 1500)]
    return audit(COIN, draws, tolerance=0.1)


def _odd(rng):
    return audit(Integers(1, 10**6), (2 * rng.integers(0, 500_000, 700) + 1), tolerance=0.1)


AUDITS = {
    **dict(case for name, space in SPACES.items() for case in _of_space(name, space)),
    **dict(
        case
        for name in ("coin", "d20", "normal", "free answers")
        for case in _against(name, SPACES[name])
    ),
    "coin, large enough to pass": lambda rng: audit(COIN, fair(COIN, rng, 900), tolerance=0.1),
    "coin, stopped early": lambda rng: audit(
        COIN, fair(COIN, rng, 900), tolerance=0.1, early_stop=True
    ),
    "coin, in lists": lambda rng: audit(COIN, in_tens(fair(COIN, rng, 2000)), tolerance=0.1),
    "coin, as counts": lambda rng: audit(COIN, {"yes": 720, "no": 280}, tolerance=0.1),
    "coin, with lost replies": _lossy,
    "coin, by persona": _personas,
    "only odd numbers": _odd,
    "odds for each call, followed": lambda rng: _per_call(rng, float),
    "odds for each call, rounded": lambda rng: _per_call(rng, round),
}


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    return float(f"{value:.6g}") if isinstance(value, float) else value


def figures(name):
    result = AUDITS[name](np.random.default_rng(zlib.crc32(name.encode())))
    known = {key: getattr(result, key) for key in FIGURES if getattr(result, key) is not None}
    return _rounded(known)


if __name__ == "__main__":
    STORED.write_text(json.dumps({name: figures(name) for name in AUDITS}, indent=1) + "\n")
