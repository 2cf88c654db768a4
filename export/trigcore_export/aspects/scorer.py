"""A classifier whose margins are calibrated into scores."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from trigcore.runtime.session import Session
from trigcore_export.aspects.classifiers import Floats, Learner, Truth
from trigcore_export.aspects.graph import Graph, run_graph
from trigcore_export.training.thresholds import Validation, best_threshold, fit_thresholds

FOLDS = 5
# With a label and without it, so that every fold has both kinds to learn from.
FEWEST_POSTS = 7


def learnable(truth: Truth) -> Truth:
    return np.asarray(np.minimum(truth.sum(axis=0), (~truth).sum(axis=0)) >= FEWEST_POSTS)


class Scorer:
    """It is validated on every post, each scored by a model that learnt from the other folds.

    The last `written` rows only teach: they have near copies, which would flatter validation.
    With `even`, the `normal` thresholds have the best F1, and do not favour recall.
    """

    def __init__(
        self,
        train: Learner,
        rows: csr_matrix,
        labels: Sequence[str],
        truth: Truth,
        written: int = 0,
        even: bool = False,
    ) -> None:
        kept = learnable(truth)
        self.learnt = list(compress(labels, kept))
        taught, truth = truth[:, kept], truth[: len(truth) - written]
        targets = truth[:, kept]
        folds, margins = (
            np.pad(_folds(targets), (0, written), constant_values=-1),
            np.empty(targets.shape),
        )
        for fold in range(FOLDS):
            held, others = np.flatnonzero(folds == fold), folds != fold
            margins[held] = train(rows[others], taught[others]).margins(rows[held])
        self._model = train(rows, taught)
        self._slopes, self._offsets = np.array(list(map(_scale, margins.T, targets.T))).T

        known = np.broadcast_to(kept, truth.shape)
        self.validation = Validation(tuple(labels), truth, known, truth.sum(axis=0).tolist())
        self.validation_scores = np.zeros(truth.shape)
        self.validation_scores[:, kept] = expit(margins * self._slopes + self._offsets)
        best = map(best_threshold, targets.T, self.validation_scores[:, kept].T)
        self.fixed = dict(zip(self.learnt, best, strict=True)) if even else {}
        self.fit = fit_thresholds(self.validation, self.validation_scores, {"normal": self.fixed})

    def scores(self, rows: csr_matrix) -> Floats:
        """A column for each label in `learnt`."""
        return np.asarray(expit(self._model.margins(rows) * self._slopes + self._offsets))

    def export(self, labels: Sequence[str], sample: csr_matrix) -> tuple[bytes, Floats]:
        """A graph that scores those labels, and its errors on the sample."""
        graph, columns = Graph(), np.array([*map(self.learnt.index, labels)], np.int64)
        scaled = graph.add("Mul", self._model.export(graph), self._slopes.astype(np.float32))
        scores = graph.add("Sigmoid", graph.add("Add", scaled, self._offsets.astype(np.float32)))
        content = graph.serialise(graph.add("Gather", scores, columns, axis=1), len(columns))
        return content, run_graph(Session(content), sample) - self.scores(sample)[:, columns]


def _folds(truth: Truth) -> NDArray[np.intp]:
    """Posts are dealt out in order of their rarest label, so that every fold gets some of each."""
    shuffled = np.random.default_rng(0).permutation(len(truth))
    commonest_first = truth.T[np.argsort(-truth.sum(axis=0), kind="stable")]
    return np.argsort(np.lexsort([shuffled, *commonest_first])) % FOLDS


def _scale(margins: Floats, truth: Truth) -> tuple[float, float]:
    """Platt's scaling, which makes a score roughly a probability."""
    line = LogisticRegression(C=100).fit(margins[:, None], truth)
    return line.coef_[0, 0], line.intercept_[0]
