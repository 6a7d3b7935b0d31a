"""Which source is closest to the target at each task, as far as the intervals can tell."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairdraw.report.answers.entries import Entry
from fairdraw.report.cell_names import grouped
from fairdraw.report.wording import listed

_UNAIDED = ("one_shot", "few_shot")


@dataclass(frozen=True)
class Ranking:
    """Sources that were asked one thing in one way, by rising distance.

    Those with a fault that the distance doesn't show come last, and never lead.
    """

    entries: Sequence[Entry]

    @property
    def sound(self) -> list[Entry]:
        """The entries that have no fault beyond what their distance shows."""
        return [entry for entry in self.entries if not entry.unseen_fault]

    @property
    def leaders(self) -> list[Entry]:
        """The sound entries that could be the closest: no other's interval is wholly lower."""
        lowest = min((entry.furthest["high"] for entry in self.sound), default=0)
        return [entry for entry in self.sound if entry.furthest["low"] <= lowest]

    @property
    def winner(self) -> Entry | None:
        leaders = self.leaders
        return leaders[0] if len(leaders) == 1 < len(self.sound) else None

    @property
    def conclusion(self) -> str:
        leaders, sentences = self.leaders, []
        behind = [entry.source for entry in self.sound if entry not in leaders]
        if self.winner:
            sentences.append(f"{self.winner.source} is closer to the target than {listed(behind)}.")
        elif len(leaders) > 1:
            names = listed(entry.source for entry in leaders)
            sentences.append(f"By distance, {names} can't be told apart at this size.")
            sentences += [f"Further from the target: {listed(behind)}."] if behind else []
        biased = [entry.source for entry in leaders if entry.audit.verdict == "biased"]
        sentences += [f"Even so, a bias was found in {listed(biased)}."] if biased else []
        faulty = (entry for entry in self.entries if entry.unseen_fault)
        for fault, group in grouped(faulty, lambda entry: entry.unseen_fault).items():
            sentences.append(f"Not ranked, for {fault}: {listed(entry.source for entry in group)}.")
        return " ".join(sentences)


def rankings(entries: Sequence[Entry]) -> list[Ranking]:
    """One for each task at which two or more sources can be compared."""
    questions = shared_questions([entry for entry in entries if not entry.in_bench])
    largest = (max(own, key=_fewest_draws) for own in questions)
    return [Ranking(sorted(rivals, key=_place)) for rivals in largest if len(rivals) > 1]


def shared_questions(entries: Sequence[Entry]) -> list[list[list[Entry]]]:
    """For each task, the questions by which its sources can be compared, each as its cells."""
    decided = (entry for entry in entries if entry.audit.verdict != "inconclusive")
    measured = (entry for entry in decided if entry.audit.distance is not None)
    return list(map(_rivals, grouped(measured, lambda entry: entry.cell.task).values()))


def _place(entry: Entry) -> tuple[bool, float]:
    return bool(entry.unseen_fault), entry.furthest["distance"]


def _fewest_draws(rivals: Sequence[Entry]) -> int:
    return min(entry.audit.tally.draws for entry in rivals)


def _rivals(entries: Sequence[Entry]) -> list[list[Entry]]:
    """The questions of one task that the most sources answered, with one cell for each source.

    If some of them have no remedy, only those count. Each source's cell is the one whose
    temperature is nearest 1.
    """
    questions = grouped(
        sorted(entries, key=lambda entry: entry.off_default),
        lambda entry: entry.cell.question.in_any_setup(),
    )

    def merit(rivals: Sequence[Entry]) -> tuple[int, ...]:
        return len(rivals), rivals[0].cell.protocol in _UNAIDED

    sources = (grouped(members, lambda entry: entry.source) for members in questions.values())
    by_merit = grouped(([cells[0] for cells in source.values()] for source in sources), merit)
    return by_merit[max(by_merit)]
