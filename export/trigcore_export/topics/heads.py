"""The second stage: a network for each label, its errors weighted by the paper's equation 2."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.topics.features import Floats
from trigcore_export.topics import networks
from trigcore_export.topics.groups import dominant_labels
from trigcore_export.topics.table import Table
from trigcore_export.training.thresholds import f1_score
from trigcore_export.training.works import Flags, Works

Variant = Literal["s", "e1", "e2", "tuned"]
Lambdas = NDArray[np.float64]
"""Each label's lambda. The higher it is, the less a miss costs."""

ARCHITECTURE = networks.Architecture(hidden=(128, 100, 32), learning_rate=3e-4, dropout=0.1)
TUNED_LAMBDAS = (1.0, 2.0, 4.0, 8.0, 16.0)
PAPERS_THRESHOLD = 0.5


def lambdas_to_try(variant: Variant, works: Works) -> list[Lambdas]:
    if variant == "e2":
        return [np.where(dominant_labels(works), 1.0, 2.0)]
    choices = TUNED_LAMBDAS if variant == "tuned" else [1.0]
    return [np.full(len(works.labels), choice) for choice in choices]


def loss_weights(truth: Flags, known: Flags, is_validation: Flags, lambdas: Lambdas) -> Floats:
    """Equation 2, over the training works that are sure of each label."""
    total, positives = known[~is_validation].sum(axis=0), truth[~is_validation].sum(axis=0)
    absent, present = total / (total - positives).clip(1), total / (lambdas * positives.clip(1))
    weights: Floats = np.where(truth, present.astype(np.float32), absent.astype(np.float32)) * known
    return weights


def fit_heads(
    table: Table, inputs: Floats, works: Works, lambdas: Lambdas, epochs: int, seed: int
) -> networks.Layers:
    truth, known = works.truth[table.work_of], works.known[table.work_of]
    weights = loss_weights(truth, known, table.is_validation, lambdas)
    dataset = networks.Dataset(inputs, truth[:, :, None], weights[:, :, None], table.is_validation)
    stage = f"Label networks, lambda {lambdas.max():g}"
    return networks.fit(dataset, ARCHITECTURE, epochs, seed, stage)


def score_validation(table: Table, inputs: Floats, layers: networks.Layers) -> Floats:
    return table.by_work(networks.predict(layers, inputs[table.is_validation])[:, :, 0])


def choose_best(validation: Works, tried: Sequence[Floats]) -> NDArray[np.intp]:
    """For each label, the index of the scores with the best F1. Ties go to the lowest lambda."""
    warned = ((scores >= PAPERS_THRESHOLD) & validation.known for scores in tried)
    f1 = [f1_score(validation.truth, each) for each in warned]
    return np.asarray(np.argmax(f1, axis=0))
