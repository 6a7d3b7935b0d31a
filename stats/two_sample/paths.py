"""Where `audit(..., against=PATH)` gets the sample at a path from.

The statistics read no files. `fairdraw.api` can, and `import fairdraw` hands its function in here.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # these load numpy, which `import fairdraw` should not wait for
    from fairdraw.stats.spaces import Space
    from fairdraw.stats.two_sample.sample import FindSample

OpenSample: TypeAlias = Callable[[str, "Space"], "FindSample"]

_open_sample: OpenSample


def open_samples_with(function: OpenSample) -> None:
    """Name the function that finds, at a path, the sample for draws from a space."""
    global _open_sample
    _open_sample = function


def sample_at(path: str, space: "Space") -> "FindSample":
    return _open_sample(path, space)
