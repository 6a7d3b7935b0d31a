"""Inspect's entry point: importing these registers the tasks, solvers, scorer and providers."""

from fairdraw import evals, solvers
from fairdraw.providers.local import provider as local
from fairdraw.providers.python import provider as python
from fairdraw.providers.reference import provider
from fairdraw.scorers import scorer

__all__ = ["evals", "local", "provider", "python", "scorer", "solvers"]
