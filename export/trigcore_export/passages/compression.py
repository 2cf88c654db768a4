"""Round the judge's weights so coarsely that they deflate to about four bits each.

Each column's rounding error is made up for in the columns not yet rounded, by how the matrix's
inputs vary together (GPTQ: Frantar et al., 2023).
"""

from collections import defaultdict
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from trigcore_export.graphs.rounding import REDUCED_RANGE
from trigcore_export.passages.graph import Rounded
from trigcore_export.passages.network import WindowModel, like_lengths

# Steps of the grid in one standard deviation of a row. Each doubling costs a bit.
STEPS_PER_DEVIATION = 4.0
DAMPING = 0.02
BLOCK = 128


def _scales(matrix: Tensor) -> Tensor:
    coarse = matrix.std(dim=1, keepdim=True) / STEPS_PER_DEVIATION
    return torch.maximum(coarse, matrix.abs().amax(1, keepdim=True) / REDUCED_RANGE).clamp(1e-12)


def _compensated(matrix: Tensor, covariance: Tensor) -> Tensor:
    """`matrix` is in steps of the grid."""
    order = covariance.diag().argsort(descending=True)  # the largest inputs have the most help
    covariance = covariance[order][:, order].double()
    covariance += DAMPING * covariance.diag().median() * torch.eye(len(order))
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
    spread = torch.linalg.cholesky(inverse, upper=True).float()
    columns = matrix.T[order].contiguous()
    for start in range(0, len(columns), BLOCK):
        stop = min(start + BLOCK, len(columns))
        errors = torch.empty_like(columns[start:stop])
        for at in range(start, stop):
            columns[at] -= spread[start:at, at] @ errors[: at - start]
            rounded = columns[at].round().clamp(-REDUCED_RANGE, REDUCED_RANGE)
            errors[at - start] = (columns[at] - rounded) / spread[at, at]
            columns[at] = rounded
        columns[stop:] -= spread[start:stop, stop:].T @ errors
    return columns[order.argsort()].T


@torch.no_grad()
def round_coarsely(model: WindowModel, samples: NDArray[np.int32]) -> Rounded:
    """`samples` are typical windows, in tokens."""
    covariances: dict[str, Tensor] = defaultdict(lambda: torch.zeros(()))

    def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, 1)
        covariances[name] = covariances[name] + rows.T @ rows

    hooks = [
        module.register_forward_pre_hook(partial(note, f"{name}.weight"))
        for name, module in model.layers.named_modules(prefix="layers")
        if isinstance(module, nn.Linear)
    ]
    for rows, length in like_lengths(samples, 2048):
        model(torch.from_numpy(samples[rows, :length]))
    for hook in hooks:
        hook.remove()

    rounded = {}
    for name in ("words.weight", *covariances):
        matrix = model.get_parameter(name)
        scales = _scales(matrix)
        steps = matrix / scales
        steps = _compensated(steps, covariances[name]) if name in covariances else steps.round()
        rounded[name] = steps.to(torch.int8).numpy(), scales.numpy()
    return rounded
