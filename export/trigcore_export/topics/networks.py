"""Many small networks of one shape, trained side by side. They share no weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from trigcore.pipelines.topics.features import Arrays, Floats
from trigcore_export.training.hardware import training_device
from trigcore_export.training.progress import track
from trigcore_export.training.works import Flags

Layers = list[Floats]
"""Weights (network, input, output) and biases (network, 1, output), in turn."""

BATCH = 64
# A small corpus gets smaller batches, so that an epoch still has this many steps.
FEWEST_STEPS = 20
ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Architecture:
    hidden: tuple[int, ...]
    learning_rate: float
    dropout: float = 0
    """After each hidden layer but the last."""


@dataclass(frozen=True)
class Dataset:
    """`truth` and `weights` are indexed by work, network and output. A weight of 0 hides a cell."""

    inputs: Floats
    truth: Flags
    weights: Floats
    is_validation: Flags


def name_layers(layers: Layers) -> dict[str, Any]:
    return {f"layer{number}": layer for number, layer in enumerate(layers)}


def named_layers(arrays: Arrays) -> Layers:
    return [array for name, array in arrays.items() if name.startswith("layer")]


def _logits(layers: Sequence[torch.Tensor], inputs: torch.Tensor, dropout: float) -> torch.Tensor:
    values, last = inputs.expand(len(layers[0]), -1, -1), len(layers) // 2 - 1
    for depth, (weights, biases) in enumerate(zip(layers[::2], layers[1::2], strict=True)):
        values = torch.baddbmm(biases, values, weights)
        if depth < last:
            values = values.relu()
        if depth < last - 1:
            values = torch.nn.functional.dropout(values, dropout)
    return values.transpose(0, 1)


def predict(layers: Layers, inputs: Floats) -> Floats:
    """Scores by row, network and output."""
    tensors = [torch.from_numpy(array) for array in layers]
    chunks = torch.split(torch.from_numpy(inputs), ROWS_AT_ONCE)
    return torch.cat([_logits(tensors, chunk, 0).sigmoid() for chunk in chunks]).numpy()


def fit(dataset: Dataset, architecture: Architecture, epochs: int, seed: int, stage: str) -> Layers:
    torch.manual_seed(seed)
    rng, device = np.random.default_rng(seed), training_device()
    _, count, outputs = dataset.truth.shape
    layers = [
        torch.empty(count, rows, width).uniform_(-1, 1).div(math.sqrt(fan_in)).to(device)
        for fan_in, width in pairwise([dataset.inputs.shape[1], *architecture.hidden, outputs])
        for rows in (fan_in, 1)
    ]
    trained = [layer.requires_grad_() for layer in layers]
    optimiser = torch.optim.Adam(trained, architecture.learning_rate, fused=True)
    learn_from = np.flatnonzero(~dataset.is_validation)
    steps = min(max(math.ceil(len(learn_from) / BATCH), FEWEST_STEPS), len(learn_from))
    for _ in track(range(epochs), stage, epochs):
        for rows in np.array_split(rng.permutation(learn_from), steps):
            inputs, truth, weights = (
                torch.from_numpy(array[rows]).to(device, torch.float32)
                for array in (dataset.inputs, dataset.truth, dataset.weights)
            )
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                _logits(layers, inputs, architecture.dropout), truth, weights, reduction="sum"
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss / len(rows))
            optimiser.step()
    return [layer.detach().cpu().numpy() for layer in layers]
