"""Many small networks of one shape, trained side by side. None sees another's gradient."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from trigcore.pipelines.topics.features import Arrays, Floats
from trigcore_export.hardware import training_device
from trigcore_export.progress import track
from trigcore_export.works import Flags

Layers = list[Floats]
"""Weights (network, input, output) and biases (network, 1, output), in turn."""

BATCH, LEARNING_RATE = 64, 1e-3
ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Task:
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
    chunks = torch.from_numpy(inputs).split(ROWS_AT_ONCE)
    return torch.cat([_logits(tensors, chunk, 0).sigmoid() for chunk in chunks]).numpy()


def fit(
    task: Task, hidden: Sequence[int], dropout: float, epochs: int, seed: int, stage: str
) -> Layers:
    """Each network as it was after its best epoch. Dropout spares the last hidden layer."""
    torch.manual_seed(seed)
    chance, device = np.random.default_rng(seed), training_device()
    _, count, outputs = task.truth.shape
    layers = [
        torch.empty(count, rows, width).uniform_(-1, 1).div(math.sqrt(fan_in)).to(device)
        for fan_in, width in pairwise([task.inputs.shape[1], *hidden, outputs])
        for rows in (fan_in, 1)
    ]
    best, least = [layer.clone() for layer in layers], torch.full([count], math.inf, device=device)
    optimiser = torch.optim.Adam(
        [layer.requires_grad_() for layer in layers], LEARNING_RATE, fused=True
    )

    def losses(rows: NDArray[np.intp], dropout: float) -> torch.Tensor:
        inputs, truth, weights = (
            torch.from_numpy(array[rows]).to(device, torch.float32)
            for array in (task.inputs, task.truth, task.weights)
        )
        return torch.nn.functional.binary_cross_entropy_with_logits(
            _logits(layers, inputs, dropout), truth, weights, reduction="none"
        ).sum(dim=(0, 2))

    for _ in track(range(epochs), stage, epochs):
        for rows in _batches(chance.permutation(np.flatnonzero(~task.is_validation)), BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(losses(rows, dropout).sum() / BATCH)
            optimiser.step()
        with torch.no_grad():
            held_out = _batches(np.flatnonzero(task.is_validation), ROWS_AT_ONCE)
            loss = torch.stack([losses(rows, 0) for rows in held_out]).sum(dim=0)
            improved = loss <= least
            least[improved] = loss[improved]
            for kept, layer in zip(best, layers, strict=True):
                kept[improved] = layer[improved]
    return [layer.cpu().numpy() for layer in best]


def _batches(rows: NDArray[np.intp], size: int) -> list[NDArray[np.intp]]:
    return np.split(rows, range(size, len(rows), size))
