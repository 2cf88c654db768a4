"""Each label's thresholds, chosen on the validation works."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.evaluation import precision_recall, score_label
from trigcore.runtime.bundle import SENSITIVITIES, Sensitivity, Thresholds
from trigcore_export.training.works import Flags, Works

Scores = NDArray[np.floating[Any]]
"""A row for each work and a column for each label, from 0 to 1."""

# Recall counts this many times as much as precision.
RECALL_WEIGHTS: dict[Sensitivity, float] = {"low": 0.5, "normal": 1.0, "high": 2.0}


def best_threshold(truth: Flags, scores: Scores, recall_weight: float = 1.0) -> float:
    """The best F-score's threshold, midway between the last score taken and the first left."""
    precision, recall = precision_recall(truth, scores.astype(np.float64))
    f_scores = precision * recall / np.maximum(recall_weight**2 * precision + recall, 1e-12)
    edges = np.append(np.unique(scores)[::-1], 0.0)
    best = f_scores.argmax()
    return float(edges[best : best + 2].mean())


def best_f1(truth: Flags, scores: Scores) -> float:
    return _f1(truth, scores, best_threshold(truth, scores)) if truth.any() else 0.0


def fit_thresholds(
    works: Works, scores: Scores, labels: Iterable[str], normal: float | None = None
) -> Thresholds:
    """`normal` fixes that level. `low` is never below it, nor `high` above."""
    fitted: dict[Sensitivity, dict[str, float]] = {level: {} for level in SENSITIVITIES}
    for label in labels:
        column = _column(works, scores, label)
        best = {level: best_threshold(*column, RECALL_WEIGHTS[level]) for level in SENSITIVITIES}
        middle = best["normal"] if normal is None else normal
        fitted["low"][label] = max(best["low"], middle)
        fitted["normal"][label] = middle
        fitted["high"][label] = min(best["high"], middle)
    return fitted


def f1_by_label(works: Works, scores: Scores, thresholds: Thresholds) -> dict[str, float]:
    """At the normal level, for the labels that have one."""
    normal = thresholds["normal"]
    return {label: _f1(*_column(works, scores, label), normal[label]) for label in normal}


def _f1(truth: Flags, scores: Scores, threshold: float) -> float:
    return score_label(truth, scores >= threshold, scores.astype(np.float64)).f1


def _column(works: Works, scores: Scores, label: str) -> tuple[Flags, Scores]:
    index = works.labels.index(label)
    known = works.known[:, index]
    return works.truth[known, index], scores[known, index]
