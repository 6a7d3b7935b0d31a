"""Audit whether a language model's random choices are random."""

from typing import TYPE_CHECKING

from fairdraw.api import audits_df, draws_df, open_sample
from fairdraw.stats.two_sample.paths import open_samples_with

if TYPE_CHECKING:
    from fairdraw.sources.functions.asserting import assert_fair
    from fairdraw.sources.functions.obeying import assert_obeys

__all__ = ["assert_fair", "assert_obeys", "audits_df", "draws_df"]

open_samples_with(open_sample)


def __getattr__(name: str) -> object:
    # The statistics take a while to load, and most importers of fairdraw don't need them yet.
    if name == "assert_fair":
        from fairdraw.sources.functions.asserting import assert_fair

        return assert_fair
    if name == "assert_obeys":
        from fairdraw.sources.functions.obeying import assert_obeys

        return assert_obeys
    raise AttributeError(f"module 'fairdraw' has no attribute {name!r}")
