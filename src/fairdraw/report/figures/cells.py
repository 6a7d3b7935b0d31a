"""The figures of one cell."""

import numpy as np

from fairdraw.report.answers.entries import Entry
from fairdraw.report.cell_names import dotted
from fairdraw.report.figures.chart import Chart
from fairdraw.report.figures.curves import series_chart
from fairdraw.report.figures.pictures import bitmap, heat_map
from fairdraw.report.wording import counted
from fairdraw.stats.data.evidence import Grid, Plot, Series
from fairdraw.stats.spaces import Integers, Options

_MOST_BARS = 256


def cell_charts(entry: Entry) -> list[Chart]:
    size = counted(entry.audit.tally.draws, "draw") if entry.result.sampled else "not a sample"
    caption = dotted(entry.source, entry.question, size)
    return [_chart(plot, caption) for plot in (*entry.audit.plots, *_readout(entry))]


def _chart(plot: Plot, caption: str) -> Chart:
    if isinstance(plot, Series):
        return series_chart(plot, caption)
    return heat_map(plot, caption) if isinstance(plot, Grid) else bitmap(plot, caption)


def _readout(entry: Entry) -> list[Series]:
    readout, space = entry.result.readout, entry.cell.space
    if not readout:
        return []
    outcomes, values = list(readout.probabilities), np.array([*readout.probabilities.values()])
    if isinstance(space, Options):
        axis, target = "option", space.probabilities
    elif isinstance(space, Integers) and len(values) == space.size <= _MOST_BARS:
        axis, target = "number", np.full(space.size, 1 / space.size)
    else:
        return []
    return [Series("Probability read-out", axis, "probability", outcomes, values, target, target)]
