"""From the three models' logits to a score for the whole text, and for each scene."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def amounts(evidence: Floats) -> Floats:
    """Nearly 1 for a clear segment and nearly 0 for a faint one, of which a novel has hundreds."""
    return sigmoid(2 * evidence + 1)


@dataclass(frozen=True)
class Head:
    blend: Floats
    """A row for segments that only the screen read, one for the encoder's and one for the judge's.

    Each weighs the screen alone and with neighbours, the encoder, the judge, and a constant.
    A third axis, if there is one, gives each output a blend of its own.
    """
    lengths: Floats
    """The segments from which a text's length begins to count, and from which it is a book."""
    weights: Floats
    """For each label, a weight on each column of `summarise`."""
    bias: Floats
    grading: Floats | None = None
    """For `moderate` or worse, and for `graphic`: weights on a scene's features, and a constant."""

    def evidence(self, logits: NDArray[np.float32], depth: NDArray[np.int8]) -> Floats:
        """One logit for each segment and output. `depth` is the row of `blend` for each segment."""
        weights = np.atleast_3d(self.blend)[depth]
        blended: Floats = np.einsum("smo,smo->so", weights[:, :-1], logits) + weights[:, -1]
        return blended

    def summarise(self, evidence: Floats, length: float = 0) -> Floats:
        """For each label: its best segment, how much evidence there is, and the text's length.

        A long text offers more chances of a stray high segment, which the length terms offset.
        In a book, passing mentions also pile up, so there the amount gets a weight of its own.
        `length` is in segments, if the text is part of a longer one.
        """
        evidence = evidence[:, : len(self.bias)]
        lengths = np.log(np.maximum(max(len(evidence), length) / self.lengths, 1))
        amount = np.log1p(amounts(evidence).sum(axis=0))
        columns = [evidence.max(axis=0), amount, amount * lengths[1]]
        return np.column_stack([*columns, np.tile(lengths, (len(amount), 1))])

    def document_scores(self, evidence: Floats, length: float = 0) -> Floats:
        return sigmoid((self.summarise(evidence, length) * self.weights).sum(axis=1) + self.bias)

    def scene_ceilings(self, evidence: Floats) -> Floats:
        """For each label, a score that none of its scenes can pass."""
        most = self.summarise(evidence)[:, :2] * self.weights[:, :2]
        return sigmoid(most[:, 0] + most[:, 1].clip(0) + self.bias)

    def scene_scores(self, features: Floats, column: int) -> Floats:
        """What each scene would score as a short text of its own."""
        return sigmoid(features[:, :2] @ self.weights[column, :2] + self.bias[column])

    def grades(self, features: Floats) -> NDArray[np.intp] | None:
        """Each scene's index in `LEVELS`."""
        if self.grading is None:
            return None
        moderate, graphic = (features @ self.grading[:, :-1].T + self.grading[:, -1] >= 0).T
        return np.where(graphic, 2, moderate)
