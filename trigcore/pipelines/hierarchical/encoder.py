"""The transformer that turns each window into a vector."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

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
        order = np.argsort([len(tokens) for tokens in windows], kind="stable")
        batches = [
            [windows[index] for index in order[at : at + self._batch]]
            for at in range(0, len(order), self._batch)
        ]
        encoded = workers.map(
            lambda batch: self._session.run(pad(batch, self._padding))[0], batches
        )
        return np.vstack(encoded)[order.argsort()]
