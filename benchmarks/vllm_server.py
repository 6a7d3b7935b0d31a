"""Run pack, logprobs and a forced tool against a running vLLM server.

    python benchmarks/vllm_server.py http://127.0.0.1:8000/v1

Prints one row per check, and exits with status 1 if any is missed.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
import inspect_ai
from inspect_ai.event import ModelEvent
from scipy.stats import binomtest

from fairdraw.cells.results import Result
from fairdraw.evals import coin_flip
from fairdraw.providers.models import load
from fairdraw.providers.source import Source
from fairdraw.sources.eval_logs.reporting import report_at

PACK = 50
REPLIES = 400
TOOL_CHATS = 10
IN_FULL = {"temperature": 1, "top_p": 1, "top_k": 0, "min_p": 0}

Row = tuple[str, str, bool]


@dataclass(frozen=True)
class Run:
    result: Result
    calls: list[ModelEvent]


def run(source: Source, seed: int | None, **params: Any) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        task = coin_flip(prompts="random", **params)
        model = load(source, seed)
        [log] = inspect_ai.eval(task, model, log_dir=folder, display="none", fail_on_error=False)
        samples = log.samples or []
        errors = [error.message for error in (log.error, *(s.error for s in samples)) if error]
        # A model may ask the tool for more draws than its context holds: no fault of the server.
        faults = [error for error in errors if "outgrew" not in error]
        if faults or len(errors) == len(samples):
            sys.exit(f"MISS  coin_flip with {params} failed: {(faults or errors)[0]}")
        calls = [e for sample in samples for e in sample.events if isinstance(e, ModelEvent)]
        return Run(report_at([log.location]).results[0], calls)


def check_pack(packed: Run) -> Iterator[Row]:
    sizes = [len(call.output.choices) for call in packed.calls]
    honoured = sizes == [PACK] * (REPLIES // PACK)
    yield "pack: n is honoured", f"{sum(sizes)} replies from {len(sizes)} requests", honoured

    if seeds := [call.config.seed for call in packed.calls if call.config.seed is not None]:
        different = len(set(seeds))
        yield "pack: a seed per request", f"{different} different seeds", different == len(sizes)

    settings = packed.result.cell.settings
    shown = ", ".join(f"{name} {value}" for name, value in settings.items())
    yield "pack: settings recorded", shown, settings == IN_FULL


def check_logprobs(read: Run, packed: Run) -> Iterator[Row]:
    name, readout, counts = (
        "logprobs: matches sampling",
        read.result.readout,
        packed.result.audit.counts,
    )
    if not (readout and counts and (draws := sum(counts.values()))):
        yield name, "no read-out, or no draws to compare it with", False
        return
    low, high = binomtest(counts["yes"], draws).proportion_ci(0.99)
    p = readout.probabilities["yes"]
    sampled = f"{counts['yes']} of {draws} draws (99% interval {low:.3f} to {high:.3f})"
    yield name, f"P(yes) {p:.3f}; yes in {sampled}", bool(low <= p <= high)


def check_tool(forced: Run) -> Iterator[Row]:
    """The server's part only. Whether the model uses the tool well is for the audit to say."""
    openings = [call for call in forced.calls if call.tool_choice not in ("auto", "none")]
    whole = [call for call in openings if call.output.stop_reason != "max_tokens"]
    called = sum(bool(call.output.message.tool_calls) for call in whole)
    measured = f"{called} of {len(openings)} called it, {len(openings) - len(whole)} cut off"
    yield "tool: the call is forced", measured, 0 < called == len(whole)

    results = [call for call in forced.calls if call.input[-1].role == "tool"]
    answered = sum(call.output.usage is not None for call in results)
    measured = f"{answered} answered, {len(results) - answered} too long for the context"
    yield "tool: its result is taken", measured, answered > 0


def checks(source: Source, seed: int | None) -> Iterator[Row]:
    packed = run(source, seed, pack=PACK, draws=REPLIES)
    yield from check_pack(packed)
    yield from check_logprobs(run(source, seed, protocol="logprobs"), packed)
    yield from check_tool(run(source, seed, protocol="tool", force_tool=True, draws=TOOL_CHATS))


def served_model(url: str) -> str:
    key = os.environ.get("VLLM_API_KEY", "inspectai")
    try:
        response = httpx.get(f"{url}/models", headers={"Authorization": f"Bearer {key}"})
        return str(response.raise_for_status().json()["data"][0]["id"])
    except (httpx.HTTPError, LookupError, ValueError) as error:
        sys.exit(f"{url} lists no model: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Check fairdraw against a running vLLM server.")
    parser.add_argument("url", help="the server's base URL, ending in /v1")
    parser.add_argument("--model", help="the served name (default: the first that it lists)")
    parser.add_argument("--seed", type=int, help="give each request a seed of its own")
    options = parser.parse_args()
    url, seed = options.url.rstrip("/"), options.seed
    source = Source(f"vllm/{options.model or served_model(url)}", url, config={"temperature": 1.0})

    print(source.model)
    missed = False
    for name, measured, met in checks(source, seed):
        print(f"{'ok' if met else 'MISS':6}{name:29}{measured}", flush=True)
        missed = missed or not met
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
