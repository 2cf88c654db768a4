"""A model's logits for texts, kept by each text's hash, so that new texts void none of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trigcore.runtime.bundle import pack_arrays
from trigcore.text import clean

# Logits are kept to this, which is far finer than a smaller model can imitate.
STEP = 0.5
_NOT_KEPT = -128


def text_keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    """A hash of each text's words, whatever its case, spacing and punctuation."""
    hashes = (hashlib.blake2b(clean(text).keys.tobytes(), digest_size=6) for text in texts)
    return np.array([int.from_bytes(each.digest()) for each in hashes], dtype=np.uint64)


@dataclass(frozen=True)
class LogitStore:
    path: Path

    def read(self, texts: Sequence[str], outputs: Sequence[str]) -> NDArray[np.float32]:
        """NaN for a text or an output that is not kept."""
        return self._rows(text_keys(texts), outputs)

    def add(
        self, texts: Sequence[str], outputs: Sequence[str], logits: NDArray[np.float32]
    ) -> None:
        keys, first = np.unique(text_keys(texts), return_index=True)
        logits = logits[first]
        if self.path.exists():
            others = np.setdiff1d(np.load(self.path)["keys"], keys)
            keys, logits = np.append(keys, others), np.vstack([logits, self._rows(others, outputs)])
        order = keys.argsort()
        steps = np.nan_to_num(np.round(logits[order] / STEP), nan=_NOT_KEPT).astype(np.int8)
        self.path.write_bytes(pack_arrays(keys=keys[order], outputs=outputs, steps=steps.T.copy()))

    def _rows(self, keys: NDArray[np.uint64], outputs: Sequence[str]) -> NDArray[np.float32]:
        logits = np.full((len(keys), len(outputs)), np.nan, dtype=np.float32)
        if self.path.exists():
            kept = dict(np.load(self.path))
            rows = kept["keys"].searchsorted(keys).clip(max=len(kept["keys"]) - 1)
            found = kept["keys"][rows] == keys
            for output, steps in zip(kept["outputs"].tolist(), kept["steps"], strict=True):
                if output in outputs:
                    logits[found, outputs.index(output)] = STEP * steps[rows[found]]
        logits[logits == STEP * _NOT_KEPT] = np.nan
        return logits
