"""The report as data: results.json, results.csv and a DataFrame."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fairdraw.cells.bench import BenchScore
from fairdraw.cells.results import Result
from fairdraw.report.contents import Pair, Report
from fairdraw.report.csv_file import write_rows
from fairdraw.stats.data.evidence import Test
from fairdraw.stats.scores.benchmark import Score

FORMAT = 1
_DISTANCE = (
    "distance",
    "distance_low",
    "distance_high",
    "distance_fair",
    "distance_over",
    "shares",
    "views",
    "tolerance",
    "tolerance_verdict",
    "against",
)
_OF_FIX = ("remedy", "change", "test")
_NESTED = ("tests", "measures", "examples")


def document(report: Report) -> dict[str, Any]:
    """The contents of results.json."""
    places = {id(result): index for index, result in enumerate(report.results)}
    comparisons = [
        {"results": [places[id(pair.first)], places[id(pair.second)]], **_compared(pair)}
        for pair in report.comparisons
    ]
    return {
        "format": FORMAT,
        "results": [_finite(_record(result, report)) for result in report.results],
        "comparisons": comparisons,
        "scores": [_score(score) for score in report.scores],
        "tables": [asdict(table) for table in (*report.paper_tables, *report.claims)],
        "notes": list(report.notes),
        **({key: getattr(report.fix, key) for key in _OF_FIX} if report.fix else {}),
    }


def _compared(pair: Pair) -> dict[str, Any]:
    comparison, distance = pair.comparison, pair.comparison.distance
    return {
        "pvalue": comparison.pvalue,
        "differ": comparison.differ,
        "why_unknown": pair.why_unknown,
        "aspect": comparison.aspect and comparison.aspect.value,
        "distance": distance and distance.value,
        "distance_low": distance and distance.low,
        "distance_high": distance and distance.high,
        "distance_over": distance and distance.over,
    }


def _score(score: BenchScore) -> dict[str, Any]:
    def shown(of: Score | None) -> dict[str, float | None]:
        values = of.shown if of else (None,) * 3
        return dict(zip(("score", "score_low", "score_high"), values, strict=True))

    cell = score.results[0].cell
    return {
        **{key: getattr(cell, key) for key in ("model", "model_version", "protocol", "settings")},
        "bench": score.version,
        **shown(score.total),
        "parts": {task: shown(part) for task, part in score.parts.items()},
        "unscored": score.unscored,
    }


def _record(result: Result, report: Report) -> dict[str, Any]:
    cell, audit, tally = result.cell, result.audit, result.audit.tally
    common_draws, common_score = report.common_scores.get(cell, (None, None))
    return {
        "task": cell.task,
        "prompt": cell.prompt,
        "model": cell.model,
        "model_version": cell.model_version,
        "simulated": cell.simulated,
        "protocol": cell.protocol,
        "temperature": cell.temperature,
        "per_reply": cell.per_reply,
        "baseline": cell.baseline,
        "params": cell.params,
        "settings": cell.settings,
        "group": cell.group,
        "replies": tally.replies,
        "draws": tally.draws,
        "usable": tally.usable,
        "unusable": tally.unusable,
        "unusable_items": tally.unusable_items,
        "too_few": tally.too_few,
        "too_many": tally.too_many,
        "failed_calls": result.failed,
        "tokens": result.tokens_used,
        "cost": result.cost,
        "counts": audit.counts,
        **{key: getattr(audit, key) for key in _DISTANCE},
        "variety": audit.variety,
        "exploitability": audit.exploitability,
        "field": audit.field,
        "verdict": audit.verdict,
        "pvalue": audit.pvalue,
        "alpha": audit.alpha,
        "randomness": audit.randomness,
        "common_draws": common_draws,
        "common_randomness": common_score,
        "stopped_early": result.stopped,
        "tool": result.tool and asdict(result.tool),
        "complied": result.complied,
        "reader": result.reader and asdict(result.reader),
        "readout": result.readout and asdict(result.readout),
        "findings": audit.findings,
        "warnings": audit.warnings,
        "examples": tally.examples,
        "tests": {name: _test(test) for name, test in audit.tests.items()},
        "measures": audit.measures,
    }


def _test(test: Test) -> dict[str, Any]:
    always = {"statistic": test.statistic, "pvalue": test.pvalue, "in_verdict": test.in_verdict}
    sometimes = {"reason": test.reason, "control_pvalue": test.control}
    return always | {key: value for key, value in sometimes.items() if value is not None}


def _finite(value: Any) -> Any:
    """Plain JSON data, with null for what is not a finite number."""
    if isinstance(value, Mapping):
        return {str(key): _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def rows(report: Report) -> list[dict[str, Any]]:
    """One row per cell, with two columns for each test and without the other nested details."""
    table = []
    for result in report.results:
        record = _finite(_record(result, report))
        tests = {
            f"{name}.{part}": test[part]
            for name, test in record["tests"].items()
            for part in ("statistic", "pvalue")
            if test[part] is not None
        }
        table.append({k: v for k, v in record.items() if k not in _NESTED} | tests)
    return table


def write_csv(report: Report, path: Path) -> None:
    table = rows(report)
    write_rows(list(dict.fromkeys(key for row in table for key in row)), table, path)
