"""Dangerous speech in Indonesian posts (Findawati et al.): a gate, seven aspects, a verdict."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.options import Options
from trigcore.pipelines import Assessment, Outcome
from trigcore.pipelines.aspects.cues import Cues
from trigcore.pipelines.aspects.tfidf import Matrix, Vectoriser, Word
from trigcore.pipelines.aspects.verdict import NEITHER, Scale
from trigcore.pipelines.aspects.windows import cut_windows
from trigcore.pipelines.aspects.words import CACHED_WORDS, Preprocessing, find_tokens, load_stemmer
from trigcore.pipelines.findings import findings, reaching
from trigcore.result import Finding, Passage
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device, Session
from trigcore.runtime.workers import Workers

# Bounds the memory that one very long text can take.
ROWS_AT_ONCE = 1024


@dataclass(slots=True)
class _Post:
    document: Document
    words: list[Word]
    windows: list[slice]
    unjudged: InputError | None
    hateful: list[tuple[slice, list[float]]] = field(default_factory=list)
    """The windows that the gate let through, with their aspects' scores."""


class AspectsPipeline:
    takes_batches = True

    def __init__(self, bundle: Bundle, device: Device) -> None:
        settings, lists = bundle.settings, json.loads(bundle.read("words.json"))
        if settings["features"] == "stems":
            load_stemmer()  # a missing extra must stop the run before it starts
        self._stop_words = frozenset(lists["stop_words"])
        self._vectoriser = Vectoriser(
            Preprocessing(settings["features"], lists["slang"], self._stop_words),
            json.loads(bundle.read("idf.json")),
            lists["lexicon"],
        )
        self._gate = Session(bundle.read("gate.onnx"), device)
        self._aspects = Session(bundle.read("aspects.onnx"), device)
        self._labels = bundle.assessed
        self._thresholds = bundle.thresholds
        self._gate_thresholds = {
            level: float(settings["gate"][level]) for level in bundle.thresholds
        }
        self._scale = Scale(settings["verdict"])
        self._alone: dict[str, list[float]] = {}

    def assess(
        self, documents: Sequence[Document], options: Options, workers: Workers
    ) -> list[Outcome]:
        reading, judging = workers.split(1, 3)
        posts = []
        for document in reading.track(documents):
            words = list(map(self._vectoriser.read, find_tokens(document.text)))
            posts.append(_Post(document, words, *cut_windows(words)))
        self._find_hate(posts, self._gate_thresholds[options.sensitivity], judging)
        alone = self._score_words(posts)
        return [
            post.unjudged
            if post.unjudged and not post.windows
            else self._conclude(post, alone, self._thresholds[options.sensitivity])
            for post in posts
        ]

    def _find_hate(self, posts: list[_Post], threshold: float, workers: Workers) -> None:
        windows = [(post, window) for post in posts for window in post.windows]
        for first in workers.track(range(0, len(windows), ROWS_AT_ONCE)):
            some = windows[first : first + ROWS_AT_ONCE]
            matrix = self._vectoriser.matrix([post.words[window] for post, window in some])
            hateful = self._gate.run(matrix.inputs())[0][:, 0] >= threshold
            scores = self._score(matrix.only(hateful))
            for row in np.flatnonzero(hateful).tolist():
                post, window = some[row]
                post.hateful.append((window, scores[row]))

    def _score_words(self, posts: list[_Post]) -> dict[str, list[float]]:
        """What each word of a hateful window would score as a post of its own."""
        if len(self._alone) > CACHED_WORDS:
            self._alone = {}  # not cleared: another thread may be reading it
        alone = self._alone
        new = {
            word.normal: word
            for post in posts
            for window, _ in post.hateful
            for word in post.words[window]
            if word.normal not in alone and word.normal not in self._stop_words and word.columns
        }
        texts = [[word] for word in new.values()]
        for first in range(0, len(texts), ROWS_AT_ONCE):
            some = texts[first : first + ROWS_AT_ONCE]
            scores = self._score(self._vectoriser.matrix(some))
            alone.update(zip([word.normal for [word] in some], scores, strict=True))
        return alone

    def _score(self, matrix: Matrix) -> list[list[float]]:
        [scores] = self._aspects.run(matrix.inputs())
        rounded: list[list[float]] = scores.astype(float).round(4).tolist()
        return rounded

    def _conclude(
        self, post: _Post, alone: Mapping[str, list[float]], thresholds: Mapping[str, float]
    ) -> Assessment:
        if not post.hateful:
            return Assessment(dict.fromkeys(self._labels, 0.0), (), 1.0, post.unjudged, NEITHER)
        windows, rows = zip(*post.hateful, strict=True)
        scores = dict(zip(self._labels, map(max, zip(*rows, strict=True)), strict=True))
        found = reaching(scores, thresholds)
        warnings: tuple[Finding, ...] = ()
        if found:
            cues = Cues(post.document, post.words, windows, alone)

            def passages(label: str) -> tuple[Passage, ...]:
                return cues.passages(self._labels.index(label), thresholds[label])

            warnings = findings(post.document, found, scores, passages)
        return Assessment(scores, warnings, 1.0, post.unjudged, self._scale.weigh(found))


load = AspectsPipeline
