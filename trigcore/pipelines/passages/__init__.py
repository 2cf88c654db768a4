"""The default pipeline: a screen reads every window, an encoder those that might matter."""

from collections.abc import Mapping

import numpy as np

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.pipelines import Assessment
from trigcore.pipelines.language import LanguageCheck, judge_language
from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.head import Head
from trigcore.pipelines.passages.layout import Layout
from trigcore.pipelines.passages.screen import Screen, passes
from trigcore.result import Finding
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device
from trigcore.runtime.workers import Workers


class PassagesPipeline:
    def __init__(self, bundle: Bundle, device: Device) -> None:
        settings = bundle.settings
        self._window = settings["window_words"], settings["window_overlap"]
        self._gate = settings["gate"]
        self._topic_of = {label: settings["topic_of"][label] for label in bundle.assessed}
        self._language = LanguageCheck(bundle.read("common-words.txt").decode())
        self._screen = Screen(bundle.read_arrays("screen.npz"))
        self.encoder = Encoder(bundle.read, bundle.is_float, device)
        self._head = Head.from_arrays(bundle.read_arrays("head.npz"))

    def assess(
        self, document: Document, thresholds: Mapping[str, float], thorough: bool, workers: Workers
    ) -> Assessment:
        workers.begin("clean")
        layout = Layout(document, *self._window)
        if not layout:
            raise InputError("no-text", "There are no words to assess.")
        unjudged = self._check_language(layout)

        workers.begin("screen")
        screened = np.vstack([self._screen.logits(c.words, c.windows) for c in layout.chapters])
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
        warnings = []
        for label in sorted(scores, key=lambda label: -scores[label]):
            if scores[label] >= thresholds[label]:
                windows = self._head.window_scores(evidence, self._topic_of[label])
                passages = layout.passages(windows, thresholds[label])
                warnings.append(Finding(label, scores[label], passages))
        return Assessment(scores, tuple(warnings), round(len(kept) / len(layout), 4), unjudged)

    def _check_language(self, layout: Layout) -> InputError | None:
        foreign = [self._language.is_foreign(c.words, c.windows) for c in layout.chapters]
        lengths = [c.words.cleaned_lengths(c.windows) for c in layout.chapters]
        return judge_language(np.concatenate(foreign), np.concatenate(lengths))


load = PassagesPipeline
