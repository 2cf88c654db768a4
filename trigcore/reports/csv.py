"""One row for each input, for a spreadsheet. No cell is ever a formula."""

import csv
import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import TextIO

from trigcore.reports.chapters import in_chapters
from trigcore.reports.terminal import printable
from trigcore.result import Finding, Result

COLUMNS = (
    *("id", "title", "status", "warnings", "where", "declared", "undeclared", "author_stance"),
    *("skip_chapters", "not_assessed", "verdict", "verdict_score", "error_code", "error_message"),
    *("words", "chapters", "model", "quotes"),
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
    cells: dict[str, object] = {
        "id": result.id,
        "title": result.title or "",
        "status": result.status,
        "warnings": _warnings(result),
        "where": " | ".join(_where(finding, result) for finding in result.warnings),
        "declared": ", ".join(result.declared),
        "undeclared": ", ".join(result.undeclared),
        "author_stance": result.tags.stance,
        # A spreadsheet would take a bare "1-3" for a date.
        "skip_chapters": in_chapters(result.skip_chapters, result),
        "not_assessed": ", ".join(result.not_assessed),
        "quotes": " | ".join(filter(None, map(_best_quote, result.warnings))),
    }
    cells |= {f"avoid_{topic}": answer.status for topic, answer in result.avoid.items()}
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
    return ", ".join(gap[result.status] + [finding.label for finding in result.warnings])


def _where(finding: Finding, result: Result) -> str:
    return f"{finding.label} ({finding.score:.2f}) {in_chapters(finding.chapters, result)}".rstrip()


def _best_quote(finding: Finding) -> str | None:
    quote = finding.passages[0].quote if finding.passages else None
    return quote and f"{finding.label}: {' '.join(quote.split())}"


def _inert(text: str) -> str:
    cell = _FORMULA_START.sub(r"\1'", printable(text))
    return cell if len(cell) <= LONGEST_CELL else cell[: LONGEST_CELL - 1] + "…"
