"""A transformer that reads windows."""

import zlib
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore.runtime.batching import run_by_length
from trigcore.runtime.session import Device, Session
from trigcore.runtime.workers import Workers

TOKENIZER_FILE = "tokenizer.json"
ENCODER, JUDGE = "encoder", "judge"
# Tokens in one run: above an English window's length, and within each model's positions.
LONGEST_PIECE = {ENCODER: 254, JUDGE: 318}
BATCH = 64
PADDING = -1

Logits = NDArray[np.float32]


def graph_file(name: str, is_float: bool) -> str:
    return f"{name}-float.onnx" if is_float else f"{name}.onnx"


def load_tokenizer(content: bytes) -> Tokenizer:
    tokenizer = Tokenizer.from_buffer(content)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def read_weights(
    name: str, files: Collection[str], read: Callable[[str], bytes]
) -> dict[str, bytes]:
    """The files that a model's graphs keep their matrices in. A large model's are compressed."""

    def unpacked(file: str) -> bytes:
        return zlib.decompress(read(file)) if file.endswith(".z") else read(file)

    own = [file for file in files if file.startswith(name) and ".weights" in file]
    with ThreadPoolExecutor() as pool:
        return dict(zip(own, pool.map(unpacked, own), strict=True))


class Encoder:
    """The small encoder or the judge, by `name`. `read` gives any of the bundle's `files`."""

    def __init__(
        self,
        name: str,
        tokenizer: Tokenizer,
        files: Collection[str],
        read: Callable[[str], bytes],
        is_float: bool = False,
        device: Device = "cpu",
    ) -> None:
        self._is_float, self._tokenizer, self._longest = is_float, tokenizer, LONGEST_PIECE[name]
        graph = read(graph_file(name, is_float))
        self._session = Session(graph, device, read_weights(name, files, read))

    def encode(self, texts: Sequence[str], workers: Workers) -> Logits:
        """One row for each text, one column for each output."""
        if self._is_float:
            return run_by_length(self.run_batch, texts, BATCH, workers.map)
        return np.array(workers.map(self.run_alone, texts))

    def run_alone(self, text: str) -> Logits:
        """Int8 scales are set by the whole input, so a neighbour or padding would change them."""
        runs = [self._session.run({"tokens": piece})[0] for piece in self._pieces(text)]
        logits: Logits = np.max(runs, axis=0)
        return logits

    def run_batch(self, texts: Sequence[str]) -> Logits:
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
            np.array([opening, *tokens[start : start + self._longest], closing], dtype=np.int64)
            for start in range(0, max(len(tokens), 1), self._longest)
        ]
