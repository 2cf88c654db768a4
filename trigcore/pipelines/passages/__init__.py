"""The default pipeline: a screen reads every window, an encoder those that might matter."""

import numpy as np

from trigcore.document import Document
from trigcore.options import Options
from trigcore.pipelines import Assessment, DocumentPipeline
from trigcore.pipelines.findings import findings, reaching
from trigcore.pipelines.language import LanguageCheck
from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.head import Head
from trigcore.pipelines.passages.screen import Screen, passes
from trigcore.result import Passage
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device
from trigcore.runtime.workers import Workers


class PassagesPipeline(DocumentPipeline):
    def __init__(self, bundle: Bundle, device: Device) -> None:
        settings = bundle.settings
        self._thresholds = bundle.thresholds
        self._window = settings["window_words"], settings["window_overlap"]
        self._gate = settings["gate"]
        self._topic_of = {label: settings["topic_of"][label] for label in bundle.assessed}
        self._language = LanguageCheck(bundle.read("common-words.txt").decode(), "English")
        self._screen = Screen(bundle.read_arrays("screen.npz"))
        self.encoder = Encoder(bundle.read, bundle.is_float, device)
        self._head = Head.from_arrays(bundle.read_arrays("head.npz"))

    def assess_document(self, document: Document, options: Options, workers: Workers) -> Assessment:
        thresholds = self._thresholds[options.sensitivity]
        workers.begin("clean")
        layout = Layout(document, *self._window)
        unjudged = self._language.judge(document, [chapter.words for chapter in layout.chapters])

        workers.begin("screen")
        screened = np.vstack([self._screen.logits(c.words, c.windows) for c in layout.chapters])
        thorough = options.thorough or bool(options.avoid)
        kept: list[int] = np.flatnonzero(passes(screened, self._gate) | thorough).tolist()

        workers.begin("encode")
        # The screen is trained to imitate the encoder, and stands in for it on the other windows.
        encoded = screened.astype(np.float64)
        if kept:
            encoded[kept] = self.encoder.encode([layout.text(window) for window in kept], workers)

        workers.begin("sum up")
        evidence = self._head.evidence(encoded, screened)
        by_topic = self._head.document_scores(evidence)
        scores = {label: round(float(by_topic[t]), 4) for label, t in self._topic_of.items()}

        def passages(label: str) -> tuple[Passage, ...]:
            windows = self._head.window_scores(evidence, self._topic_of[label])
            return layout.passages(windows, thresholds[label])

        warnings = findings(document, reaching(scores, thresholds), scores, passages)
        return Assessment(scores, warnings, round(len(kept) / len(layout), 4), unjudged)


load = PassagesPipeline
