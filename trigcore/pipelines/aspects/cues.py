"""The words behind an aspect."""

from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

from trigcore.document import Document
from trigcore.pipelines.aspects.tfidf import Word
from trigcore.pipelines.aspects.words import locate_tokens
from trigcore.result import Passage

MOST_SHOWN = 3
_OFFSET = itemgetter(1)


class Cues:
    """Ranks the windows' words by what each scores `alone`, which any classifier can say."""

    def __init__(
        self,
        document: Document,
        words: Sequence[Word],
        windows: Iterable[slice],
        alone: Mapping[str, Sequence[float]],
    ) -> None:
        first_use: dict[str, int] = {}
        for window in windows:
            for at, word in enumerate(words[window], window.start):
                first_use.setdefault(word.normal, at)
        self._scored = [(alone[normal], at) for normal, at in first_use.items() if normal in alone]
        self._spans = locate_tokens(document.text)
        self._chapters = list(document.located_chapters())

    def passages(self, column: int, threshold: float) -> tuple[Passage, ...]:
        """The words that reach the threshold, best first, or else the best one."""
        ranked = sorted([(-scores[column], at) for scores, at in self._scored])
        telling = [pair for pair in ranked[:MOST_SHOWN] if -pair[0] >= threshold] or ranked[:1]
        return tuple([self._passage(at, -negated) for negated, at in telling])

    def _passage(self, token: int, score: float) -> Passage:
        start, end = self._spans[token]
        number, _, chapter = self._chapters[bisect(self._chapters, start, key=_OFFSET) - 1]
        return Passage(number, chapter.title, start, end, score, chapter.file)
