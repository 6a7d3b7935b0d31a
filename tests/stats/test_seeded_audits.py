"""The statistics still give the figures that tests/support/seeded_audits.py stored."""

import json

import pytest
from seeded_audits import AUDITS, STORED, figures


def flattened(values, path=""):
    if not isinstance(values, dict):
        return {path: values}
    inner = (flattened(value, f"{path}/{key}") for key, value in values.items())
    return {key: value for part in inner for key, value in part.items()}


@pytest.mark.parametrize("name", AUDITS)
def test_a_seeded_audit_gives_its_stored_figures(name):
    stored = json.loads(STORED.read_text())[name]
    expected = {
        key: pytest.approx(value, rel=1e-4, abs=1e-9) if isinstance(value, float) else value
        for key, value in flattened(stored).items()
    }
    assert flattened(figures(name)) == expected
