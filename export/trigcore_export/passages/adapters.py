"""Train a base-size model on a CPU: its matrices stay fixed in int8, and learn low-rank changes.

That is LoRA on quantized weights. It takes half the time of training the matrices themselves, and
the model gets used to the rounded activations that it will be run with.
"""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from trigcore_export.graphs.rounding import REDUCED_RANGE, round_to_int8
from trigcore_export.passages.network import WindowModel

RANK = 32


def _packed(matrix: Tensor) -> Any:
    scales = torch.from_numpy(round_to_int8(matrix.numpy(), 1, REDUCED_RANGE)[1][:, 0]).double()
    with warnings.catch_warnings(action="ignore"):  # torch plans to move its int8 operators
        rounded = torch.quantize_per_channel(matrix, scales, 0 * scales.long(), 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None)


def _multiply(rows: Tensor, packed: Any) -> Tensor:
    """Each token is rounded on a scale of its own, since a few are far larger than the rest."""
    scales = torch.maximum(rows.amax(-1, True), -rows.amin(-1, True)).clamp(min=1e-20)
    product: Tensor = torch.ops.quantized.linear_dynamic(rows / scales, packed, False)
    return product.mul_(scales)


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: Any, transposed: Any) -> Tensor:
        context.transposed = transposed
        return _multiply(rows, matrix)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return _multiply(gradients[0], context.transposed), None, None


class Adapted(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.learns, self.bias = linear.weight.requires_grad, linear.bias
        rounded = np.multiply(*round_to_int8(linear.weight.detach().numpy(), 1, REDUCED_RANGE))
        self.weight = torch.from_numpy(rounded)
        self._matrix = _packed(self.weight)
        self._transposed = _packed(self.weight.T.contiguous()) if self.learns else None
        if self.learns:
            inputs = linear.in_features
            self.down = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, 1)
        outputs: Tensor = _Int8Product.apply(  # type: ignore[no-untyped-call]
            rows, self._matrix, self._transposed
        ).add_(self.bias)
        if self.learns:
            outputs = outputs.addmm_(rows @ self.down.T, self.up.T)
        return outputs.view(*inputs.shape[:2], -1)

    def merged(self) -> nn.Linear:
        linear = nn.Linear(self.weight.shape[1], len(self.weight), device="meta")
        linear.weight = nn.Parameter(self.weight + (self.up @ self.down if self.learns else 0))
        linear.bias = self.bias
        return linear


def add_adapters(model: WindowModel) -> None:
    """Each matrix that was to learn gets an adapter, which learns in its place."""
    torch.manual_seed(0)
    for name, module in list(model.layers.named_modules()):
        if isinstance(module, nn.Linear):
            model.layers.set_submodule(name, Adapted(module))


def merge_adapters(model: WindowModel) -> None:
    for name, module in list(model.named_modules()):
        if isinstance(module, Adapted):
            model.set_submodule(name, module.merged())
