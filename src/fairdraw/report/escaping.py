"""Make untrusted text safe to show in a report."""

from fairdraw.formats.escaping import plain
from fairdraw.redaction import redacted

__all__ = ["one_line", "plain"]


def one_line(text: str) -> str:
    """The text on one line, with its API keys removed and its control characters spelled out."""
    return " ".join(plain(redacted(text)).split())
