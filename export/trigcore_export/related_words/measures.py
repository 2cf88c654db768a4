"""How well the search does on labelled works, with labels' names standing in for topics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Chapter, Document
from trigcore.evaluation import score_label
from trigcore.options import Options, Topic
from trigcore.pipelines import Assessment
from trigcore.readers.corpora.labelled import PASSING_MENTION, Span, find_labels, read_labelled
from trigcore.related_words.search import Search
from trigcore.related_words.tables import Tables
from trigcore.runtime.workers import Workers
from trigcore_export.passages.corpus import with_spans
from trigcore_export.passages.cutting import typical_works

# A label stands in for a topic if this many pieces have it.
FEWEST_CASES = 3


@dataclass(frozen=True)
class Piece:
    text: str
    spans: tuple[Span, ...]

    def level(self, label: str) -> int:
        return max((span.level for span in self.spans if span.label == label), default=0)


def labelled_pieces(paths: Sequence[Path]) -> list[Piece]:
    """The works, cut into pieces of a typical length."""
    works = (work for path in paths for work in read_labelled(path, find_labels(path)))
    return [piece for work in works for piece in _cut(work.document.text, work.spans or ())]


def _cut(text: str, spans: Sequence[Span]) -> Iterator[Piece]:
    start = 0
    for piece in typical_works(with_spans(text, "", [])):
        end = start + len(piece.text)
        inside = (span for span in spans if span.start < end and start < span.end)
        moved = (Span(s.label, s.level, s.start - start, s.end - start) for s in inside)
        yield Piece(piece.text, tuple(moved))
        start = end


def stand_ins(pieces: Sequence[Piece], fewest: int = FEWEST_CASES) -> list[str]:
    cases = Counter(
        label
        for piece in pieces
        for label in {span.label for span in piece.spans if span.level > PASSING_MENTION}
    )
    return sorted(label for label in cases if cases[label] >= fewest)


class Trial:
    """Each label is searched for by its name alone. Arrays have a row for each label."""

    def __init__(self, tables: Tables, pieces: Sequence[Piece], labels: Sequence[str]) -> None:
        search = Search([tables.expander.expand(Topic(label)) for label in labels], tables)
        documents = (Document("piece", (Chapter(piece.text),)) for piece in pieces)
        with ThreadPoolExecutor(1) as pool:
            self._found = [search.assess(each, Options(), Workers(pool, 1)) for each in documents]
        self._pieces, self._labels = pieces, list(labels)
        self._thresholds = tables.thresholds["normal"]
        self._levels = np.array([[piece.level(label) for piece in pieces] for label in labels])
        self._scores = np.array([[f.scores.get(label, 0) for f in self._found] for label in labels])

    def scores_where_absent(self) -> NDArray[np.float64]:
        absent: NDArray[np.float64] = self._scores[self._levels == 0]
        return absent

    def figures(self, labels: Sequence[str]) -> dict[str, float]:
        """Pieces that only mention a label are left out. All but AP are over pooled cases."""
        rows = [self._labels.index(label) for label in labels]
        levels, scores = self._levels[rows], self._scores[rows]
        truth, sure = levels > PASSING_MENTION, levels != PASSING_MENTION
        raised, found = (scores >= self._thresholds[answer] for answer in ("possible", "found"))
        each = zip(truth, raised, scores, sure, strict=True)
        return {
            "cases": truth.sum(),
            "AP": np.mean([score_label(t[k], r[k], s[k]).ap for t, r, s, k in each]),
            "raised": raised[truth].mean(),
            "rest raised": raised[levels == 0].mean(),
            "found": found[truth].mean(),
            "rest found": found[levels == 0].mean(),
            "scenes": np.mean(
                [
                    _is_touched(span, assessment)
                    for piece, assessment in zip(self._pieces, self._found, strict=True)
                    for span in piece.spans
                    if span.label in labels and span.level > PASSING_MENTION
                ]
            ),
        }


def _is_touched(span: Span, assessment: Assessment) -> bool:
    return any(
        passage.start < span.end and span.start < passage.end
        for finding in (*assessment.warnings, *assessment.possible)
        if finding.label == span.label
        for passage in finding.passages
    )
