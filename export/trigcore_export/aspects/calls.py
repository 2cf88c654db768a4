"""Trains the finder of calls to violence: its linear screen and its network."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from scipy.linalg import block_diag
from scipy.special import expit, logit
from sklearn.svm import LinearSVC

from trigcore.labels import CALL_TO_VIOLENCE
from trigcore.pipelines.aspects import calls as runtime
from trigcore.pipelines.aspects.tfidf import Word
from trigcore.pipelines.aspects.windows import LONGEST_READ_WHOLE
from trigcore.pipelines.aspects.words import find_pauses
from trigcore.runtime.bundle import pack_arrays
from trigcore_export.aspects import network
from trigcore_export.aspects.classifiers import Floats, Linear
from trigcore_export.aspects.drills import Drills
from trigcore_export.aspects.graph import Graph
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.scheme import CALL
from trigcore_export.aspects.vocabulary import Vocabulary
from trigcore_export.aspects.written import Written
from trigcore_export.graphs.rounding import round_to_int8
from trigcore_export.training.release import Exported
from trigcore_export.training.thresholds import PLACES, Validation

EPOCHS, SCREEN_COPIES = 45, 6
# `normal` finds this share of the tuning calls. The aim is 90%, and new calls are harder to find.
RECALL = 0.95
# A score's logit is these shares of the screen's margin and the network's logit.
SCREEN_SHARE, NETWORK_SHARE = 2.0, 1.0
# A word's kind counts as this many of its terms.
KIND_WEIGHT = 3


class CallFinder:
    def __init__(
        self, vocabulary: Vocabulary, written: Written, real: Sequence[Post], epochs: int = EPOCHS
    ) -> None:
        self._vocabulary = vocabulary
        posts = [post for copies in written.posts(SCREEN_COPIES).values() for post in copies]
        posts += [post for post in real if post.call is not None]
        self._positives = sum(bool(post.call) for post in posts)
        self._screen = Linear(
            LinearSVC(C=0.4, class_weight="balanced", dual=True, random_state=0),
            vocabulary.matrix([post.text for post in posts]),
            np.array([[post.call] for post in posts]),
        )

        kinds = written.word_kinds()
        self._kinds: dict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(kinds.values(), len(vocabulary.idf)):
            for normal in sorted({word.normal for word in vocabulary.words(" ".join(words))}):
                self._kinds[normal] += [row] * KIND_WEIGHT
        self._rows = cache(lambda word: runtime.table_rows(word, self._kinds))

        drills = Drills(written, real, vocabulary.preprocessing.slang)

        def draw() -> list[tuple[network.Reading, bool]]:
            return [(self._read(text)[1], call) for text, call in drills.epoch()]

        self._network = network.fit(len(vocabulary.idf) + len(kinds), draw, epochs)
        # Rounded here, so that validation judges the stored weights.
        weights = self._network.table.weight
        self._table, self._scales = round_to_int8(weights.numpy(), axis=1)
        weights.copy_(torch.from_numpy(self._table * self._scales))

    def add_to(self, aspects: Exported, tuning: Sequence[Post]) -> Exported:
        """The same model with one more label, whose thresholds the `tuning` posts choose."""
        files = {
            runtime.SCREEN: self._screen_graph(),
            runtime.NETWORK: self._network_graph(),
            runtime.KINDS: json.dumps(self._kinds, separators=(",", ":")).encode(),
            runtime.VECTORS: pack_arrays(table=self._table, scales=self._scales),
        }
        calls = runtime.Calls(files, {"table": self._table, "scales": self._scales})
        scores, errors = self._score(calls, [post.text for post in tuning])
        held, truth = aspects.validation, np.array([[bool(post.call)] for post in tuning])
        known = np.array([[post.call is not None] for post in tuning])
        normal = round(float(np.quantile(scores[truth[:, 0]], 1 - RECALL, method="lower")), PLACES)
        return replace(
            aspects,
            files={**aspects.files, **files},
            # The aspects and the calls are validated on different posts.
            validation=Validation(
                (*held.labels, CALL_TO_VIOLENCE),
                block_diag(held.truth, truth),
                block_diag(held.known, known),
                [*held.training_positives, self._positives],
            ),
            float_scores=block_diag(aspects.float_scores, scores[:, None]),
            float_errors=np.append(aspects.float_errors, errors),
            fixed_thresholds={
                "normal": {**aspects.fixed_thresholds["normal"], CALL_TO_VIOLENCE: normal}
            },
            descriptions={**aspects.descriptions, CALL_TO_VIOLENCE: CALL},
        )

    def _score(self, calls: runtime.Calls, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """The graphs' scores, and how far they are off the trained models'."""
        vectoriser, whole = self._vocabulary.vectoriser, list(map(self._vocabulary.words, texts))
        matrix, margins = (
            vectoriser.matrix(whole),
            self._screen.margins(self._vocabulary.matrix(texts)),
        )
        scores, errors = (
            np.zeros(len(texts)),
            calls.screen(matrix) - expit(SCREEN_SHARE * margins[:, 0]),
        )
        for at, screened in calls.sift(whole, matrix, vectoriser).items():
            words, reading = self._read(texts[at])
            scores[at] = calls.score(words, reading.pauses, screened)
            expected = expit(logit(screened) + NETWORK_SHARE * self._network([reading]).item())
            errors[at] = max(errors[at], scores[at] - expected, key=abs)
        return scores, errors

    def _read(self, text: str) -> tuple[list[Word], network.Reading]:
        words = self._vocabulary.words(text)[:LONGEST_READ_WHOLE] or [Word("", b"", 0)]
        return words, network.Reading([*map(self._rows, words)], find_pauses(text)[: len(words)])

    def _screen_graph(self) -> bytes:
        graph = Graph()
        logits = graph.add("Mul", self._screen.export(graph), np.array(SCREEN_SHARE, np.float32))
        return graph.serialise(graph.add("Sigmoid", logits), 1)

    def _network_graph(self) -> bytes:
        graph = network.new_graph()
        read = graph.add("Mul", self._network.export(graph), np.array(NETWORK_SHARE, np.float32))
        odds = graph.add("Div", "screened", graph.add("Sub", np.array(1, np.float32), "screened"))
        return graph.serialise(
            graph.add("Sigmoid", graph.add("Add", read, graph.add("Log", odds))), 1
        )
