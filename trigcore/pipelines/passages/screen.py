"""The cheap first reading of every word."""

import io
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from trigcore.runtime.session import Session
from trigcore.text import Windows, Words, find_rows

SCREEN_FILE, SCREEN_WORDS_FILE = "screen.onnx", "screen-words.npy"
# Segments in one run of the graph, so that its arrays stay in the CPU's cache.
BLOCK = 48


class Screen(Protocol):
    def logits(self, words: Words, segments: Windows) -> NDArray[np.float32]:
        """For each segment of a chapter and each output: alone, and with its two neighbours."""
        ...


class ConvolutionalScreen:
    """`read` gives a file of the bundle."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._keys = np.load(io.BytesIO(read(SCREEN_WORDS_FILE)), allow_pickle=False)
        self._session = Session(read(SCREEN_FILE))

    def logits(self, words: Words, segments: Windows) -> NDArray[np.float32]:
        rows = find_rows(self._keys, words.keys)
        blocks = []
        for first in range(0, len(segments), BLOCK):
            before = min(first, 1)
            block = segments[first - before : first + BLOCK + 1]
            start, stop = block[0, 0], block[-1, 1]
            # A short segment repeats its last word, which changes no maximum.
            members = block[:, :1] + np.arange(np.diff(block).max())
            members = np.minimum(members, block[:, 1:] - 1) - start
            (logits,) = self._session.run({"rows": rows[start:stop], "members": members})
            blocks.append(logits[before : before + BLOCK])
        return np.concatenate(blocks)
