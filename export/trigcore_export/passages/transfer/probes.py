"""Linear outputs on fixed features, by multiple-instance learning.

A work's rows with one target form a bag, whose odds are the sum of theirs. So a positive bag needs
only one row that shows the label. Each fold's model and the final one are trained side by side.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import softplus

from trigcore_export.graphs.rounding import Floats
from trigcore_export.passages.transfer.sample import IGNORED, Targets
from trigcore_export.training.finetune import fine_tune
from trigcore_export.training.works import Flags

STEPS, LEARNING_RATE = 80, 0.2
# A missed scene costs more than a false one.
POSITIVE_WEIGHT = 4.0
# Keeps a bag's odds within float32.
_LARGEST_LOGIT = 40.0


@dataclass(frozen=True)
class Freedom:
    """Standard deviations of the priors that hold an output near where it starts."""

    weights: float
    """In logits, for a typical row."""
    scale: float
    bias: float = 2.0


@dataclass(frozen=True)
class Probes:
    """The final model's logit is `scale * start + features @ weights + bias`, for each label."""

    scale: Tensor
    weights: Tensor
    bias: Tensor
    held_out: Floats
    """Each row's logits from the model that did not learn from its work."""


def fit_probes(
    features: Tensor,
    start: Tensor,
    targets: Targets,
    work_of: NDArray[np.intp],
    learns_from: Flags,
    freedom: Freedom,
    state: Path,
    offsets: Tensor | float = 0.0,
) -> Probes:
    """`features` are by label, row and feature, and `start` is logits by label, row and model.

    Features that all labels share, or logits that all models share, have length 1 on that axis.
    `offsets` are added to the logits in training only: they are another model's share of them.
    """
    labels, (works, models), width = len(start), learns_from.shape, features.shape[2]
    centre, usual = features.mean(dim=1, keepdim=True), start.mean(dim=1, keepdim=True)
    size = features.var(dim=1, correction=0).sum(dim=1).sqrt().clamp(min=1e-6)[:, None, None]
    # Each is counted in standard deviations of its prior.
    moves = [torch.zeros(labels, n, models, requires_grad=True) for n in (1, width, 1)]

    def coefficients() -> tuple[Tensor, Tensor, Tensor]:
        stretch, weights = freedom.scale * moves[0], freedom.weights * moves[1] / size
        return 1 + stretch, weights, freedom.bias * moves[2] - stretch * usual - centre @ weights

    def logits() -> Tensor:
        scale, weights, bias = coefficients()
        rows = "nf" if len(features) == 1 else "lnf"
        return scale * start + torch.einsum(f"{rows},lfm->lnm", features.squeeze(0), weights) + bias

    # For each label: a negative and a positive bag for each work, and one for the ignored rows.
    bags = torch.from_numpy(np.where(targets.T == IGNORED, 2 * works, 2 * work_of + targets.T))
    bags = bags[..., None].expand(-1, -1, models)

    def totals(values: Tensor) -> Tensor:
        summed = torch.zeros(labels, 2 * works + 1, models).scatter_add(1, bags, values)
        return summed[:, :-1].reshape(labels, works, 2, models)

    counted = (totals(torch.ones(bags.shape)) > 0) & torch.from_numpy(learns_from)[:, None]
    worth = counted * torch.tensor([[1], [POSITIVE_WEIGHT]])
    signs = torch.tensor([[1.0], [-1.0]])

    def loss_at(_: int) -> Tensor:
        odds = totals((logits() + offsets).clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()) + ~counted
        misfit: Tensor = (worth * softplus(signs * odds.log())).sum()
        loss: Tensor = (misfit + torch.cat(moves, dim=1).square().sum() / 2) / (labels * models)
        return loss

    groups = [{"params": moves[::2]}, {"params": moves[1], "lr": 2 * LEARNING_RATE / width**0.5}]
    optimizer = torch.optim.Adam(groups, LEARNING_RATE, betas=(0.8, 0.95))
    fine_tune(optimizer, loss_at, STEPS, state, name=f"Training the {state.stem}")
    with torch.no_grad():
        scale, weights, bias = (each[..., -1] for each in coefficients())
        unseen_by = torch.from_numpy(learns_from.argmin(axis=1)[work_of])
        held_out = logits()[:, torch.arange(len(work_of)), unseen_by].T.numpy()
    return Probes(scale[:, 0], weights, bias[:, 0], held_out)
