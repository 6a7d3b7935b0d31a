"""Why a reply, or one item of it, is unusable. docs/reference/replies.md lists the reasons."""

from fairdraw.stats.data.reading import Unusable

# Appended where the token limit fell. It spoils whatever was being written there, so no reader can
# take a half-written item for a whole one. Unicode reserves the character for such internal use.
CUT = "\ufdd0"

_EXAMPLE_LENGTH = 160


def unusable(reason: str, text: str = "") -> Unusable:
    """An unusable item, with the start of its text as an example."""
    return Unusable(reason, text.strip()[:_EXAMPLE_LENGTH].replace(CUT, ""))
