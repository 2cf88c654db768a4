"""Each label's thresholds, and whether it is assessed at all. Both are decided on validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from trigcore.options import Sensitivity
from trigcore.runtime.bundle import Thresholds

Scores = NDArray[np.floating[Any]]
"""A row for each work and a column for each label, from 0 to 1."""

# The F-score's beta. A missed warning costs a reader more than a false one, even at `normal`.
RECALL_WEIGHTS: dict[Sensitivity, float] = {"low": 0.7, "normal": 1.4, "high": 3.0}
# With this many validation positives, a label's truth and its calibrated scores count equally.
BALANCE_POSITIVES = 10
# A label with a lower F1 on validation is not assessed, since "not found" would mean nothing.
LEAST_F1 = 0.15
# With fewer positives in training, a label passes validation only by luck.
FEWEST_EXAMPLES = 4
# Scores are rounded to this many places before they are compared with the thresholds.
PLACES = 4
# Keeps the calibration's slope finite when the scores separate the works perfectly.
_SLOPE_PENALTY = 0.1


@dataclass(frozen=True)
class Validation:
    """The labels of works that the model did not learn from, in the shape of `Scores`."""

    labels: tuple[str, ...]
    truth: NDArray[np.bool_]
    known: NDArray[np.bool_]
    """False where a work is unsure of a label."""
    training_positives: Sequence[int]
    """For each label, the training examples that have it."""
    fewest_examples: int = FEWEST_EXAMPLES
    fewest_positives: int = 1
    """A label is judged only with that many positives in training, and this many here."""
    cross_validated: int = 0
    """How many of the works are training works, each scored by a model trained without it."""

    @property
    def positives(self) -> NDArray[np.int64]:
        return np.asarray((self.truth & self.known).sum(axis=0))

    @property
    def has_enough(self) -> NDArray[np.bool_]:
        has_examples = np.array(self.training_positives) >= self.fewest_examples
        return has_examples & (self.positives >= self.fewest_positives)

    @property
    def enough(self) -> str:
        """`has_enough` in words."""
        if self.fewest_examples:
            return f"{self.fewest_examples} or more positives in training"
        return f"{self.fewest_positives} or more positives"


@dataclass(frozen=True)
class Fit:
    thresholds: Thresholds
    """For the labels with enough positives to judge."""
    f1: dict[str, float]
    """Each of those labels' F1 on validation, at the `normal` threshold."""
    enough: str
    """What a label needed in order to be judged, in words."""

    @property
    def assessed(self) -> list[str]:
        """The labels that the model has shown it can find."""
        return [label for label, f1 in self.f1.items() if f1 >= LEAST_F1]

    def only(self, labels: Sequence[str]) -> Thresholds:
        return {
            level: {label: own[label] for label in labels} for level, own in self.thresholds.items()
        }


def fit_thresholds(validation: Validation, scores: Scores, fixed: Thresholds | None = None) -> Fit:
    """The thresholds with the best F-scores, apart from those in `fixed`.

    `low` is never below `normal`, and `high` never above it.

    With a handful of positives, the best threshold by the truth alone follows single works. So
    each work counts as a blend of its truth and its calibrated score, and the more positives a
    label has, the more the truth counts.
    """
    positives, judged = validation.positives, validation.has_enough
    truth, known = validation.truth[:, judged], validation.known[:, judged]
    scores = scores[:, judged].astype(np.float64).round(PLACES)
    trust = positives[judged] / (positives[judged] + BALANCE_POSITIVES)
    blend = trust * truth + (1 - trust) * _calibrated(truth, known, scores)

    thresholds: dict[Sensitivity, dict[str, float]] = {level: {} for level in RECALL_WEIGHTS}
    f1 = {}
    for column, label in enumerate(compress(validation.labels, judged)):
        cells = known[:, column], column
        best = {
            level: best_threshold(blend[cells], scores[cells], weight)
            for level, weight in RECALL_WEIGHTS.items()
        }
        best |= {level: own[label] for level, own in (fixed or {}).items() if label in own}
        middle = best["normal"]
        thresholds["low"][label] = max(best["low"], middle)
        thresholds["normal"][label] = middle
        thresholds["high"][label] = min(best["high"], middle)
        f1[label] = float(f1_score(truth[cells], scores[cells] >= middle))
    return Fit(thresholds, f1, validation.enough)


def best_threshold(truth: NDArray[Any], scores: Scores, recall_weight: float = 1.0) -> float:
    """One label's threshold with the best F-score, midway between two works' scores.

    `truth` holds flags, or the probability that each work has the label.
    """
    order = np.argsort(-scores)
    ranked = np.append(scores[order].astype(np.float64), 0.0)
    last_of_tie = np.flatnonzero(np.diff(ranked[:-1], append=-np.inf))
    hits = truth[order].cumsum()[last_of_tie]
    last = last_of_tie[(hits / (recall_weight**2 * hits[-1] + last_of_tie + 1)).argmax()]
    return round(float(ranked[last : last + 2].mean()), PLACES + 4)


def f1_score(truth: NDArray[np.bool_], warned: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each column's F1, which is 0 without positives."""
    hits = (truth & warned).sum(axis=0)
    return np.asarray(2 * hits / np.maximum(truth.sum(axis=0) + warned.sum(axis=0), 1))


def _calibrated(truth: NDArray[np.bool_], known: NDArray[np.bool_], scores: Scores) -> Scores:
    """Platt scaling with an offset for each label and one slope that all labels share."""
    margin = 10.0**-PLACES / 2
    logits = logit(scores.clip(margin, 1 - margin))
    # Standardised, because one label's scores may lie far closer together than another's.
    logits -= logits.mean(axis=0, where=known)
    logits /= logits.std(axis=0, where=known).clip(margin)

    def loss_and_gradient(line: Scores) -> tuple[float, Scores]:
        fitted = line[0] * logits + line[1:]
        losses, errors = np.logaddexp(0, fitted) - truth * fitted, (expit(fitted) - truth) * known
        gradient = np.append((errors * logits).sum() + _SLOPE_PENALTY * line[0], errors.sum(axis=0))
        return losses[known].sum() + _SLOPE_PENALTY * line[0] ** 2 / 2, gradient

    line = minimize(loss_and_gradient, np.zeros(1 + truth.shape[1]), jac=True, method="L-BFGS-B").x
    return np.asarray(expit(line[0] * logits + line[1:]))
