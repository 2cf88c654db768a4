"""The first stage, which scores the groups.

Training works get out-of-fold scores. Otherwise the second stage would learn from scores far more
accurate than those that it gets for new works.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from trigcore.pipelines.topics.features import Floats
from trigcore_export.graphs.trees import Tree, describe_trees
from trigcore_export.topics import networks
from trigcore_export.topics.table import Table
from trigcore_export.training.progress import track
from trigcore_export.training.works import Flags

Fitted = tuple[Floats, dict[str, NDArray[Any]]]
"""Each row's scores, and the model that learnt from all the training works."""

FOLDS = 5
ARCHITECTURE = networks.Architecture(hidden=(100,), learning_rate=1e-3)
TREES = 100
# Full trees of PAN's size would not fit in an ONNX file.
MOST_LEAVES = 2048


def draw_folds(table: Table, seed: int) -> NDArray[np.intp]:
    """Each row's fold. Validation is a fold of its own, whose model is the one that is exported."""
    folds = np.random.default_rng(seed).permutation(table.work_of[-1] + 1) % FOLDS
    return np.where(table.is_validation, FOLDS, folds[table.work_of])


def fit_network(table: Table, truth: Flags, known: Flags, epochs: int, seed: int) -> Fitted:
    folds, inputs = draw_folds(table, seed), table.inputs()
    learns = folds[:, None] != np.arange(FOLDS + 1)
    weights = (learns[:, :, None] & known[:, None]).astype(np.float32)
    dataset = networks.Dataset(
        inputs, np.broadcast_to(truth[:, None], weights.shape), weights, table.is_validation
    )
    layers = networks.fit(dataset, ARCHITECTURE, epochs, seed, "Coarse classifier")
    scores = networks.predict(layers, inputs)[np.arange(len(folds)), folds]
    return scores, networks.name_layers([layer[FOLDS:] for layer in layers])


def fit_forest(table: Table, truth: Flags, threads: int, seed: int) -> Fitted:
    folds, scores = draw_folds(table, seed), np.zeros(truth.shape, np.float32)
    # On 0 and 1, squared error ranks splits as Gini does, and a leaf holds the groups' shares.
    forest = RandomForestRegressor(
        TREES, max_features="sqrt", max_leaf_nodes=MOST_LEAVES, n_jobs=threads, random_state=seed
    )
    for fold in track(np.unique(folds), "Coarse classifier", len(np.unique(folds))):
        learn, held = (folds != fold) & ~table.is_validation, folds == fold
        forest.fit(table.rows[learn], truth[learn] if truth.shape[1] > 1 else truth[learn, 0])
        scores[held] = forest.predict(table.rows[held]).reshape(-1, truth.shape[1])
    inputs, outputs = np.arange(table.rows.shape[1]), np.arange(truth.shape[1])
    trees = [member.tree_ for member in forest.estimators_]
    return scores, describe_trees(
        Tree(tree, inputs, outputs, tree.value[:, :, 0] / TREES) for tree in trees
    )
