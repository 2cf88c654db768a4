"""scikit-learn's trees as one ONNX node."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trigcore_export.graphs.builder import TREES_DOMAIN, Graph


class Tree(NamedTuple):
    fitted: Any
    """An estimator's `tree_`."""
    inputs: NDArray[np.intp]
    """The column that each of its features is read from."""
    outputs: NDArray[np.intp]
    votes: NDArray[np.float64]
    """For each node, if it is a leaf, what it adds to each column in `outputs`."""


def describe_trees(trees: Iterable[Tree]) -> dict[str, NDArray[Any]]:
    """The attributes of a TreeEnsembleRegressor node that holds these trees."""
    parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for number, (tree, inputs, outputs, votes) in enumerate(trees):
        leaf = tree.children_left < 0
        nodes, voters = np.arange(len(leaf)), np.flatnonzero(leaf).repeat(len(outputs))
        for name, values in {
            "nodes_treeids": np.full_like(nodes, number),
            "nodes_nodeids": nodes,
            "nodes_modes": np.where(leaf, "LEAF", "BRANCH_LEQ"),
            "nodes_featureids": inputs[np.where(leaf, 0, tree.feature)],
            "nodes_values": _rounded_down(tree.threshold),
            "nodes_truenodeids": np.where(leaf, 0, tree.children_left),
            "nodes_falsenodeids": np.where(leaf, 0, tree.children_right),
            "target_treeids": np.full_like(voters, number),
            "target_nodeids": voters,
            "target_ids": np.resize(outputs, len(voters)),
            "target_weights": votes[leaf].ravel(),
        }.items():
            parts[name].append(values)
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}


def add_trees(graph: Graph, inputs: str, described: Mapping[str, NDArray[Any]]) -> str:
    lists = {name: values.tolist() for name, values in described.items()}
    targets = max(lists["target_ids"]) + 1
    return graph.add(
        "TreeEnsembleRegressor", inputs, domain=TREES_DOMAIN, n_targets=targets, **lists
    )


def _rounded_down(thresholds: NDArray[np.float64]) -> NDArray[np.float32]:
    """A float32 input is at most the result exactly when it is at most the float64 threshold."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
