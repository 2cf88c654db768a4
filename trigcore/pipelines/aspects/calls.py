"""Calls to violence: a linear screen over every window, then a network that reads word order."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.aspects.tfidf import Matrix, Word
from trigcore.pipelines.aspects.words import CACHED_WORDS, bare
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device, Session

SCREEN, NETWORK, VECTORS, KINDS = "screen.onnx", "calls.onnx", "vectors.npz", "kinds.json"


def table_rows(word: Word, kinds: Mapping[str, Sequence[int]]) -> NDArray[np.int32]:
    """The rows that make up a word's vector: its terms', and those of its kinds."""
    shared = kinds.get(word.normal) or kinds.get(bare(word.normal), ())
    return np.append(np.frombuffer(word.columns, np.int32), np.array(shared, np.int32))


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
        total = (self._table[rows] * self._scales[rows]).sum(axis=0)
        return bytes((total / max(len(rows), 1) ** 0.5).astype(np.float32).tobytes())
