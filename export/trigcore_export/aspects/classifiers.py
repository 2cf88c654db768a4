"""The paper's seven classifiers. Each gives a margin for every label, in Python and in ONNX."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from scipy.sparse import csr_matrix, hstack
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import chi2
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from trigcore_export.aspects.graph import Graph
from trigcore_export.graphs.trees import Tree, add_trees, describe_trees

Floats = NDArray[np.float64]
Truth = NDArray[np.bool_]
"""One row for each post, one column for each label."""

# For each label. Trees over every term would train slowly, and neighbours would fill the disk.
TERMS_FOR_TREES, TERMS_FOR_NEIGHBOURS = 400, 100
NEIGHBOURS = 10
# In the gate, a written post counts as this much of a real one.
WRITTEN_WEIGHT = 0.4
# About the size of a term's value, so that both are penalised alike.
BREVITY = 3.0


class Classifier(Protocol):
    def margins(self, rows: csr_matrix) -> Floats:
        """Higher means likelier, on a scale of the classifier's own."""
        ...

    def export(self, graph: Graph) -> str:
        """Add the nodes that give the margins, and name their output."""
        ...


class Linear:
    def __init__(
        self, estimator: Any, rows: csr_matrix, truth: Truth, counts: Floats | None = None
    ) -> None:
        """`counts` is how much each row counts."""
        lines = (_line(clone(estimator).fit(rows, column, counts)) for column in truth.T)
        weights, biases = zip(*lines, strict=True)
        # Half precision halves the file. Rounding here lets validation judge the stored weights.
        self._weights, self._biases = np.array(weights, np.float16).T, np.array(biases, np.float32)

    def margins(self, rows: csr_matrix) -> Floats:
        return np.asarray(rows @ self._weights.astype(np.float64) + self._biases)

    def export(self, graph: Graph) -> str:
        table = graph.add("Cast", self._weights, to=TensorProto.FLOAT)
        votes = graph.add("Mul", graph.add("Gather", table, "columns"), graph.column("values"))
        return graph.add("Add", graph.row_sums(votes, len(self._biases)), self._biases)


class WeightedSvm(Linear):
    """Wang and Manning's NBSVM: a term is scaled by how unevenly the two classes use it.

    It also weighs a post's brevity. Rows are of unit length, so without that one loaded word
    would carry a short post. The last `written` rows count less than the others.
    """

    def __init__(self, rows: csr_matrix, truth: Truth, written: int) -> None:
        counts = np.pad(np.ones(len(truth) - written), (0, written), constant_values=WRITTEN_WEIGHT)
        used, [column] = (rows > 0).astype(np.float64).T, truth.T
        inside, outside = used @ (counts * column) + 2, used @ (counts * ~column) + 2
        scales = np.sqrt(np.abs(np.log(inside / inside.sum() * outside.sum() / outside))) + 0.15
        scaled = hstack([rows.multiply(scales), BREVITY * _brevity(rows)], format="csr")
        super().__init__(LinearSVC(C=0.25, dual=True, random_state=0), scaled, truth, counts)
        self._of_brevity = BREVITY * self._weights[-1].astype(np.float32)
        self._weights = (self._weights[:-1] * scales[:, None]).astype(np.float16)

    def margins(self, rows: csr_matrix) -> Floats:
        return np.asarray(super().margins(rows) + _brevity(rows) * self._of_brevity)

    def export(self, graph: Graph) -> str:
        ones = graph.add("Sign", graph.column("values"))
        terms = graph.add("Max", graph.row_sums(ones, 1), np.array(1, np.float32))
        brief = graph.add("Div", self._of_brevity, graph.add("Sqrt", terms))
        return graph.add("Add", super().export(graph), brief)


def _brevity(rows: csr_matrix) -> Floats:
    return np.asarray(np.diff(rows.indptr).clip(1)[:, None] ** -0.5)


def _line(model: Any) -> tuple[Floats, float]:
    if isinstance(model, MultinomialNB):
        return np.diff(model.feature_log_prob_, axis=0)[0], np.diff(model.class_log_prior_)[0]
    return model.coef_[0], model.intercept_[0]


def _telling_terms(rows: csr_matrix, column: Truth, count: int) -> NDArray[np.intp]:
    return np.sort(np.argsort(-np.nan_to_num(chi2(rows, column)[0]), kind="stable")[:count])


class Trees:
    def __init__(self, estimator: Any, rows: csr_matrix, truth: Truth) -> None:
        self._width = rows.shape[1]
        self._models = []
        for column in truth.T:
            terms = _telling_terms(rows, column, TERMS_FOR_TREES)
            self._models.append((clone(estimator).fit(rows[:, terms], column), terms))

    def margins(self, rows: csr_matrix) -> Floats:
        return np.column_stack(
            [
                model.decision_function(rows[:, terms])
                if isinstance(model, GradientBoostingClassifier)
                else model.predict_proba(rows[:, terms])[:, 1]
                for model, terms in self._models
            ]
        )

    def export(self, graph: Graph) -> str:
        used = np.unique(np.concatenate([terms for _, terms in self._models]))
        trees = describe_trees(
            Tree(tree, inputs, np.array([label]), votes)
            for label, (model, terms) in enumerate(self._models)
            for tree, inputs, votes in _parts(model, used.searchsorted(terms))
        )
        return add_trees(graph, graph.dense(used, self._width), trees)


def _parts(model: Any, terms: NDArray[np.intp]) -> list[tuple[Any, NDArray[np.intp], Floats]]:
    """Each tree, the terms that its features stand for, and what each leaf adds to the margin."""
    if isinstance(model, GradientBoostingClassifier):
        trees = [stage.tree_ for stage in model.estimators_[:, 0]]
        return [(tree, terms, model.learning_rate * tree.value[:, 0, 0]) for tree in trees]
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    features = getattr(model, "estimators_features_", [slice(None)] * len(trees))
    return [
        (tree, terms[own], tree.value[:, 0, 1] / len(trees))
        for tree, own in zip(trees, features, strict=True)
    ]


class MlKnn:
    """Zhang and Zhou's ML-kNN: a label's odds, given how many of the nearest posts carry it."""

    def __init__(self, rows: csr_matrix, truth: Truth) -> None:
        self._width, self._truth = rows.shape[1], truth
        telling = [_telling_terms(rows, column, TERMS_FOR_NEIGHBOURS) for column in truth.T]
        self._terms = np.unique(np.concatenate(telling))
        self._known = normalize(rows[:, self._terms]).T.toarray()
        self._k = min(NEIGHBOURS, len(truth) - 1)
        counts = self._counts(rows, leave_own_out=True)

        def log_joint(counts: NDArray[np.int64]) -> Floats:
            likelihood = (np.bincount(counts, minlength=self._k + 1) + 1) / (
                len(counts) + self._k + 1
            )
            joint: Floats = np.log((len(counts) + 1) * likelihood)
            return joint

        self._log_odds = np.column_stack(
            [
                log_joint(count[column]) - log_joint(count[~column])
                for count, column in zip(counts.T, truth.T, strict=True)
            ]
        )

    def _counts(self, rows: csr_matrix, leave_own_out: bool = False) -> NDArray[np.int64]:
        counts, chosen = [], rows[:, self._terms].astype(np.float64)
        for first in range(0, rows.shape[0], 500):  # all pairs at once would not fit in memory
            # Rounding makes equally near posts tie, here as in the graph. The earlier one wins.
            cosines = (chosen[first : first + 500] @ self._known).astype(np.float32)
            if leave_own_out:
                np.fill_diagonal(cosines[:, first:], -1)
            nearest = np.argsort(-cosines, kind="stable")[:, : self._k]
            counts.append(self._truth[nearest].sum(axis=1))
        return np.vstack(counts)

    def margins(self, rows: csr_matrix) -> Floats:
        return np.take_along_axis(self._log_odds, self._counts(rows), axis=0)

    def export(self, graph: Graph) -> str:
        wide = partial(graph.add, "Cast", to=TensorProto.DOUBLE)
        cosines = graph.add(
            "MatMul", wide(graph.dense(self._terms, self._width)), wide(self._known)
        )
        rounded = graph.add("Cast", cosines, to=TensorProto.FLOAT)
        nearest = graph.add("TopK", rounded, np.array([self._k], np.int64))
        theirs = graph.add("Gather", self._truth.astype(np.int64), nearest)
        counts = graph.add("ReduceSum", theirs, np.array([1], np.int64), keepdims=0)
        return graph.add("GatherElements", self._log_odds.astype(np.float32), counts)


Learner = Callable[[csr_matrix, Truth], Classifier]
CLASSIFIERS: dict[str, Learner] = {
    "ml-knn": MlKnn,
    "decision-tree": partial(Trees, DecisionTreeClassifier(random_state=0)),
    "random-forest": partial(Trees, RandomForestClassifier(random_state=0)),
    # Starting from zero leaves nothing to export but the trees.
    "gradient-boosting": partial(Trees, GradientBoostingClassifier(init="zero", random_state=0)),
    "bagging": partial(Trees, BaggingClassifier(random_state=0)),
    "naive-bayes": partial(Linear, MultinomialNB(alpha=0.05)),
    "linear-svm": partial(Linear, LinearSVC(C=0.4, dual=True, random_state=0)),
}
