"""The model writes a question as usual, and our code shuffles its options."""

from fairdraw.remedies.remedy import Asked, Remedy


class Shuffled(Remedy):
    name, rank, asks = "shuffled", 0, ""
    keeps_judgement = True
    summary = "The model writes its question as usual, and code shuffles the options."
    change = (
        "Shuffle each question's options in your own code. That cures the key's place; it can't "
        "cure a key that is the longest option"
    )

    def unserved(self, space: Asked) -> str | None:
        return None if space.asks_for_questions else "only a quiz has options to shuffle"
