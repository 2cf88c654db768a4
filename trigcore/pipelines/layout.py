"""A document cut into windows, and windows joined back into passages."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Chapter, Document
from trigcore.result import Passage
from trigcore.text import Windows, Words, clean

LONGEST_PASSAGE = 1500
_OPENING_MARKS = "\"'“‘(*_"
_CLOSING_MARKS = "\"'”’)*_.,;:!?…"


@dataclass(frozen=True)
class CutChapter:
    number: int
    offset: int
    source: Chapter
    words: Words
    windows: Windows


class Layout:
    """A document's windows, numbered from 0. None crosses from one chapter to the next."""

    def __init__(self, document: Document, size: int, overlap: int) -> None:
        self.chapters: list[CutChapter] = []
        for number, offset, chapter in document.located_chapters():
            if words := clean(chapter.text):
                windows = words.windows(size, overlap)
                self.chapters.append(CutChapter(number, offset, chapter, words, windows))
        counts = [len(chapter.windows) for chapter in self.chapters]
        self._firsts = np.cumsum([0, *counts])
        self._chapter_of = np.repeat(np.arange(len(counts)), counts)

    def __len__(self) -> int:
        return len(self._chapter_of)

    def _locate(self, window: int) -> tuple[CutChapter, int]:
        index = self._chapter_of[window]
        return self.chapters[index], window - self._firsts[index]

    def text(self, window: int) -> str:
        chapter, row = self._locate(window)
        return chapter.words.text(*chapter.windows[row])

    def passages(self, scores: NDArray[np.float64], threshold: float) -> tuple[Passage, ...]:
        """Every window at the threshold, or else the best one; neighbours joined, best first."""
        unclaimed = set(np.flatnonzero(scores >= min(threshold, scores.max())).tolist())
        passages = []
        for best in sorted(unclaimed, key=lambda window: (-scores[window], window)):
            if best not in unclaimed:
                continue
            run = [best]
            for step in (1, -1):
                window = best + step
                while window in unclaimed and self._fits([*run, window]):
                    run.append(window)
                    window += step
            unclaimed.difference_update(run)
            chapter, start, end = self._span(run)
            passages.append(
                Passage(
                    chapter=chapter.number,
                    chapter_title=chapter.source.title,
                    start=chapter.offset + start,
                    end=chapter.offset + end,
                    score=round(float(scores[best]), 4),
                    file=chapter.source.file,
                )
            )
        return tuple(passages)

    def _fits(self, run: list[int]) -> bool:
        if self._chapter_of[min(run)] != self._chapter_of[max(run)]:
            return False
        _, start, end = self._span(run)
        return end - start <= LONGEST_PASSAGE

    def _span(self, run: list[int]) -> tuple[CutChapter, int, int]:
        """Where the windows lie in their chapter, with the quotes and stops that touch them."""
        chapter, first = self._locate(min(run))
        spans = chapter.words.source_spans(chapter.windows[first : first + len(run)])
        start, end = int(spans[0, 0]), int(spans[-1, 1])
        before, after = (
            chapter.source.text[max(start - 3, 0) : start],
            chapter.source.text[end : end + 5],
        )
        start -= len(before) - len(before.rstrip(_OPENING_MARKS))
        end += len(after) - len(after.lstrip(_CLOSING_MARKS))
        return chapter, start, end
