"""What a snapshot leaves out of its draws, and what a comparison with it then can't see."""

from dataclasses import replace

from fairdraw.stats.data.audit import Audit
from fairdraw.stats.data.reading import Reading, Unusable
from fairdraw.stats.spaces import Options
from fairdraw.stats.spaces.per_call_views import LABELS
from fairdraw.stats.two_sample.sample import Sample


def depends_on(audit: Audit, name: str) -> bool:
    """Whether the audit shows that draws depend on `context.NAME`, or on the options' `labels`."""
    tests = (audit.tests.get(key) for key in (name, f"{LABELS}.{name}"))
    return any(test and test.pvalue is not None and test.pvalue <= audit.alpha for test in tests)


def with_numbered_options(reading: Reading) -> Reading:
    """A reading whose calls' own options are called "place 1" and so on, whatever they said."""
    items, targets = [], []
    for item, target in zip(reading.items, reading.targets or (), strict=True):
        names = [f"place {place + 1}" for place in range(len(target.options))]
        items.append(item if isinstance(item, Unusable) else names[target.place(item)])
        targets.append(Options(names, target.weights))
    return replace(reading, items=tuple(items), targets=targets)


def not_compared(audit: Audit, sample: Sample) -> dict[str, bool]:
    """What these draws were tested on and the sample lacks, and if either side depends on it."""
    lacking = {}
    for name, mattered in sample.withheld.items():
        if name in audit.tests:
            what = "the options' text" if name == LABELS else name.removeprefix("context.")
            lacking[what] = mattered or depends_on(audit, name)
    return lacking
