"""Dangerous speech in Indonesian posts (Findawati et al.): a gate, seven aspects, a verdict.

A call to violence is looked for beside them, in the bundles that have the label.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from trigcore.document import Document
from trigcore.labels import CALL_TO_VIOLENCE
from trigcore.options import Options
from trigcore.pipelines import Assessment, Outcome
from trigcore.pipelines.aspects.calls import Calls
from trigcore.pipelines.aspects.cues import Cues
from trigcore.pipelines.aspects.tfidf import Matrix, Vectoriser, Word
from trigcore.pipelines.aspects.verdict import NEITHER, Scale, verdict_of_call
from trigcore.pipelines.aspects.windows import cut_windows, gap_in
from trigcore.pipelines.aspects.words import (
    CACHED_WORDS,
    Preprocessing,
    find_pauses,
    find_tokens,
    load_stemmer,
)
from trigcore.pipelines.findings import findings, reaching
from trigcore.result import Finding, Passage, Verdict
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
    foreign: list[slice]
    """The windows in another language, which are searched only for a call."""
    hateful: list[tuple[slice, list[float]]] = field(default_factory=list)
    """The windows that the gate let through, with their aspects' scores."""
    violent: list[tuple[slice, float]] = field(default_factory=list)
    """The windows that the calls' screen let through, with its scores."""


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
        self._labels = [label for label in bundle.assessed if label != CALL_TO_VIOLENCE]
        self._calls = Calls.of(bundle, device) if CALL_TO_VIOLENCE in bundle.assessed else None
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
        self._sift(posts, self._gate_thresholds[options.sensitivity], judging)
        alone = self._score_words(posts)
        thresholds = self._thresholds[options.sensitivity]
        return [self._conclude(post, alone, thresholds) for post in posts]

    def _sift(self, posts: list[_Post], threshold: float, workers: Workers) -> None:
        windows = [(post, window) for post in posts for window in post.windows]
        judged = len(windows)
        if self._calls:
            windows += [(post, window) for post in posts for window in post.foreign]
        for first in workers.track(range(0, len(windows), ROWS_AT_ONCE)):
            some = windows[first : first + ROWS_AT_ONCE]
            texts = [post.words[window] for post, window in some]
            matrix = self._vectoriser.matrix(texts)
            hateful = self._gate.run(matrix.inputs())[0][:, 0] >= threshold
            hateful[max(judged - first, 0) :] = False
            scores = self._score(matrix.only(hateful))
            for row in np.flatnonzero(hateful).tolist():
                post, window = some[row]
                post.hateful.append((window, scores[row]))
            if self._calls:
                for row, screened in self._calls.sift(texts, matrix, self._vectoriser).items():
                    post, window = some[row]
                    post.violent.append((window, screened))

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
            if word.normal not in alone and self._may_tell(word)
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
    ) -> Outcome:
        scores, warnings, verdict = self._weigh_aspects(post, alone, thresholds)
        if self._calls:
            score, called = self._find_call(self._calls, post, thresholds[CALL_TO_VIOLENCE])
            scores[CALL_TO_VIOLENCE] = score
            if called:
                warnings = tuple(sorted(called + warnings, key=lambda found: -found.score))
                verdict = verdict_of_call(score)
        gap = gap_in(post.windows, post.foreign)
        if gap and not post.windows and not warnings:
            return gap
        return Assessment(scores, warnings, 1.0, gap, verdict)

    def _find_call(
        self, calls: Calls, post: _Post, threshold: float
    ) -> tuple[float, tuple[Finding, ...]]:
        if not post.violent:
            return 0.0, ()
        pauses = find_pauses(post.document.text)
        scores = [
            round(calls.score(post.words[window], pauses[window], screened), 4)
            for window, screened in post.violent
        ]
        if post.foreign:
            # Clipped spelling or some English must not bury a call, but there it has to be plain.
            plain = self._thresholds["low"][CALL_TO_VIOLENCE]
            starts = {window.start for window in post.foreign}
            scores = [
                0.0 if window.start in starts and score < plain else score
                for (window, _), score in zip(post.violent, scores, strict=True)
            ]
        best = max(scores)
        if best < threshold:
            return best, ()
        window, _ = post.violent[scores.index(best)]
        words = [word for word in post.words[window] if self._may_tell(word)]
        screened = calls.screen(self._vectoriser.matrix([[word] for word in words])).tolist()
        alone = {word.normal: [round(each, 4)] for word, each in zip(words, screened, strict=True)}
        passages = Cues(post.document, post.words, [window], alone).passages(0, threshold)
        characters = post.document.characters
        return best, (Finding.from_passages(CALL_TO_VIOLENCE, best, passages, characters),)

    def _may_tell(self, word: Word) -> bool:
        return bool(word.columns) and word.normal not in self._stop_words

    def _weigh_aspects(
        self, post: _Post, alone: Mapping[str, list[float]], thresholds: Mapping[str, float]
    ) -> tuple[dict[str, float], tuple[Finding, ...], Verdict]:
        if not post.hateful:
            return dict.fromkeys(self._labels, 0.0), (), NEITHER
        windows, rows = zip(*post.hateful, strict=True)
        scores = dict(zip(self._labels, map(max, zip(*rows, strict=True)), strict=True))
        found = reaching(scores, thresholds)
        warnings: tuple[Finding, ...] = ()
        if found:
            cues = Cues(post.document, post.words, windows, alone)

            def passages(label: str) -> tuple[Passage, ...]:
                return cues.passages(self._labels.index(label), thresholds[label])

            warnings = findings(post.document, found, scores, passages)
        return scores, warnings, self._scale.weigh(found)


load = AspectsPipeline
