"""Put the page together."""

import base64
import hashlib
from pathlib import Path

from markupsafe import Markup

from fairdraw.report import wording
from fairdraw.report.answers.changes import side_by_side
from fairdraw.report.answers.entries import entries_of
from fairdraw.report.answers.provenance import provenance
from fairdraw.report.answers.ranking_tables import FAIR_SOURCE
from fairdraw.report.answers.summary import opening_tables, summary
from fairdraw.report.contents import Report
from fairdraw.report.figures.chart import CONFIG, INK, RULE, SOFT
from fairdraw.report.figures.main import paper_charts, ranking_charts, sweep_charts
from fairdraw.report.figures.ranking import ranking_chart
from fairdraw.report.html.details import details
from fairdraw.report.html.overview import overview, sources_by_warning, standing_warnings
from fairdraw.report.html.templating import render
from fairdraw.report.papers import CONTROL, FAIR, PUBLISHED


def write_html(report: Report, path: Path, vega: str | None) -> None:
    """Write the report as one page that loads nothing else. `vega` is the script for figures."""
    entries = entries_of(report.results)
    scripts = [Markup(vega), render("page.js", config=CONFIG)] if vega else []
    standing = standing_warnings(entries)
    answers = summary(report, entries)
    used = dict.fromkeys(entry.cell.protocol for entry in entries if entry.cell.protocol)
    page = render(
        "page.html",
        report=report,
        entries=entries,
        entry_of={entry.cell: entry for entry in entries},
        summary=answers,
        rankings=ranking_charts(answers),
        tables=overview(entries),
        standing=standing,
        warned=sources_by_warning(standing),
        FAIR_ROWS=(CONTROL, FAIR),
        opening=opening_tables(report, answers),
        FAIR_SOURCE=FAIR_SOURCE,
        score_chart=ranking_chart,
        PUBLISHED=PUBLISHED,
        published=any(row[0].startswith(PUBLISHED) for t in report.paper_tables for row in t.rows),
        beside=side_by_side(entries, all_of_them=True),
        paper_tables=report.paper_tables,
        paper_figures=paper_charts(report),
        sweeps=sweep_charts(entries),
        details=details,
        provenance=provenance(report),
        protocols={name: _summary_of(name) for name in used},
        distance=wording.share,
        span=wording.span,
        colours={"INK": INK, "SOFT": SOFT, "RULE": RULE},
        scripts=scripts,
        hashes=[_hash(script) for script in scripts],
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _summary_of(protocol: str) -> str:
    from fairdraw.solvers.chatting.protocol import PROTOCOLS, Protocol  # this loads Inspect

    return PROTOCOLS.get(protocol, Protocol).summary


def _hash(script: str) -> Markup:
    """A script's name in the page's security policy, which lets no other script run."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'")
