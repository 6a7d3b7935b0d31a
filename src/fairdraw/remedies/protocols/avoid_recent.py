"""The model is shown its recent answers, and told to give another."""

import random
from collections.abc import Sequence

from fairdraw.remedies.remedy import Asked, Remedy

MOST_SHOWN = 200


def shown_for(space: Asked) -> int:
    """How many answers to show. A model that cycles just past them is twice as varied as asked."""
    return min(MOST_SHOWN, 2 * space.least_variety)


class AvoidRecent(Remedy):
    name, rank = "avoid_recent", 2
    keeps_judgement = True
    summary = "Each request lists the recent answers, and asks for another."
    change = "Keep the recent answers, and list them in each request as ones to avoid"
    asks = "Your answer must differ from all of the recent ones below."

    def unserved(self, space: Asked) -> str | None:
        return None if space.takes_any_words else "it would bias any but a free answer"

    def fresh(self, space: Asked, count: int, source: random.Random, recent: Sequence[str]) -> str:
        return (
            f"Recent: {'; '.join(dict.fromkeys(list(recent)[-shown_for(space) :])) or 'none yet'}"
        )
