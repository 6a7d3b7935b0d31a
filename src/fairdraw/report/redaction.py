"""The redaction that reports apply to what they show."""

from fairdraw.redaction import brief, redacted

__all__ = ["brief", "redacted"]
