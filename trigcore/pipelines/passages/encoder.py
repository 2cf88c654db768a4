"""The transformer that reads one window."""

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore.runtime.session import Session

# Far above an English window's length, and within the position table of any BERT.
LONGEST_PIECE = 254


class Encoder:
    def __init__(self, graph: bytes, tokenizer: bytes) -> None:
        self._session = Session(graph)
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def logits(self, text: str) -> NDArray[np.float32]:
        """One logit for each topic.

        Each window runs alone and unpadded: int8 scales are set by the whole batch, so a
        neighbour would change its scores.
        """
        opening, *tokens, closing = self._tokenizer.encode(text).ids
        pieces = [
            np.array([opening, *tokens[start : start + LONGEST_PIECE], closing], dtype=np.int64)
            for start in range(0, max(len(tokens), 1), LONGEST_PIECE)
        ]
        logits: NDArray[np.float32] = np.max(
            [self._session.run({"tokens": piece})[0] for piece in pieces], axis=0
        )
        return logits
