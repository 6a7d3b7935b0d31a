"""The values of -M and --config, as their types."""

from typing import Any

import yaml


def typed(value: object) -> Any:
    """A provider's argument, read from text as Inspect's -M reads it."""
    if isinstance(value, dict):
        return {key: typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed(inner) for inner in value]
    try:
        return yaml.safe_load(value) if isinstance(value, str) else value
    except yaml.YAMLError:
        return value
