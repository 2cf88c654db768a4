"""A classifier with its margins turned into scores, and a threshold for each label."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from trigcore.evaluation import precision_recall
from trigcore.runtime.bundle import Sensitivity
from trigcore_export.aspects.classifiers import CLASSIFIERS, Floats, Truth
from trigcore_export.aspects.graph import Graph

FOLDS = 5
# In log odds, from the threshold that gives the best F1.
SHIFTS: dict[Sensitivity, float] = {"low": 1.0, "normal": 0.0, "high": -1.0}


class Scorer:
    """Scale and thresholds come from cross-validation: a model is too sure of what it has seen."""

    def __init__(self, classifier: str, rows: csr_matrix, truth: Truth) -> None:
        fit = CLASSIFIERS[classifier]
        folds, unseen = _folds(truth), np.empty(truth.shape)
        for fold in range(FOLDS):
            held = folds == fold
            unseen[held] = fit(rows[~held], truth[~held]).margins(rows[held])
        self._classifier = fit(rows, truth)
        self._slopes, self._offsets = np.array(list(map(_scale, unseen.T, truth.T))).T
        scores = expit(unseen * self._slopes + self._offsets)
        self._thresholds, self.f1 = np.array(list(map(_best_cut, scores.T, truth.T))).T

    def scores(self, rows: csr_matrix) -> Floats:
        scores: Floats = expit(self._classifier.margins(rows) * self._slopes + self._offsets)
        return scores

    def thresholds(self, level: Sensitivity) -> list[float]:
        shifted = expit(logit(self._thresholds) + SHIFTS[level])
        return [round(float(threshold), 4) for threshold in shifted.clip(0.0001, 0.9999)]

    def to_onnx(self) -> bytes:
        graph = Graph()
        scaled = graph.add("Mul", self._classifier.export(graph), self._slopes.astype(np.float32))
        scores = graph.add("Sigmoid", graph.add("Add", scaled, self._offsets.astype(np.float32)))
        return graph.serialise(scores, len(self._slopes))


def _folds(truth: Truth) -> NDArray[np.intp]:
    """Posts are dealt out in order of their rarest label, so that every fold gets some of each."""
    shuffled = np.random.default_rng(0).permutation(len(truth))
    commonest_first = truth.T[np.argsort(-truth.sum(axis=0), kind="stable")]
    return np.argsort(np.lexsort([shuffled, *commonest_first])) % FOLDS


def _scale(margins: Floats, truth: Truth) -> tuple[float, float]:
    """Platt's scaling, which makes a score roughly a probability."""
    line = LogisticRegression(C=100).fit(margins[:, None], truth)
    return line.coef_[0, 0], line.intercept_[0]


def _best_cut(scores: Floats, truth: Truth) -> tuple[float, float]:
    """The threshold with the best F1, midway between two posts' scores, and that F1."""
    precisions, recalls = precision_recall(truth, scores)
    f1 = 2 * precisions * recalls / np.maximum(precisions + recalls, 1e-9)
    levels, best = [*np.unique(scores)[::-1], 0.0], int(f1.argmax())
    return (levels[best] + levels[best + 1]) / 2, f1[best]
