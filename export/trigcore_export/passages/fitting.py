"""Train a `WindowModel`, and ask it about many texts. Both use a GPU if there is one."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from trigcore_export.passages.network import WindowModel, like_lengths
from trigcore_export.training.hardware import mixed_precision, training_device
from trigcore_export.training.saving import writing

log = logging.getLogger(__name__)

HEAD_LEARNING_RATE = 1e-3
WARM_UP = 0.06
CHECKPOINT_STEPS = 200
READING_BATCH_TOKENS = 50_000


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch_tokens: int
    learning_rate: float
    layer_decay: float
    """Each layer learns this much as fast as the one above."""
    tunes_words: bool = False
    """Whether the embeddings learn too, which takes much text."""
    temperature: float = 1.0
    """The logits are divided by this in the loss."""
    share: float = 1.0
    """Of the texts, how many each epoch draws. The more topics one shows, the likelier it is."""


def fit(
    model: WindowModel,
    plan: Plan,
    texts: Sequence[str],
    targets: NDArray[np.float32],
    weights: NDArray[np.float32],
    checkpoint: Path,
) -> None:
    """`targets` are probabilities, and `weights` how much each counts. Resumes if it can."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a kernel for every shape
    device = training_device()
    model.vote.bias.data = plan.temperature * torch.from_numpy(targets.mean(axis=0)).logit(1e-3)
    model.to(device).train()
    tokens = model.tokenise(texts)
    batches = list(draw_batches(tokens, targets, plan))
    optimizer, steps = _optimizer(model, plan), len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP, (steps - step) / (1 - WARM_UP)) / steps
    )
    inputs, wanted, counted = (torch.from_numpy(a).to(device) for a in (tokens, targets, weights))
    parts: dict[str, Any] = {"model": model, "optimizer": optimizer, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, map_location=device).items():
            parts[name].load_state_dict(state)
    mean_batch = sum(len(chosen) for chosen, _ in batches) / steps
    losses: list[Tensor] = []
    for chosen, length in batches[schedule.last_epoch :]:
        rows = torch.from_numpy(chosen).to(device, non_blocking=True)
        with mixed_precision(device):
            logits = model(inputs[rows, :length]) / plan.temperature
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, wanted[rows], counted[rows] / mean_batch, reduction="sum"
        )
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.detach())
        if (step := schedule.last_epoch) % CHECKPOINT_STEPS == 0:
            log.info("step %d of %d: loss %.3f", step, steps, torch.stack(losses).mean())
            losses.clear()
            with writing(checkpoint) as path:
                torch.save({name: part.state_dict() for name, part in parts.items()}, path)
    model.eval().cpu()


def draw_batches(
    tokens: NDArray[np.int32], targets: NDArray[np.float32], plan: Plan
) -> Iterator[tuple[NDArray[np.intp], int]]:
    """The rows and length of each batch of each epoch."""
    chance = np.random.default_rng(0)
    for _ in range(plan.epochs):
        # A race at random speeds is a weighted draw that picks no text twice.
        speeds = targets.sum(axis=1) / chance.exponential(size=len(targets))
        drawn = np.argsort(-speeds)[: round(plan.share * len(targets))]
        epoch = like_lengths(tokens[drawn], plan.batch_tokens, chance)
        for turn in chance.permutation(len(epoch)):
            rows, length = epoch[turn]
            yield drawn[rows], length


def _optimizer(model: WindowModel, plan: Plan) -> torch.optim.Optimizer:
    layers = [model.bert.embeddings] * plan.tunes_words + list(model.bert.encoder.layer)
    model.bert.requires_grad_(False)
    groups = [
        {
            "params": layer.requires_grad_(True).parameters(),
            "lr": plan.learning_rate * plan.layer_decay**depth,
        }
        for depth, layer in enumerate(reversed(layers))
    ]
    head = [each for name, each in model.named_parameters() if not name.startswith("bert.")]
    return torch.optim.AdamW([*groups, {"params": head, "lr": HEAD_LEARNING_RATE}], fused=True)


@torch.no_grad()
def predict(model: WindowModel, texts: Sequence[str]) -> NDArray[np.float32]:
    device = training_device()
    tokens = model.tokenise(texts)
    logits = np.empty((len(texts), model.vote.out_features), dtype=np.float32)
    model.to(device)
    with mixed_precision(device):
        for rows, length in like_lengths(tokens, READING_BATCH_TOKENS):
            logits[rows] = model(torch.from_numpy(tokens[rows, :length]).to(device)).cpu().numpy()
    model.cpu()
    return logits
