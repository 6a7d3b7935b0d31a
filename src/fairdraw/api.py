"""What the public functions need from the rest of the package.

Each function imports its work only when it is called, so that `import fairdraw` stays quick.
"""

from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from fairdraw.report.contents import Report
    from fairdraw.stats.spaces import Space
    from fairdraw.stats.two_sample.sample import FindSample


def open_sample(path: str, space: "Space") -> "FindSample":
    """The way to find the sample for draws from `space`, in the run or file at `path`."""
    from fairdraw.sources.samples.samples import Samples

    return partial(Samples(path).for_space, space)


def audits_df(*logs: str | PathLike[str]) -> "pd.DataFrame":
    """Audit the eval logs in some files, folders or URLs: one row per cell, as in results.csv.

    A log that is damaged, foreign or unfinished gives a warning.

    Raises:
        ValueError: If there is no fairdraw log there.
    """
    import pandas as pd

    from fairdraw.report.exports import rows

    return pd.DataFrame(rows(_report(logs)))


def draws_df(*logs: str | PathLike[str]) -> "pd.DataFrame":
    """The draws in some eval logs: one row for each draw or unusable item, as in draws.csv.

    The value is in `draw`, and `cell` is its cell's row in `audits_df`. Warnings and errors are
    those of `audits_df`.

    Example:
        >>> draws_df("logs").groupby("model")["draw"].value_counts()  # doctest: +SKIP
    """
    import pandas as pd

    from fairdraw.report.draws import draw_table

    draws = draw_table(_report(logs))
    # Read as objects, or pandas would turn integers into floats wherever one is unusable.
    table = pd.DataFrame(list(draws.records()), columns=draws.columns(), dtype=object)
    return table.convert_dtypes()


def _report(logs: tuple[str | PathLike[str], ...]) -> "Report":
    import warnings

    from fairdraw.sources.eval_logs.reporting import report_at

    report = report_at([str(log) for log in logs])
    for note in report.notes:
        warnings.warn(note, stacklevel=3)
    return report
