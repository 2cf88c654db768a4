"""The cheap first reading of every window."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.text import WeightTable, Windows, Words


class Screen:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._table = WeightTable(arrays["keys"], arrays["weights"])
        self._scale, self._bias = arrays["scale"], arrays["bias"]

    def logits(self, words: Words, windows: Windows) -> NDArray[np.float32]:
        """One row for each window, one column for each topic."""
        sums = self._table.sum_windows(words.keys, windows).astype(np.float32)
        logits: NDArray[np.float32] = sums * self._scale + self._bias
        return logits


def passes(logits: NDArray[np.float32], gate: Mapping[str, Any]) -> NDArray[np.bool_]:
    """The windows in which some topic reaches its threshold.

    In a short text one faint window can decide a warning, and in a long one it cannot, so the
    thresholds rise with length up to `full_at` windows. They never depend on other windows' scores.
    """
    shortfall = np.log(max(gate["full_at"] / len(logits), 1.0))
    reached: NDArray[np.bool_] = logits >= np.array(gate["thresholds"]) - gate["ease"] * shortfall
    return np.asarray(reached.any(axis=1))
