"""From the windows behind a warning to passages of the text."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document
from trigcore.pipelines.hierarchical.heads import Floats
from trigcore.pipelines.hierarchical.windows import Integers, Window
from trigcore.pipelines.layout import LONGEST_PASSAGE
from trigcore.result import Passage


def find_passages(
    document: Document,
    windows: Sequence[Window],
    warned_runs: NDArray[np.int64],
    scores: Floats,
    threshold: float,
) -> tuple[Passage, ...]:
    """In each run, the windows that would get the warning alone, or else the best one."""
    in_runs = scores[warned_runs]
    chosen = warned_runs[in_runs >= np.minimum(in_runs.max(axis=1, keepdims=True), threshold)]
    claimed = np.zeros(windows[-1].spans[-1, 1], np.bool_)
    passages = []
    for index in sorted(set(chosen.tolist()), key=lambda index: (-scores[index], index)):
        window = windows[index]
        chapter = document.chapters[window.chapter - 1]
        spans = window.spans[~claimed[window.spans[:, 0]]]
        claimed[spans[:, 0]] = True
        score = round(float(scores[index]), 4)
        passages += [
            Passage(window.chapter, chapter.title, start, end, score, chapter.file)
            for start, end in _pieces(spans)
        ]
    return tuple(passages)


def _pieces(spans: Integers) -> Iterator[tuple[int, int]]:
    """Splits a window whose text, stop words included, is longer than a passage may be."""
    if len(spans) > 1 and spans[-1, 1] - spans[0, 0] > LONGEST_PASSAGE:
        for half in np.array_split(spans, 2):
            yield from _pieces(half)
    elif len(spans):
        yield int(spans[0, 0]), int(spans[-1, 1])
