"""Calls to violence: a linear screen over every window, then a network that reads word order."""

import json
from array import array
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.aspects.tfidf import Matrix, Vectoriser, Word
from trigcore.pipelines.aspects.windows import slide
from trigcore.pipelines.aspects.words import CACHED_WORDS, bare
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device, Session

SCREEN, NETWORK, VECTORS, KINDS = "screen.onnx", "calls.onnx", "vectors.npz", "kinds.json"
# The screen's score from which the network reads a text. About one tweet in eight reaches it.
LEAST_SCREENED = 0.2
# A text that does is screened again in stretches, since other talk dilutes a call's words.
STRETCH_WORDS, STRETCH_STEP = 12, 6


def table_rows(word: Word, kinds: Mapping[str, Sequence[int]]) -> NDArray[np.int32]:
    """The rows that make up a word's vector: its terms', and those of its kinds."""
    shared = kinds.get(word.normal) or kinds.get(bare(word.normal), ())
    return np.frombuffer(word.columns + array("i", shared).tobytes(), np.int32)


class Calls:
    def __init__(
        self, files: Mapping[str, bytes], arrays: Mapping[str, NDArray[Any]], device: Device = "cpu"
    ) -> None:
        self._screen, self._network = (
            Session(files[SCREEN], device),
            Session(files[NETWORK], device),
        )
        self._kinds = json.loads(files[KINDS])
        self._table, self._scales = arrays["table"], arrays["scales"]
        self._vector = lru_cache(CACHED_WORDS)(self._add_up)

    @classmethod
    def of(cls, bundle: Bundle, device: Device) -> "Calls":
        files = {name: bundle.read(name) for name in (SCREEN, NETWORK, KINDS)}
        return cls(files, bundle.read_arrays(VECTORS), device)

    def screen(self, matrix: Matrix) -> NDArray[np.float32]:
        """How violent each row's words are, in whatever order."""
        return self._screen.run(matrix.inputs())[0][:, 0]

    def sift(
        self, texts: Sequence[list[Word]], matrix: Matrix, vectoriser: Vectoriser
    ) -> dict[int, float]:
        """The rows worth the network's reading, each with its most violent stretch's score."""
        screened = self.screen(matrix)
        rows = np.flatnonzero(screened >= LEAST_SCREENED).tolist()
        peaks = {row: float(screened[row]) for row in rows}
        stretches = [
            (row, texts[row][stretch])
            for row in rows
            if len(texts[row]) > STRETCH_WORDS
            for stretch in slide(len(texts[row]), STRETCH_WORDS, STRETCH_STEP)
        ]
        scores = self.screen(vectoriser.matrix([words for _, words in stretches])).tolist()
        for (row, _), score in zip(stretches, scores, strict=True):
            peaks[row] = max(peaks[row], score)
        return peaks

    def score(self, words: Sequence[Word], pauses: Sequence[bool], screened: float) -> float:
        """One window a run, so that its neighbours cannot move it."""
        vectors = np.frombuffer(b"".join(map(self._vector, words)), np.float32)
        inputs = {
            "vectors": vectors.reshape(len(words), -1),
            "pauses": np.array(pauses, np.float32),
            "screened": np.array([screened], np.float32),
        }
        return float(self._network.run(inputs)[0][0, 0])

    def _add_up(self, word: Word) -> bytes:
        rows = table_rows(word, self._kinds)
        total = self._scales.take(rows) @ self._table.take(rows, axis=0)
        return bytes((total / max(len(rows), 1) ** 0.5).astype(np.float32).tobytes())
