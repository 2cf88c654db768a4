"""A document cut into segments, and runs of segments turned back into passages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Chapter, Document
from trigcore.result import LEVELS, Level, Passage
from trigcore.text import Windows, Words, clean, unmask, without_denials

LONGEST_PASSAGE = 1500
# A scene grows by up to this many characters to reach the edge of a paragraph.
FARTHEST_EDGE = 1200
_OPENING_MARKS = "\"'“‘(*_"
_CLOSING_MARKS = "\"'”’)*_.,;:!?…"
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[^\S\r\n]*+[\r\n]\s*+")
_LINE_END = re.compile(r"[\r\n]\s*+")


@dataclass(frozen=True)
class CutChapter:
    number: int
    offset: int
    source: Chapter
    words: Words
    windows: Windows
    """Each segment's first word, and one past its last."""


class Layout:
    """A document's segments, numbered from 0. None crosses from one chapter to the next."""

    def __init__(self, document: Document, size: int, overlap: int) -> None:
        self.chapters: list[CutChapter] = []
        for number, offset, chapter in document.located_chapters():
            if words := clean(without_denials(unmask(chapter.text))):
                windows = words.windows(size, overlap)
                self.chapters.append(CutChapter(number, offset, chapter, words, windows))
        counts = [len(chapter.windows) for chapter in self.chapters]
        self._firsts: list[int] = np.cumsum([0, *counts]).tolist()
        self.chapter_of = np.repeat(np.arange(len(counts)), counts)
        """For each segment, its index in `chapters`."""

    def __len__(self) -> int:
        return len(self.chapter_of)

    def in_chapter(self, segment: int) -> range:
        """All the segments of that segment's chapter."""
        index = self.chapter_of[segment]
        return range(self._firsts[index], self._firsts[index + 1])

    def around(self, segment: int, reach: int) -> range:
        """It and `reach` neighbours on each side, shifted where the chapter ends."""
        chapter = self.in_chapter(segment)
        first = max(min(segment - reach, chapter.stop - 2 * reach - 1), chapter.start)
        return range(first, min(first + 2 * reach + 1, chapter.stop))

    def text(self, run: range) -> str:
        """The cleaned words of a run of segments."""
        chapter, words = self._locate(run)
        return chapter.words.text(*words[0])

    def scene(self, run: range, score: float, level: Level | None = None) -> Passage:
        """The run, widened to whole paragraphs."""
        chapter, start, end = self._span(run)
        text = chapter.source.text
        earliest, latest = max(start - FARTHEST_EDGE, 0), end + FARTHEST_EDGE
        # Where there are blank lines, a single line end is only wrapping.
        edge = _BLANK_LINE if _BLANK_LINE.search(text, earliest, latest) else _LINE_END
        before = [found.end() for found in edge.finditer(text, earliest, start)]
        if before or not earliest:
            start = before[-1] if before else 0
        if after := edge.search(text, end, latest):
            end = after.start()
        elif latest >= len(text):
            end = len(text)
        end = start + len(text[start:end].rstrip())
        return _passage(chapter, start, end, score, level)

    def passages(self, scores: NDArray[np.float64], threshold: float) -> tuple[Passage, ...]:
        """Every segment at the threshold, or else the best one; neighbours joined, best first."""
        unclaimed = set(np.flatnonzero(scores >= min(threshold, scores.max())).tolist())
        passages = []
        for best in sorted(unclaimed, key=lambda segment: (-scores[segment], segment)):
            if best not in unclaimed:
                continue
            run = range(best, best + 1)
            while run.stop in unclaimed and self._fits(range(run.start, run.stop + 1)):
                run = range(run.start, run.stop + 1)
            while run.start - 1 in unclaimed and self._fits(range(run.start - 1, run.stop)):
                run = range(run.start - 1, run.stop)
            unclaimed.difference_update(run)
            passages.append(_passage(*self._span(run), scores[best]))
        return tuple(passages)

    def _locate(self, run: range) -> tuple[CutChapter, Windows]:
        index = self.chapter_of[run.start]
        chapter, first = self.chapters[index], self._firsts[index]
        words = chapter.windows[run.start - first, 0], chapter.windows[run[-1] - first, 1]
        return chapter, np.array([words])

    def _fits(self, run: range) -> bool:
        if self.chapter_of[run.start] != self.chapter_of[run[-1]]:
            return False
        _, start, end = self._span(run)
        return end - start <= LONGEST_PASSAGE

    def _span(self, run: range) -> tuple[CutChapter, int, int]:
        """Where the segments lie in their chapter, with the quotes and stops that touch them."""
        chapter, words = self._locate(run)
        start, end = chapter.words.source_spans(words)[0].tolist()
        text = chapter.source.text
        before, after = text[max(start - 3, 0) : start], text[end : end + 5]
        start -= len(before) - len(before.rstrip(_OPENING_MARKS))
        end += len(after) - len(after.lstrip(_CLOSING_MARKS))
        return chapter, start, end


def join_overlapping(in_order: Iterable[Passage]) -> list[Passage]:
    """Scenes that share a paragraph become one, with the worse level. Best first."""
    passages: list[Passage] = []
    for passage in in_order:
        if passages and passage.start < passages[-1].end:
            before = passages.pop()
            levels = [each.level for each in (before, passage) if each.level]
            level = max(levels, key=LEVELS.index, default=None)
            score = max(before.score, passage.score)
            passage = replace(before, end=passage.end, score=score, level=level)
        passages.append(passage)
    return sorted(passages, key=lambda passage: -passage.score)


def _passage(
    chapter: CutChapter, start: int, end: int, score: float, level: Level | None = None
) -> Passage:
    return Passage(
        chapter=chapter.number,
        chapter_title=chapter.source.title,
        start=chapter.offset + start,
        end=chapter.offset + end,
        score=round(float(score), 4),
        file=chapter.source.file,
        level=level,
    )
