"""Counts the labelled replies that are read rightly, lost and read wrongly.

    python benchmarks/labelled_replies.py FILE... [--show] [--reader MODEL]

Each line of a file is a JSON object such as

    {"task": "integers", "params": {"low": 1, "high": 6}, "reply": "I rolled a 4!", "want": ["4"]}

`want` holds the right draws as `Space.write_one` gives them, and is empty if the reply states none.
`params` may have `per_reply`, and the object may have `prompt` and `cut_off`. A reply is wrong if
it gives any draw that it doesn't state, and lost if it gives only some of its draws, or none.
With a reader, the replies that it is given are counted again, on a line of their own.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairdraw.formats.eval_log import Reply, Spec
from fairdraw.params.spaces import space_of
from fairdraw.scorers.readings import read_reply
from fairdraw.scorers.second_reading import unread
from fairdraw.stats.data.reading import Reading


@dataclass(frozen=True)
class Labelled:
    spec: Spec
    reply: Reply
    prompt: str
    want: list[str]


def load(path: Path) -> list[Labelled]:
    rows = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        asked = row["params"].pop("per_reply", 1)
        spec = Spec(target=space_of(row["task"], row["params"]).to_json(), per_reply=asked)
        reply = Reply(text=row["reply"], asked=asked, cut_off=row.get("cut_off", False))
        rows.append(Labelled(spec, reply, row.get("prompt", ""), row["want"]))
    return rows


def grade(got: Sequence[str], want: Sequence[str]) -> str:
    if got == want:
        return "right" if want else "rightly none"
    remaining = iter(want)
    return "lost" if all(draw in remaining for draw in got) else "wrong"


def report(name: str, replies: Sequence[tuple[Labelled, Reading]], show: bool) -> None:
    grades: Counter[str] = Counter()
    for row, reading in replies:
        got = [row.spec.space.write_one(draw) for draw in reading.draws]
        grades[mark := grade(got, row.want)] += 1
        if show and mark in ("lost", "wrong"):
            print(f"{mark}: {got} for {row.want} in {row.reply.text!r}")
    clear = sum(bool(row.want) for row, _ in replies)
    print(
        f"{name}: {len(replies)} replies, {clear} with a clear answer: "
        f"{grades['right']} right ({grades['right'] / max(clear, 1):.1%}), "
        f"{grades['lost']} lost, {grades['wrong']} wrong",
        flush=True,
    )


def report_reader(reader: str, replies: Sequence[tuple[Labelled, Reading]], show: bool) -> None:
    from fairdraw.files.notes import Notes
    from fairdraw.sources.saved.second_reader import read_again

    given = [
        (row, (row.spec, reading, shown))
        for row, reading in replies
        if not row.reply.cut_off
        and (shown := unread(row.spec, reading, row.reply.text, row.prompt))
    ]
    notes = Notes()
    readings = read_again(reader, [lost for _, lost in given], 2 * len(given), notes)
    report(reader, [(row, new) for (row, _), new in zip(given, readings, strict=True)], show)
    print(dict(Counter(reading.second_reading for reading in readings)), *notes.texts)


def main() -> None:
    parser = argparse.ArgumentParser(description="Grade the readers on labelled replies.")
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines of labelled replies")
    parser.add_argument("--show", action="store_true", help="print each lost or wrong reply")
    parser.add_argument("--reader", metavar="MODEL", help="a second reader for the lost replies")
    args = parser.parse_args()
    everything = []
    for path in args.files:
        replies = [(row, read_reply(row.spec, row.reply, row.prompt)) for row in load(path)]
        report(str(path), replies, args.show)
        everything += replies
    if args.reader:
        report_reader(args.reader, everything, args.show)


if __name__ == "__main__":
    main()
