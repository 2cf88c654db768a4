"""The LSTMs, one for each label, that read a work's windows in order."""

import numpy as np
from numpy.typing import NDArray

from trigcore.runtime.session import Device, Session

Floats = NDArray[np.float32]

_RUNS_AT_ONCE = 32


def runs(windows: int, longest: int) -> NDArray[np.int64]:
    """A row of window numbers for each stretch that the LSTMs read.

    A work that is longer than any they were trained on is read in stretches that overlap by half.
    """
    length = min(windows, longest)
    last = windows - length
    return np.add.outer([*range(0, last, (length + 1) // 2), last], np.arange(length))


class Heads:
    def __init__(self, graph: bytes, device: Device, longest_run: int) -> None:
        self._session = Session(graph, device)
        self.longest_run = longest_run

    def by_run(self, features: Floats) -> Floats:
        """Each label's score for each of the `runs`. A work's score is the highest of them."""
        return self._score(features, runs(len(features), self.longest_run))

    def by_window(self, features: Floats) -> Floats:
        """Each window's scores as a work of its own."""
        return self._score(features, runs(len(features), 1))

    def _score(self, features: Floats, rows: NDArray[np.int64]) -> Floats:
        # All rows are of one length, so there is no padding to keep out of the state.
        batches = (rows[at : at + _RUNS_AT_ONCE] for at in range(0, len(rows), _RUNS_AT_ONCE))
        return np.vstack([self._session.run({"features": features[b.T]})[0] for b in batches])
