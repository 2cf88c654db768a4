"""Adds to passages what only the document knows."""

from collections.abc import Sequence
from dataclasses import replace

from trigcore.document import Document
from trigcore.result import Finding, Passage


def place_findings(
    findings: tuple[Finding, ...], document: Document, quotes: bool
) -> tuple[Finding, ...]:
    """Give all of a document's findings at once: each call reads their pages again."""
    if not findings or not (quotes or document.source or any(c.name for c in document.chapters)):
        return findings
    placed = iter(_placed([p for finding in findings for p in finding.passages], document, quotes))
    return tuple(
        replace(each, passages=tuple(next(placed) for _ in each.passages)) for each in findings
    )


def place_added(passage: Passage, document: Document, quotes: bool) -> Passage:
    """For a scene that the reader added, of which only the offsets are sure."""
    started = (each for each in document.located_chapters() if each[1] <= passage.start)
    *_, (number, _, chapter) = started
    passage = replace(passage, chapter=number, chapter_title=chapter.title, file=chapter.file)
    return _placed([passage], document, quotes)[0]


def _placed(passages: Sequence[Passage], document: Document, quotes: bool) -> list[Passage]:
    """With its chapter's name, its locator and, if asked for, its text."""
    spans = [(passage.start, passage.end) for passage in passages]
    locators = iter(document.source.locate(spans) if document.source else ())
    text = document.text if quotes else ""
    return [
        replace(
            passage,
            chapter_name=document.chapters[passage.chapter - 1].name,
            locator=next(locators, None),
            quote=text[passage.start : passage.end] if quotes else None,
        )
        for passage in passages
    ]
