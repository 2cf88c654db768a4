"""Long texts cut into pieces of the sizes that the models learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from trigcore.text import clean
from trigcore_export.passages.corpus import ABSENT, LABELS, UNKNOWN, Example, Span, with_spans

# Words in an extract that a labeller is shown.
EXTRACT_WORDS = 96
# The mean length of PAN 2023's works.
WORK_WORDS = 2350


def cut(text: str, size: int, overlap: int = 0) -> list[tuple[int, str]]:
    """Pieces of up to `size` words, cut between sentences: each one's start and text."""
    words = clean(text)
    spans = words.source_spans(words.windows(size, overlap)).tolist()
    return [(start, text[start:end]) for start, end in spans]


def span_windows(work: Example, size: int, overlap: int = 0) -> Iterator[Example]:
    """Each has the labels of the spans that it shares much with. A mere touch is `UNKNOWN`."""
    for start, text in cut(work.text, size, overlap):
        levels, touched = np.zeros_like(work.levels), np.zeros(len(work.levels), dtype=bool)
        for span in work.spans:
            shared = min(span.end, start + len(text)) - max(span.start, start)
            column = LABELS.index(span.label)
            touched[column] |= shared > 0
            if shared >= 0.6 * min(span.end - span.start, len(text)):
                levels[column] = max(levels[column], span.level)
        levels[touched & (levels == ABSENT)] = UNKNOWN
        yield replace(work, text=text, levels=levels, start=start, spans=())


def typical_pieces(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, list[Span]]]:
    """The text cut between paragraphs into pieces of about `WORK_WORDS`, each with its spans."""
    lines = text.splitlines(keepends=True)
    words = np.cumsum([len(line.split()) for line in lines])
    ends = np.cumsum([len(line) for line in lines])
    pieces = max(round(words[-1] / WORK_WORDS), 1)
    cuts = ends[np.searchsorted(words, np.arange(1, pieces) * words[-1] / pieces)].tolist()
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        inside = [
            Span(span.label, span.level, max(span.start - start, 0), min(span.end, end) - start)
            for span in spans
            if span.start < end and start < span.end
        ]
        yield text[start:end], inside


def typical_works(work: Example) -> Iterator[Example]:
    for text, spans in typical_pieces(work.text, work.spans):
        yield with_spans(text, work.source, spans)
