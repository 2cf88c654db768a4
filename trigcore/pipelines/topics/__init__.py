"""Felser et al.'s PAN 2023 system: word vectors and seeded topics, then a network a label."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.options import Options
from trigcore.pipelines import Assessment, DocumentPipeline
from trigcore.pipelines.findings import findings, reaching
from trigcore.pipelines.language import LanguageCheck
from trigcore.pipelines.layout import Layout
from trigcore.pipelines.topics.features import Features, cut_sections
from trigcore.pipelines.topics.lemmas import Lemmatiser
from trigcore.result import Passage
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device, Session
from trigcore.runtime.workers import Workers

VECTORS, TOPICS, COMMON_WORDS = "vectors.npz", "topics.npz", "common-words.txt"
INT8_GRAPH, FLOAT_GRAPH = "stack.onnx", "stack-float.onnx"
GRAPH_INPUT = "features"
RUNS_AT_ONCE = 32


class TopicsPipeline(DocumentPipeline):
    def __init__(self, bundle: Bundle, device: Device) -> None:
        settings = bundle.settings
        self._thresholds = bundle.thresholds
        self._lemmatiser = Lemmatiser(settings["stop_words"])
        self._section = int(settings["section_lemmas"])
        self._window = settings["window_words"], settings["window_overlap"]
        self._columns = {label: bundle.labels.index(label) for label in bundle.assessed}
        self._language = LanguageCheck(bundle.read(COMMON_WORDS).decode())
        self._features = Features(bundle.read_arrays(VECTORS), bundle.read_arrays(TOPICS))
        in_int8 = INT8_GRAPH in bundle.hashes and not bundle.is_float
        self._stack = Session(bundle.read(INT8_GRAPH if in_int8 else FLOAT_GRAPH), device)

    def assess_document(self, document: Document, options: Options, workers: Workers) -> Assessment:
        thresholds = self._thresholds[options.sensitivity]
        workers.begin("clean")
        layout = Layout(document, *self._window)
        unjudged = self._language.judge(document, [chapter.words for chapter in layout.chapters])
        lemmas, windows = self._lemmatise(layout)
        if not lemmas:
            raise InputError("no-text", "There are only stop words and links to assess.")

        workers.begin("classify")
        classifying, locating = workers.split(1, 1)
        sections = cut_sections(len(lemmas), self._section)
        by_section = self._score(lemmas, sections, classifying).round(4)
        scores = {label: float(by_section[:, at].max()) for label, at in self._columns.items()}
        found = reaching(scores, thresholds)
        if not found:
            return Assessment(scores, (), 1.0, unjudged)

        # The model scores whole sections. To find passages, score each window of those that warn.
        workers.begin("locate")
        columns = [self._columns[label] for label in found]
        warns = by_section[:, columns] >= [thresholds[label] for label in found]
        suspect = _overlapping(windows, sections, warns)
        asked = np.flatnonzero(suspect.any(axis=1))
        by_window = np.zeros(suspect.shape)
        runs = [slice(*window) for window in windows[asked].tolist()]
        by_window[asked] = self._score(lemmas, runs, locating)[:, columns]
        by_label = dict(zip(found, np.where(suspect, by_window, -1).T, strict=True))

        def passages(label: str) -> tuple[Passage, ...]:
            return layout.passages(by_label[label], thresholds[label])

        return Assessment(scores, findings(document, found, scores, passages), 1.0, unjudged)

    def _lemmatise(self, layout: Layout) -> tuple[list[str], NDArray[np.intp]]:
        """The document's lemmas, and the range of them that each window holds."""
        lemmas: list[str] = []
        windows = []
        for chapter in layout.chapters:
            own, origins = self._lemmatiser.read(chapter.source.text, chapter.words)
            windows.append(len(lemmas) + origins.searchsorted(chapter.windows))
            lemmas += own
        return lemmas, np.vstack(windows)

    def _score(
        self, lemmas: list[str], runs: Sequence[slice], workers: Workers
    ) -> NDArray[np.float64]:
        def score(first: int) -> NDArray[np.float32]:
            rows = [self._features.of(lemmas[run]) for run in runs[first : first + RUNS_AT_ONCE]]
            return self._stack.run({GRAPH_INPUT: np.stack(rows)})[0]

        return np.vstack(workers.map(score, range(0, len(runs), RUNS_AT_ONCE)), dtype=np.float64)


def _overlapping(
    windows: NDArray[np.intp], sections: Sequence[slice], flags: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """For each window and column: whether it shares a lemma with a section that has the flag."""
    starts = np.array([section.start for section in sections])
    first, stop = (
        starts.searchsorted(windows[:, 0], "right") - 1,
        starts.searchsorted(windows[:, 1]),
    )
    flagged_before = np.pad(flags.cumsum(axis=0), ((1, 0), (0, 0)))
    has_lemmas = windows[:, :1] < windows[:, 1:]
    overlaps: NDArray[np.bool_] = has_lemmas & (flagged_before[stop] > flagged_before[first])
    return overlaps


load = TopicsPipeline
