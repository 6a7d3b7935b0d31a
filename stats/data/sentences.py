"""Notes and the tests' numbers, put into words. Nothing reads a sentence back."""

import math
from heapq import nlargest
from string import Formatter
from typing import Any

from fairdraw.stats.data.estimate import Estimate
from fairdraw.stats.data.evidence import Amount, Share, Test
from fairdraw.stats.data.notes import Note

_MOST_NAMED = 6
# How each kind of effect reads. `seen` and `fair` are its observed and expected values, rounded.
_SHARE = "{event} in {seen} of {trials:,} {unit}"
_FORMS = {
    "asked": _SHARE + " (95% interval {interval}); {fair} was asked",
    "chance": _SHARE + " (95% interval {interval}); chance gives {fair}",
    "other_end": "Where {fair} was asked, it came up in {seen} of {trials:,}",
    "bound": _SHARE + "; the chance of that is at most {fair}",
    "at_most": _SHARE + "; at most {fair} was asked",
    "overall": _SHARE + ", against {fair} overall",
    "elsewhere": _SHARE + ", and in {fair} of the rest",
    "guess": "Someone who sees {event} {seen} of the time; chance gives {fair}",
    "shuffled": _SHARE + "; the same draws in a random order give {fair}",
    "furthest": "{event} at {seen} ({fair} asked)",
    "favourite": "{event} ({hits:,} times)",
    "total": "{observed:,} {event}; chance gives {fair}",
    "holders": "'{event}' was in {observed:,} of {trials:,} draws",
    "missing": "{observed:,} of {trials:,} values never came up, such as {event}",
    "deviation": "The standard deviation was {observed:.3g}, against {expected:.3g}",
    "gap": "the draws' cumulative distribution is up to {observed:.2f} from the target's",
    "correlation": "{event} (correlation {observed:z.2f} over {trials:,} successive pairs)",
    "scatter": "the count of {event} was on average {observed:.1f} from the asked share, over "
    "{trials:,} of them; chance gives {expected:.1f}",
    "evenness": "over {trials:,} draws, the counts of {event} were on average {observed:.1f} from "
    "the asked ones; chance gives {expected:.1f}",
    "closeness": "the draws' cumulative distribution is never more than {observed:.2g} from the "
    "target's; chance gives about {expected:.2g}",
    "longest": "the longest run of {event} was {observed:,}; chance gives {fair} longer ones",
    "cut": "the draws fit the target if they were cut off at steps of {observed:g}, not rounded",
    "saved": "learning {event} saved {observed:,.0f} of the {expected:,.0f} bits that the draws "
    "should take",
}
_LISTS = {
    "furthest": "Frequencies are off target over {trials:,} {unit}, most of all ",
    "favourite": "Values came up unevenly over {trials:,} draws; the favourites were ",
}


class _Wording(Formatter):
    """Adds our own ways to write a value to Python's, as in "{lost:share}" for "12%"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Note | Test):
            return sentence(value) if isinstance(value, Note) else _fault(value)
        match format_spec.split():
            case ["share", *precision]:
                return percent(value, *map(float, precision))
            case ["tolerance"]:
                return f"the tolerance of {percent(value, 1e-4)}"
            case ["size"]:
                estimate, low, high = map(percent, (value.value, value.low, value.high))
                return f"{estimate} (95% interval {low[:-1]} to {high})"
            case ["notes"]:
                return "; ".join(map(sentence, value))
            case ["counts"]:
                return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in value.items())
            case ["shares"]:
                return ", ".join(f"'{name}' ({percent(share)})" for name, share in value.items())
            case ["chances"]:
                many = len(value) > _MOST_NAMED
                names = nlargest(_MOST_NAMED, value, key=value.get) if many else value
                each = ", ".join(f"{name} {percent(value[name], 1e-3)}" for name in names)
                return each + " and others" * many
            case ["answers" | "interval" as part]:
                return effective_answers(value.effective)[part == "interval"]
        return format(value, format_spec)


def sentence(note: Note) -> str:
    return _Wording().format(note.kind.value, **note.values)


def effective_answers(effective: Estimate) -> tuple[str, str]:
    """The effective number of answers, and its interval, as text."""
    estimate, low, high = (
        "" if math.isinf(value) else f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}"
        for value in (effective.value, effective.low, effective.high)
    )
    return f"{estimate or 'many'}", f"{low} to {high}" if high else f"{low} or more"


def _fault(test: Test) -> str:
    """What to say if `test` rejects."""
    parts = [_FORMS[effect.kind].format(**_figures(effect)) for effect in test.effects]
    if parts and (first := test.effects[0]).kind in _LISTS:
        return _LISTS[first.kind].format(**vars(first)) + ", ".join(parts)
    return ": ".join(filter(None, [test.fault, ". ".join(parts)]))


def _figures(effect: Share | Amount) -> dict[str, object]:
    if isinstance(effect, Amount):
        mean = effect.expected
        fair = f"{mean:,.0f}" if mean >= 10 else f"{mean:.2g}" if mean >= 0.01 else "almost none"
        if mean >= 0.01:
            fair = f"at most {fair} on average" if effect.bound else f"about {fair}"
        return vars(effect) | {"fair": fair}
    low, high = effect.interval
    precision = min(0.01, (high - low) / 2) if effect.exact else 0.01
    seen, least, most, fair = (
        percent(value, precision) for value in (effect.observed, low, high, effect.expected)
    )
    return vars(effect) | {"seen": seen, "fair": fair, "interval": f"{least[:-1]} to {most}"}


def percent(share: float, precision: float = 0.01) -> str:
    """A share in per cent, with enough digits to show `precision` and to tell it from 0 or 100."""
    room = min(share, 1 - share)
    if 0 < share < 1e-5:
        return (
            f"1 in {float(f'{1 / share:.2g}'):,.0f}" if share > 1e-13 else "under 1 in a trillion"
        )
    finest = min(precision, room / 2) if room > 1e-6 else precision
    digits = max(0, math.ceil(-math.log10(100 * max(finest, 1e-8)) - 1e-9))
    text = f"{100 * share:z.{digits}f}"
    return f"{text.rstrip('0').rstrip('.') if digits else text}%"
