"""The transformer that turns each window into a vector."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trigcore.runtime.batching import run_by_length
from trigcore.runtime.session import Device, Session
from trigcore.runtime.workers import Workers

FLOAT_BATCH = 16


def pad(windows: Sequence[NDArray[np.int64]], padding: int) -> dict[str, NDArray[np.int64]]:
    lengths = np.array([len(tokens) for tokens in windows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.full(mask.shape, padding, np.int64)
    tokens[mask] = np.concatenate(windows)
    return {"input_ids": tokens, "attention_mask": mask.astype(np.int64)}


class Encoder:
    def __init__(self, graph: bytes, device: Device, in_batches: bool, padding: int) -> None:
        self._session = Session(graph, device)
        self._padding = padding
        # Int8 scales are set by the whole batch, so a neighbour would change a window's vector.
        self._batch = FLOAT_BATCH if in_batches else 1

    def features(
        self, windows: Sequence[NDArray[np.int64]], workers: Workers
    ) -> NDArray[np.float32]:
        """The last layer's first token for each window. A batch never mixes documents."""
        return run_by_length(self._run, windows, self._batch, workers.map)

    def _run(self, batch: Sequence[NDArray[np.int64]]) -> NDArray[np.float32]:
        return self._session.run(pad(batch, self._padding))[0]
