"""The transformer that reads windows."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore.runtime.batching import run_by_length
from trigcore.runtime.session import Device, Session
from trigcore.runtime.workers import Workers

INT8_FILE, FLOAT_FILE, WEIGHTS_FILE = "encoder.onnx", "encoder-float.onnx", "encoder.weights"
TOKENIZER_FILE = "tokenizer.json"
# Far above an English window's length, and within the position table of any BERT.
LONGEST_PIECE = 254
BATCH = 64
PADDING = -1

Logits = NDArray[np.float32]


class Encoder:
    """`read` gives a file of the bundle."""

    def __init__(
        self, read: Callable[[str], bytes], is_float: bool = False, device: Device = "cpu"
    ) -> None:
        self._is_float = is_float
        graph = read(FLOAT_FILE if is_float else INT8_FILE)
        self._session = Session(graph, device, {WEIGHTS_FILE: read(WEIGHTS_FILE)})
        self._tokenizer = Tokenizer.from_buffer(read(TOKENIZER_FILE))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def encode(self, texts: Sequence[str], workers: Workers) -> Logits:
        """One row for each text, one column for each topic."""
        if self._is_float:
            return run_by_length(self._run_batch, texts, BATCH, workers.map)
        return np.array(workers.map(self.run_alone, texts))

    def run_alone(self, text: str) -> Logits:
        """Int8 scales are set by the whole input, so a neighbour or padding would change them."""
        runs = [self._session.run({"tokens": piece})[0] for piece in self._pieces(text)]
        logits: Logits = np.max(runs, axis=0)
        return logits

    def _run_batch(self, texts: Sequence[str]) -> Logits:
        by_text = [self._pieces(text) for text in texts]
        pieces = [piece for own in by_text for piece in own]
        tokens = np.full((len(pieces), max(map(len, pieces))), PADDING, dtype=np.int64)
        for row, piece in zip(tokens, pieces, strict=True):
            row[: len(piece)] = piece
        firsts = np.cumsum([0, *map(len, by_text[:-1])])
        logits: Logits = np.maximum.reduceat(self._session.run({"tokens": tokens})[0], firsts)
        return logits

    def _pieces(self, text: str) -> list[NDArray[np.int64]]:
        opening, *tokens, closing = self._tokenizer.encode(text).ids
        return [
            np.array([opening, *tokens[start : start + LONGEST_PIECE], closing], dtype=np.int64)
            for start in range(0, max(len(tokens), 1), LONGEST_PIECE)
        ]
