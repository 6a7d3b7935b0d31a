"""The fingerprint that stands for a prompt, a setting or a job. Stored ones must stay valid."""

import hashlib
import json


def digest(value: object) -> str:
    """A short fingerprint of JSON data."""
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
