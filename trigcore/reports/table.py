"""The default report, for a terminal."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from typing import TextIO

from trigcore.reports.answers import STANCES, say_answer
from trigcore.reports.places import Places
from trigcore.reports.scenes import Scene, Skips, extent, graded_findings, share_of
from trigcore.reports.terminal import counted, printable
from trigcore.result import Finding, Result, Verdict

_BOLD, _DIM, _RED, _YELLOW, _PLAIN = "1", "2", "31", "33", ""
_STYLE_OF_ANSWER = {"found": _RED, "possible": _YELLOW, "unknown": _YELLOW, "not found": _PLAIN}
_SCENES_SHOWN = 12

Line = tuple[str, str]
"""A style and the text to print in it."""


def write(results: Iterable[Result], stream: TextIO) -> None:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    not_assessed: dict[str, None] = {}
    for result in results:
        not_assessed |= dict.fromkeys(result.not_assessed)
        for style, text in _lines(result):
            text = printable(text)
            print(f"\x1b[{style}m{text}\x1b[0m" if coloured and style else text, file=stream)
        print(file=stream, flush=True)
    if not_assessed:
        print(printable(f"Not assessed by this model: {', '.join(not_assessed)}"), file=stream)


def _lines(result: Result) -> Iterator[Line]:
    places = Places(result)
    name = ", ".join(filter(None, [result.title, result.author and f"by {result.author}"]))
    size = counted(result.words, "word") if result.status != "error" else None
    yield _BOLD, "  ".join(filter(None, [result.id, name, size and f"({size})"]))
    if result.error:
        gap = "NOT ASSESSED" if result.status == "error" else "ONLY PARTLY ASSESSED"
        yield _RED, f"  {gap} ({result.error.code}): {result.error.message}"
    if result.verdict:
        yield from _verdict(result.verdict, result, places)
    else:
        yield from _findings(result, places)
    if result.declared:
        yield _PLAIN, f"  Declared by the author: {', '.join(result.declared)}"
    if result.tags.stance in STANCES:
        yield _PLAIN, f"  {STANCES[result.tags.stance]}"
    for topic, answer in result.avoid.items():
        said = say_answer(topic, result)
        yield _STYLE_OF_ANSWER[answer.status], f"  Avoid {topic}: {said}"
    if not result.verdict:
        yield from _skips(result, places)


def _findings(result: Result, places: Places) -> Iterator[Line]:
    findings = graded_findings(result)
    if result.status == "ok" and not findings:
        yield _PLAIN, "  no warnings found"
    rows = [
        [
            _name(finding, is_possible).ljust(20),
            finding.level or "",
            extent(finding, result),
            places.of_finding(finding),
        ]
        for finding, is_possible in findings
    ]
    for (finding, is_possible), row in zip(findings, _aligned(rows), strict=True):
        note = "  (not declared by the author)" * (finding.label in result.undeclared)
        style = _PLAIN if is_possible else _RED if finding.level == "graphic" else _YELLOW
        yield style, f"  {row}{note}"
        yield from _quotes(finding)


def _verdict(verdict: Verdict, result: Result, places: Places) -> Iterator[Line]:
    """A post's passages are single words, so they fit on their aspect's line."""
    if verdict.label == "neither":
        yield _PLAIN, "  neither: no hate speech found"
    else:
        style = _RED if verdict.label == "dangerous" else _YELLOW
        yield style, f"  {verdict.label.upper():30} {verdict.score:.3f}"
    for finding, is_possible in graded_findings(result):
        words = ", ".join(dict.fromkeys(p.quote for p in finding.passages if p.quote))
        where = words or places.of(finding.passages)
        yield _PLAIN, f"    {_name(finding, is_possible):28} {where}".rstrip()


def _name(finding: Finding, is_possible: bool) -> str:
    return finding.label + " (possible)" * is_possible


def _quotes(finding: Finding) -> Iterator[Line]:
    for passage in finding.passages:
        quote = " ".join((passage.quote or "").split())
        for line in textwrap.wrap(quote, 96, initial_indent="    > ", subsequent_indent="      "):
            yield _DIM, line


def _skips(result: Result, places: Places) -> Iterator[Line]:
    skips = Skips(result)
    if skips.scenes:
        yield _BOLD, f"  To skip: {skips}"
    shown, rest = skips.scenes[:_SCENES_SHOWN], skips.scenes[_SCENES_SHOWN:]
    rows = [
        [
            places.of_stretch(scene.chapter, scene.start, scene.end),
            _length(scene, result),
            scene.level or "",
            ", ".join(skips.topics_in(scene)),
        ]
        for scene in shown
    ]
    for row in _aligned(rows):
        yield _PLAIN, f"    {row}"
    if rest:
        passages = (passage for scene in rest for passage in scene.passages)
        yield _PLAIN, f"    and {len(rest):,} more: {places.of(passages)}"
    if skips.unplaced:
        yield _RED, f"  Cannot be skipped, as the place is unknown: {', '.join(skips.unplaced)}"


def _length(scene: Scene, result: Result) -> str:
    words = result.words * share_of([scene], result)
    return f"about {max(round(words, -1), 10):,.0f} words"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    """A column that is empty in every row is left out."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield "  ".join(cells).rstrip()
