"""The default report. It gives chapter numbers and never their titles, which can spoil."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from typing import TextIO

from trigcore.reports.chapters import chapter_numbers, in_chapters
from trigcore.reports.terminal import counted, printable
from trigcore.result import Finding, Result, Verdict

_BOLD, _DIM, _RED, _YELLOW, _PLAIN = "1", "2", "31", "33", ""
_STANCES = {
    "no-warnings-apply": "The author says that no archive warnings apply.",
    "chose-not-to-warn": "The author chose not to warn.",
}
_PLACES_SHOWN = 6

Line = tuple[str, str]
"""A style and the text to print in it."""


def write(results: Iterable[Result], stream: TextIO) -> None:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    not_assessed: tuple[str, ...] = ()
    for result in results:
        not_assessed = result.not_assessed or not_assessed
        for style, text in _lines(result):
            text = printable(text)
            print(f"\x1b[{style}m{text}\x1b[0m" if coloured and style else text, file=stream)
        print(file=stream, flush=True)
    if not_assessed:
        print(printable(f"Not assessed by this model: {', '.join(not_assessed)}"), file=stream)


def _lines(result: Result) -> Iterator[Line]:
    size = counted(result.words, "word") if result.status != "error" else None
    yield _BOLD, "  ".join(filter(None, [result.id, result.title, size and f"({size})"]))
    if result.error:
        extent = "NOT ASSESSED" if result.status == "error" else "ONLY PARTLY ASSESSED"
        yield _RED, f"  {extent} ({result.error.code}): {result.error.message}"
    if result.verdict:
        yield from _verdict(result.verdict, result)
        yield from _answers(result)
        return
    for finding in result.warnings:
        note = "  (not declared by the author)" if finding.label in result.undeclared else ""
        yield _YELLOW, f"  {finding.label:21} {finding.score:.2f}  {_where(finding, result)}{note}"
        yield from _quotes(finding)
    if result.status == "ok" and not result.warnings:
        yield _PLAIN, "  no warnings found"
    if result.declared:
        yield _PLAIN, f"  Declared by the author: {', '.join(result.declared)}"
    if result.tags.stance in _STANCES:
        yield _PLAIN, f"  {_STANCES[result.tags.stance]}"
    yield from _answers(result)


def _verdict(verdict: Verdict, result: Result) -> Iterator[Line]:
    """A post's passages are single words, so they fit on their aspect's line."""
    if verdict.label == "neither":
        yield _PLAIN, "  neither: no hate speech found"
    else:
        style = _RED if verdict.label == "dangerous" else _YELLOW
        yield style, f"  {verdict.label.upper():30} {verdict.score:.3f}"
    for finding in result.warnings:
        words = ", ".join(dict.fromkeys(p.quote for p in finding.passages if p.quote))
        where = words or _where(finding, result)
        yield _PLAIN, f"    {finding.label:28} {finding.score:.2f}  {where}"


def _where(finding: Finding, result: Result) -> str:
    if not finding.passages:
        return ""
    if result.chapters > 1:
        return in_chapters(finding.chapters, result)
    starts = sorted({100 * passage.start // result.characters for passage in finding.passages})
    more = f" and {len(starts) - _PLACES_SHOWN} more" if len(starts) > _PLACES_SHOWN else ""
    return "at " + ", ".join(f"{start}%" for start in starts[:_PLACES_SHOWN]) + more


def _quotes(finding: Finding) -> Iterator[Line]:
    for passage in finding.passages:
        quote = " ".join((passage.quote or "").split())
        for line in textwrap.wrap(quote, 96, initial_indent="    > ", subsequent_indent="      "):
            yield _DIM, line


def _answers(result: Result) -> Iterator[Line]:
    for topic, answer in result.avoid.items():
        only_declared = answer.status == "found" and not answer.chapters
        note = " (declared by the author; place unknown)" if only_declared else ""
        yield (
            _PLAIN if answer.status == "not found" else _RED,
            f"  Avoid {topic}: {answer.status}{note}",
        )
    if result.skip_chapters and result.chapters > 1:
        yield _RED, f"  Chapters to skip: {chapter_numbers(result.skip_chapters, result)}"
