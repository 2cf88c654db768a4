"""From windows' logits to a score for the whole text."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Past this many windows a text is a book, and its length weighs differently.
STORY_WINDOWS = 50


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def _amount(evidence: Floats) -> Floats:
    """Nearly 1 for a clear window and nearly 0 for a faint one, of which a novel has hundreds."""
    return sigmoid(2 * evidence + 1)


def summarise(evidence: Floats) -> Floats:
    """For each topic: its best window, how much evidence there is in all, and the text's length.

    A long text offers more chances of a stray high window, which the length terms offset.
    In a book, passing mentions also pile up, so there the amount gets a weight of its own.
    """
    lengths = np.log([len(evidence), max(len(evidence) / STORY_WINDOWS, 1)])
    amount = np.log1p(_amount(evidence).sum(axis=0))
    columns = [evidence.max(axis=0), amount, amount * lengths[1]]
    return np.column_stack([*columns, np.tile(lengths, (len(amount), 1))])


@dataclass(frozen=True)
class Head:
    screen_weight: Floats
    weights: Floats
    """For each topic, a weight on each column of `summarise`."""
    bias: Floats

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Head":
        return cls(*(arrays[field.name] for field in fields(cls)))

    def evidence(self, encoded: Floats, screened: NDArray[np.float32]) -> Floats:
        return (1 - self.screen_weight) * encoded + self.screen_weight * screened

    def document_scores(self, evidence: Floats) -> Floats:
        return sigmoid((summarise(evidence) * self.weights).sum(axis=1) + self.bias)

    def window_scores(self, evidence: Floats, topic: int) -> Floats:
        """What each window would score as a text of its own."""
        best, amount, *_ = self.weights[topic]
        column = evidence[:, topic]
        return sigmoid(best * column + amount * np.log1p(_amount(column)) + self.bias[topic])
