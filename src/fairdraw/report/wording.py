"""How numbers and lists are written, wherever a result is shown."""

import math
from collections.abc import Iterable, Sequence

from fairdraw.cells.results import Result
from fairdraw.stats.data import formatting, odds, sentences
from fairdraw.stats.data.audit import Audit
from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.data.formatting import as_count, as_decimal, as_share

MISSING = "\N{EN DASH}"
_MOST_NAMED = 4


def number(value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:z.3g}"


def pvalue(value: float | None) -> str:
    if value is None:
        return MISSING
    return "< 1e-300" if value < 1e-300 else f"{value:.2g}" if value >= 1e-3 else f"{value:.1e}"


def score(value: float | None) -> str:
    return MISSING if value is None else f"{value:z.2f}"


def percent(value: float | None) -> str:
    """A share in whole per cent, with more digits only to tell it from 0% or 100%."""
    return MISSING if value is None else sentences.percent(value)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def listed(names: Iterable[str], last: str = "and") -> str:
    """Each name once, as in "a, b and c"."""
    return odds.listed(list(dict.fromkeys(names)), last)


def share(value: float) -> str:
    """A distance or a share, in per cent: whole from 10%, and finer below."""
    digits = 0 if 0.0995 <= value <= 0.995 or value in (0, 1) else 1 if value >= 0.001 else 2
    return f"{value:z.{digits}%}"


def span(low: float, high: float) -> str:
    """A range of shares. If its ends would round to one number, they are rounded outwards."""
    if share(low) == share(high) and f"{low:.1%}" != f"{high:.1%}":
        return f"{math.floor(100 * low)} to {math.ceil(100 * high)}%"
    return f"{share(low)[:-1]} to {share(high)}"


def some_of(names: Sequence[str]) -> str:
    """A few of the names, as in "a, b, c and 9 others"."""
    if len(names) <= _MOST_NAMED:
        return listed(names)
    shown = names[: _MOST_NAMED - 1]
    return listed([*shown, f"{len(names) - len(shown)} others"])


def usable_of(audit: Audit) -> str:
    return "-" if audit.tally.usable is None else formatting.percent(audit.tally.usable)


def variety_of(audit: Audit) -> str:
    """The effective number of answers with its interval, as in "9.1 (3.9 to 30)", if it has one."""
    return str(as_count(audit.answers.effective)) if audit.answers else ""


def exploitability_of(audit: Audit) -> str:
    """An opponent's mean payoff with its interval, as in "0.25 (0.14 to 0.34)", if it has one."""
    return str(as_decimal(audit.payoff)) if audit.payoff else ""


def share_of(estimate: Estimate | None) -> str:
    """A share or a distance with its interval, as in "22% (12 to 31%)"; a dash for none."""
    return str(as_share(estimate)) if estimate else "-"


def distance_of(audit: Audit) -> str:
    return share_of(audit.off_target)


def apart_of(audit: Audit) -> str:
    """The distance from the sample with its interval, if a sample was named."""
    return share_of(audit.change.distance) if audit.change else ""


def change_of(audit: Audit) -> str:
    if audit.change is None:
        return ""
    if audit.change.distance is None:
        return "not compared"
    return {True: "changed", False: "no change found", None: "can't tell"}[audit.change.changed]


def dollars(amount: float) -> str:
    """To the cent, or to two figures if that is finer."""
    places = 1 - math.floor(math.log10(amount)) if 0 < amount < 0.1 else 2
    return f"${amount:,.{places}f}"


def cost_of(results: Sequence[Result]) -> str:
    """A sentence on what the replies cost, or "" if no price is known."""
    cells = {
        repr((result.origin or result.cell, result.cell.model_version)): result.cost
        for result in results
    }
    known = [cost for cost in cells.values() if cost is not None]
    if not known:
        return ""
    text = f"These replies cost {dollars(sum(known))} at the price given when they were drawn"
    if len(known) < len(cells):
        text += f", for the {len(known)} of {len(cells)} cells that have one"
    return f"{text}."
