"""The proof by obedience: when it holds, when it never will, and which calls it needs next.

If our code draws, and the model does as told in all but a share e of calls, then its distance is
at most e in every view at once. So the proof is one bet, that e is under the tolerance. A tolerance
can't protect a rare outcome, so each listed outcome is also tried, on purpose if need be.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from fairdraw.stats.auditing import ReadValue, checked
from fairdraw.stats.data.audit import Stop
from fairdraw.stats.data.notes import Note
from fairdraw.stats.data.odds import listed
from fairdraw.stats.data.reading import Reading
from fairdraw.stats.learners.compression import LEAST_DRAWS
from fairdraw.stats.obedience.ledger import Ledger, Outcome, Trial, chances_of, usual_trials
from fairdraw.stats.obedience.notes import Obedience
from fairdraw.stats.sequential.departures import MeanBet, departure_of
from fairdraw.stats.spaces import Space

_LEAST_ROUND = 20  # calls; later rounds may hold a quarter as many as were made before
_MOSTLY_OBEYS = 0.75
_CALLS_TO_FAIL = 100  # in which the draws may yet show a model that balks to be beyond
_MOST_NAMED = 6


@dataclass(frozen=True)
class ProofRules:
    """What a proof must show.

    Attributes:
        alpha: The most that a pass by obedience may be wrong.
        least_calls: There is no pass before this many, so that each context has had a call.
        stands_alone: The draws are no second way to pass, so disobedience is itself the failure.
    """

    tolerance: float
    alpha: float
    least_calls: int = 0
    stands_alone: bool = False


def can_prove(space: Space) -> bool:
    """Whether code can draw all that the views look at, so that obedience bounds every view.

    It can't draw a record's free fields or the lengths of a quiz's options, which could go with the
    draw. The rounds of a game can go wrong together, so there the proof would save no calls.
    """
    return not (space.why_not_drawable() or space.read_contexts or space.played_in_rounds)


def left_to_model(space: Space) -> str | None:
    """What obedience doesn't show of a space, in words; None if it bounds every view."""
    if can_prove(space):
        return None
    if space.played_in_rounds:
        return "play over the rounds of a game"
    if space.read_contexts:
        return "whether the options give the key away"
    free = [str(name) for name in space.parts if name not in space.targeted_parts]
    return f"what the model writes for {listed(free, 'and')}"


def calls_to_prove(rules: ProofRules, targets: Sequence[Space], disobeys: float = 0) -> int:
    """About how many calls the proof takes, trials included, at some rate of disobedience.

    `targets` holds an example of each part's target.
    """
    bet = MeanBet(rules.tolerance, rules.alpha)
    calls = max(bet.replies_to_win(disobeys), rules.least_calls, LEAST_DRAWS)
    return calls + sum(usual_trials(target, calls) for target in targets)


class Proof:
    """Takes replies in order, and says what their obedience shows so far.

    Attributes:
        departures: For each ordinary call, the most that it can be off the target.
        dropped: How many further calls timed out or broke off. Each counts as disobedience.
    """

    def __init__(self, space: Space, rules: ProofRules, read_value: ReadValue = checked) -> None:
        self.rules = rules
        self.ledger = Ledger(space, read_value)
        self.departures: list[float] = []
        self.dropped = 0
        self._under = MeanBet(rules.tolerance, rules.alpha)
        self._over = MeanBet(1 - rules.tolerance, rules.alpha)
        self._draws = 0
        self._draws_off = 0.0

    def add(self, readings: Sequence[Reading]) -> None:
        self.ledger.add(readings)
        to_bet_on: list[float] = []
        for reading in readings:
            # A dropped call may be carried by a later reply, so those before a trial count too.
            self.dropped += reading.dropped
            self._count(reading.dropped * (reading.asked or 1), departure=1)
            to_bet_on += [1.0] * reading.dropped
            if reading.on_purpose:
                continue
            departure = self._departure(reading)
            self.departures.append(departure)
            self._count(max(len(reading.items), reading.asked or 1), departure)
            # Replies that share a response can go right together, so only the first can win.
            if departure >= self.rules.tolerance or not (reading.same_pack or reading.same_chat):
                to_bet_on.append(departure)
        self._under.add(to_bet_on)
        if self.rules.stands_alone:
            self._over.add([1 - departure for departure in to_bet_on])

    def _count(self, draws: int, departure: float) -> None:
        self._draws += draws
        self._draws_off += draws * departure

    def _departure(self, reading: Reading) -> float:
        if reading.stated is None:
            return 0.0 if did_as_told(reading) else 1.0
        target = reading.targets[0] if reading.targets else self.ledger.space.at(reading.context)
        return float(departure_of(reading.stated, chances_of(target)))

    @property
    def mean_departure(self) -> float:
        """The mean over the draws, so that a reply of too many draws counts for them all."""
        return self._draws_off / max(self._draws, 1)

    @property
    def is_beyond(self) -> bool:
        """Whether disobedience is shown to be over the tolerance, where that is the failure."""
        return self._over.won and self.mean_departure > self.rules.tolerance

    @property
    def veto(self) -> Note | None:
        """What rules out any pass, however many more calls are made.

        An outcome that the model balks at does, unless the model makes up for it elsewhere. One
        that ignores its orders and draws fairly by itself is left to be judged by its draws.
        Slips that are few enough to win the bet still rule it out if they single out one value.
        """
        if self.ledger.forbidden:
            return Obedience.FORBIDDEN(outcome=self.ledger.forbidden)
        balked = self._balked
        if self._under.won and not balked:
            refused = self.ledger.balked_by_name()
            if refused:
                return Obedience.BALKS(outcomes=_named(refused))
            favoured = self.ledger.favoured(self.rules.alpha)
            if favoured:
                return Obedience.FAVOURS(outcomes=_named(favoured))
        if balked and not self.rules.stands_alone:
            others = [own for own in self.ledger.outcomes.values() if not own.is_balked_at]
            tried, disobeyed = sum(o.tried for o in others), sum(o.disobeyed for o in others)
            if disobeyed > (1 - _MOSTLY_OBEYS) * tried:
                return None
            balked = [outcome for outcome in balked if 2 * outcome.given <= outcome.drawn]
        return Obedience.BALKS(outcomes=_named(balked)) if balked else None

    @property
    def _balked(self) -> list[Outcome]:
        return [outcome for outcome in self.ledger.outcomes.values() if outcome.is_balked_at]

    @property
    def shortfall(self) -> Note | None:
        """Why the tolerance is not shown by obedience; None if it is."""
        if self._balked and not self.ledger.forbidden:
            return Obedience.BALKS(outcomes=_named(self._balked))
        if self.veto:
            return self.veto
        if not self._is_bet_won:
            return Obedience.TOO_FEW_CALLS(more=self._calls_due)
        if len(self.departures) < self.rules.least_calls:
            return Obedience.CONTEXTS_UNTRIED(least=self.rules.least_calls)
        untried = [outcome for outcome in self.ledger.outcomes.values() if outcome.tries_due]
        return Obedience.UNTRIED(outcomes=_named(untried)) if untried else None

    @property
    def _is_bet_won(self) -> bool:
        """A bet that was won stands only while later replies keep the mean under the tolerance."""
        enough = len(self.departures) >= LEAST_DRAWS
        return self._under.won and enough and self.mean_departure < self.rules.tolerance

    @property
    def _calls_due(self) -> int:
        """The fewest further ordinary calls after which the proof could hold."""
        made = len(self.departures)
        to_dilute = math.floor(self._draws_off / self.rules.tolerance - self._draws) + 1
        least = max(self.rules.least_calls, LEAST_DRAWS)
        return max(self._under.replies_to_win(), least - made, to_dilute, 0)

    @property
    def stop(self) -> Stop | None:
        if self.is_beyond:
            return Stop.BEYOND
        if self.veto:
            could_fail_soon = self.mean_departure >= 2 * self.rules.tolerance
            could_fail_soon |= not self._under.won and len(self.departures) < _CALLS_TO_FAIL
            return Stop.FAULT if self.rules.stands_alone or not could_fail_soon else None
        return Stop.WITHIN if self._is_bet_won and self.shortfall is None else None

    def next_calls(self) -> list[Trial | None]:
        """The next round of calls, with None for an ordinary one.

        A round never holds more calls than a pass by obedience still needs. Trials come after the
        contexts have had their turns, and only for a model that might pass or that mostly obeys.
        """
        made = len(self.departures)
        most = max(_LEAST_ROUND, made // 4)
        if made >= max(self.rules.least_calls, LEAST_DRAWS):
            trials = []
            if self._is_bet_won and not self._balked:
                trials = self.ledger.trials_due()
            elif self.mean_departure < 1 - _MOSTLY_OBEYS:
                trials = self.ledger.trials_due(only_disobeyed=True)
            if trials:
                return list(trials[:most])
        return [None] * min(self._calls_due or most, most)


def did_as_told(reading: Reading) -> bool:
    """Whether a reply gave just the draws that our code made for it: all of them, and no others."""
    return bool(reading.obeyed) and len(reading.draws) == len(reading.items) == (reading.asked or 1)


def _named(outcomes: Sequence[Outcome]) -> str:
    labels = [outcome.label for outcome in outcomes[:_MOST_NAMED]]
    if len(outcomes) > _MOST_NAMED:
        labels.append(f"{len(outcomes) - _MOST_NAMED:,} more")
    return listed(labels, "and")
