"""Time finding and getting the rows of a file, at two sizes: python benchmarks/files.py"""

import gzip
import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import openpyxl
import pyarrow.parquet

from fairdraw.errors import InputError
from fairdraw.files.notes import Notes
from fairdraw.formats.eval_log import Spec
from fairdraw.sources.saved.numbers import plain_numbers
from fairdraw.sources.saved.query import Query
from fairdraw.sources.saved.table import read_table
from fairdraw.stats.spaces import Distribution

SPEC = Spec(target=Distribution("norm").to_json())
RESPONSE = (
    '{"response": {"choices": [{"message": {"role": "assistant", "content": "%d"}, '
    '"finish_reason": "stop"}]}}\n'
)
Content = str | bytes | list[str]  # a list is a folder's files


def draws(size: int) -> list[int]:
    return random.Random(0).choices(range(100), k=size)


def lines(template: str, header: str = "") -> Callable[[int], str]:
    return lambda size: header + "".join(template % draw for draw in draws(size))


def workbook(size: int) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["model", "reply"])
    for draw in draws(size):
        sheet.append(["a", draw])
    with tempfile.TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        return file.read()


def parquet(size: int) -> bytes:
    buffer = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(
        pyarrow.table({"model": ["a"] * size, "reply": draws(size)}), buffer
    )
    return bytes(buffer.getvalue())


def trace(size: int) -> str:
    """An OpenTelemetry export of about this many bytes, in which one span in three is a call."""

    def span(number: int, draw: int) -> dict[str, object]:
        said = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": draw}]}])
        attributes = {
            "gen_ai.operation.name": "execute_tool" if number % 3 else "chat",
            "gen_ai.input.messages": "Pick a number. " * 40,
            "gen_ai.output.messages": said,
        }
        pairs = [{"key": key, "value": {"stringValue": text}} for key, text in attributes.items()]
        return {"traceId": str(number // 3), "spanId": str(number), "attributes": pairs}

    spans = [span(number, draw) for number, draw in enumerate(draws(size // 950))]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


CASES: list[tuple[str, int, Callable[[int], Content]]] = [
    ("rows.txt", 10**6, lines("%d\n")),
    ("rows.csv", 10**6, lines("a,%d\n", "model,reply\n")),
    ("decimal-commas.csv", 10**6, lines("a;%d,5\n", "model;reply\n")),
    ("rows.jsonl", 10**6, lines('{"model": "a", "reply": %d}\n')),
    ("rows.json", 10**6, lambda n: json.dumps([{"model": "a", "reply": d} for d in draws(n)])),
    ("responses.jsonl", 10**5, lines(RESPONSE)),
    ("responses", 10**4, lambda n: [RESPONSE % draw for draw in draws(n)]),
    ("trace.json", 10**8, trace),
    ("distinct-commas.txt", 10**5, lambda n: "".join(f"{i},5\n" for i in range(n))),
    ("rows.parquet", 10**6, parquet),
    ("rows.xlsx", 10**5, workbook),
    ("one-cell.csv", 10**7, lambda n: 'id,reply\n1,"' + '1,""\n' * (n // 5) + '"\n'),
    ("one-line.txt", 10**7, lambda n: "1," * (n // 2)),
    ("one-line-no-extension", 10**7, lambda n: "1," * (n // 2)),
    ("open-quotes.csv", 10**7, lambda n: ',"""' * (n // 4) + "x"),
    ("nested.json", 10**7, lambda n: "[" * n),
    ("bomb.txt.gz", 10**10, lambda n: gzip.compress(bytes(10**7)) * (n // 10**7)),
]


def measure(path: Path, content: Content) -> str:
    if isinstance(content, list):
        path.mkdir(exist_ok=True)
        for number, text in enumerate(content):
            (path / f"{number}.json").write_text(text)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    start, outcome = time.process_time(), "read"
    try:
        rows = read_table(Query([str(path)]), SPEC, Notes()).rows
        plain_numbers((row.cells[0] for row in rows), [SPEC.space], Notes())
    except InputError:
        outcome = "refused"
    return f"{time.process_time() - start:6.2f} s {outcome:8}"


def main() -> None:
    print(f"{'file':22}{'rows or bytes':>15}  {'CPU, a tenth':17}  CPU, in full")
    with tempfile.TemporaryDirectory() as folder:
        for name, size, make in CASES:
            small, full = (measure(Path(folder, name), make(n)) for n in (size // 10, size))
            print(f"{name:22}{size:15,}  {small}  {full}", flush=True)


if __name__ == "__main__":
    main()
