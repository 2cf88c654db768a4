"""From the way a reader names a book and a place in it to a correction."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.profile import FINGERPRINT, Correction, Profile
from trigcore.readers import read_paths
from trigcore.result import Level, fingerprint_of

Span = tuple[int, int]


class Book:
    """`name` is a file, or a fingerprint."""

    def __init__(self, name: str) -> None:
        is_fingerprint = re.fullmatch(FINGERPRINT, name) and not Path(name).exists()
        self._document = None if is_fingerprint else _read(name)
        self.fingerprint = fingerprint_of(self._document) if self._document else name

    def find(
        self, chapter: int | None, quote: str | None, until: str | None, span: str | None
    ) -> Span | None:
        """None if no place is named. A quote gives whole paragraphs, in `chapter` if given."""
        if (span is not None and (chapter or quote)) or (until is not None and not quote):
            raise SetupError("Give --span alone, and --until only with --quote.")
        if span is not None:
            return self._parse_span(span)
        if chapter is None and quote is None:
            return None
        start, end = self._chapter_span(chapter) if chapter else (0, self._text_source().characters)
        if quote is None:
            return start, end
        text = self._text_source().text
        first, *others = _matches(quote, text, start, end)
        if others:
            raise SetupError("Those words occur more than once. Quote more, or add --chapter.")
        last = first if until is None else _matches(until, text, first[0], len(text))[0]
        return _paragraphs(text, first[0], max(first[1], last[1]))

    def scenes_touching(
        self, place: Span, label: str, profile: Profile, models: Sequence[str]
    ) -> list[Span]:
        """Where the model finds the label, and where the reader has added it."""
        from trigcore.tagger import Tagger

        own = [topic for topic in profile.own_topics() if topic.name == label]
        additions = Profile(corrections=tuple(c for c in profile.corrections if c.action == "add"))
        tagger = Tagger(models, avoid=() if own else [label], topics=own, profile=additions)
        findings = tagger.tag_document(self._text_source()).findings
        spans = [
            (p.start, p.end) for each in findings if each.label == label for p in each.passages
        ]
        if not (touching := [s for s in spans if s[0] < place[1] and place[0] < s[1]]):
            raise SetupError(f"No scene of {label} is found there, so none was dismissed.")
        return touching

    def correction(
        self,
        action: Literal["dismiss", "add"],
        label: str,
        span: Span | None,
        level: Level | None = None,
    ) -> Correction:
        (start, end), title, chapter = span or (None, None), None, None
        if self._document:
            title = self._document.title
            if start is not None:
                chapter = sum(at <= start for _, at, _ in self._document.located_chapters())
        return Correction(action, self.fingerprint, label, title, start, end, chapter, level)

    def _text_source(self) -> Document:
        if self._document is None:
            raise SetupError("--chapter and --quote need the book's file, not its fingerprint.")
        return self._document

    def _parse_span(self, span: str) -> Span:
        if not (numbers := re.fullmatch(r"([0-9]{1,10})-([0-9]{1,10})", span)):
            raise SetupError("--span takes a passage's start and end, such as 18210-18644.")
        if self._document and int(numbers[2]) > self._document.characters:
            raise SetupError(f"The book has only {self._document.characters} characters.")
        return int(numbers[1]), int(numbers[2])

    def _chapter_span(self, wanted: int) -> Span:
        for number, offset, chapter in self._text_source().located_chapters():
            if number == wanted:
                return offset, offset + len(chapter.text)
        raise SetupError(f"The book has no chapter {wanted}.")


def _read(name: str) -> Document:
    documents = read_paths([name])
    document = next(documents)
    if isinstance(document, Unreadable):
        raise SetupError(f"{name}: {document.error.message}")
    if next(documents, None) is not None:
        raise SetupError(f"{name} holds several works. Give one, or its result's fingerprint.")
    return document


def _matches(quote: str, text: str, start: int, end: int) -> list[Span]:
    """Case, punctuation and line breaks need not match."""
    words = re.findall(r"\w+", quote)
    pattern = re.compile(r"\W+".join(words), re.IGNORECASE)
    if not words or not (found := [each.span() for each in pattern.finditer(text, start, end)]):
        raise SetupError(f"The words {quote!r} were not found there.")
    return found


def _paragraphs(text: str, start: int, end: int) -> Span:
    """Widens a span to whole paragraphs."""
    gap = "\n\n" if "\n\n" in text.strip() else "\n"
    before, after = text.rfind(gap, 0, start), text.find(gap, end)
    return before + len(gap) if before >= 0 else 0, after if after >= 0 else len(text)
