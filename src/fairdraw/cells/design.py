"""A prompt's question as sizing sees it."""

from fairdraw.cells.targets import contexts_for, example_targets
from fairdraw.formats.eval_log import Spec
from fairdraw.stats.power import Design


def design_of(spec: Spec) -> Design:
    """What the prompt asks for and how, for `size_run`."""
    contexts = contexts_for(spec)
    if contexts is None:
        return Design(spec.space, spec.per_reply, spec.pack)
    targets = example_targets(spec)  # first, since this shows which variables a function uses
    return Design(spec.space, spec.per_reply, spec.pack, contexts.groups(spec.space), targets)
