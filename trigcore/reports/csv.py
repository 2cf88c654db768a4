"""One row for each input, for a spreadsheet. No cell is ever a formula."""

import csv
import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import TextIO

from trigcore.reports.places import Places
from trigcore.reports.scenes import Skips, extent, graded_findings, worst_level
from trigcore.reports.terminal import printable
from trigcore.result import Finding, Result

COLUMNS = (
    *("id", "title", "status", "warnings", "where", "declared", "undeclared", "author_stance"),
    *("skip_chapters", "not_assessed", "verdict", "verdict_score", "error_code", "error_message"),
    *("words", "chapters", "model", "quotes", "author", "possible", "level", "skip_scenes"),
    *("skip_share", "quick_reading", "post"),
)
# Without it, Excel reads UTF-8 in the system's legacy encoding.
_BYTE_ORDER_MARK = "\ufeff"
# Where a comma marks decimals, a spreadsheet starts a new cell at each semicolon.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@－＝＋＠])")
# Excel holds 32,767 UTF-16 units in a cell, and a character may take two.
LONGEST_CELL = 16_000


def write(results: Iterable[Result], stream: TextIO) -> None:
    results = iter(results)
    first = list(islice(results, 1))
    topics = [f"avoid_{topic}" for result in first for topic in result.avoid]
    columns = [*COLUMNS, *topics]
    rows = csv.writer(stream)
    stream.write(_BYTE_ORDER_MARK)
    rows.writerow(map(_inert, columns))
    for result in chain(first, results):
        cells = _cells(result)
        rows.writerow(_inert(str(cells.get(column, ""))) for column in columns)
        stream.flush()


def _cells(result: Result) -> dict[str, object]:
    places, skips, findings = Places(result), Skips(result), graded_findings(result)
    cells: dict[str, object] = {
        "id": result.id,
        "title": result.title or "",
        "author": result.author or "",
        "status": result.status,
        "warnings": _warnings(result),
        "possible": ", ".join(finding.label for finding in result.possible),
        "level": worst_level(finding.level for finding in result.warnings) or "",
        "where": " | ".join(_where(*each, result, places) for each in findings),
        "declared": ", ".join(result.declared),
        "undeclared": ", ".join(result.undeclared),
        "author_stance": result.tags.stance,
        "skip_chapters": places.of(skips.passages),
        "not_assessed": ", ".join(result.not_assessed),
        "quotes": " | ".join(filter(None, (_best_quote(finding) for finding, _ in findings))),
        "post": " ".join((result.post or "").split()),
        "quick_reading": ", ".join(topic for topic, answer in result.avoid.items() if answer.quick),
    }
    cells |= {f"avoid_{topic}": answer.status for topic, answer in result.avoid.items()}
    if skips.scenes:
        cells |= {"skip_scenes": len(skips.scenes), "skip_share": f"{skips.share:.2%}"}
    if result.status != "error":
        cells |= {"words": result.words, "chapters": result.chapters, "model": result.model}
    if result.error:
        cells |= {"error_code": result.error.code, "error_message": result.error.message}
    if result.verdict:
        cells |= {"verdict": result.verdict.label, "verdict_score": result.verdict.score}
    return cells


def _warnings(result: Result) -> str:
    """Empty only for a clean result, because this is the column that people filter on."""
    gap = {"ok": [], "partial": ["ONLY PARTLY ASSESSED"], "error": ["NOT ASSESSED"]}
    labels = [finding.label for finding in result.warnings]
    return ", ".join(gap[result.status] + (labels or ["ONLY POSSIBLE"] * bool(result.possible)))


def _where(finding: Finding, is_possible: bool, result: Result, places: Places) -> str:
    size = "" if result.verdict else extent(finding, result)  # a post has words, not scenes
    notes = ", ".join(filter(None, ["possible" * is_possible, finding.level, size]))
    parts = [finding.label, notes and f"({notes})", places.of_finding(finding)]
    return " ".join(filter(None, parts))


def _best_quote(finding: Finding) -> str | None:
    quote = finding.passages[0].quote if finding.passages else None
    return quote and f"{finding.label}: {' '.join(quote.split())}"


def _inert(text: str) -> str:
    cell = _FORMULA_START.sub(r"\1'", printable(text))
    return cell if len(cell) <= LONGEST_CELL else cell[: LONGEST_CELL - 1] + "…"
