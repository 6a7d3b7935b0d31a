"""What an eval log holds for us.

- spec.py: what each sample asks for, in its metadata.
- setup.py and replies.py: how it was really asked and what came back, in its store.
- job_record.py: the job that the whole log belongs to, in the log's metadata.

What was read in the replies is in each sample's score, which has a format of its own: ../scores.py.

Values that equal their default are not written, so every default in these files is part of format
1. Changing one would change what old logs mean, and the keys by which their jobs resume. A new
field needs a default that means what a log without it meant.
"""

from fairdraw.formats.eval_log.digests import digest
from fairdraw.formats.eval_log.replies import (
    CAP_REACHED,
    UNANSWERED,
    FunctionCall,
    Reply,
    SecondReading,
    StoredSample,
)
from fairdraw.formats.eval_log.setup import ARGUMENT, EFFORT, EFFORTS, Setup, effort_in
from fairdraw.formats.eval_log.spec import (
    KEY,
    SHORT_PACKS,
    AgentTool,
    OutputSchema,
    Spec,
    asks_for,
    pack_of,
)

__all__ = [
    "ARGUMENT",
    "CAP_REACHED",
    "EFFORT",
    "EFFORTS",
    "KEY",
    "SHORT_PACKS",
    "UNANSWERED",
    "AgentTool",
    "FunctionCall",
    "OutputSchema",
    "Reply",
    "SecondReading",
    "Setup",
    "Spec",
    "StoredSample",
    "asks_for",
    "digest",
    "effort_in",
    "pack_of",
]
