"""Train a model on a `TrainingSet`: which texts it sees, and what it is asked to give for them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from trigcore_export.passages.network import like_lengths
from trigcore_export.passages.training_set import Floats, TrainingSet
from trigcore_export.training.finetune import fine_tune, linear_schedule

TEMPERATURE = 2.0
OUTPUT_LEARNING_RATE = 1e-3
# How likely a text with no label is drawn, beside one that shows a label of middling rarity.
PLAIN_TEXT = 0.12


@dataclass(frozen=True)
class Stage:
    draws: Mapping[str, int]
    """How many texts it sees from each source."""
    learning_rate: float
    batch_tokens: int
    last_rate: float = 0.0
    """The share of the learning rate that is left at the end."""
    seed: int = 0
    rounds: int = 9
    """It learns from the data of this many rounds of mining and writing."""
    from_rounded: bool = False
    """It starts from the earlier stages' weights as a bundle holds them."""


def draw(texts: TrainingSet, stage: Stage) -> NDArray[np.intp]:
    """Rows, with repeats. The rarer the labels that a text shows, the likelier it is."""
    chance, drawn = np.random.default_rng(stage.seed), []
    for source, count in stage.draws.items():
        rows = np.flatnonzero(texts.sources == source)
        if len(rows):
            shown = texts.probabilities()[rows, :-1]
            rarity = (shown.mean(axis=0) / 0.01).clip(0.15, None) ** -0.5
            weights = PLAIN_TEXT + (np.sqrt(shown) * (shown > 0.02) * rarity).max(axis=1)
            # Systematic sampling: each text comes as near to its expected count as can be.
            order = chance.permutation(len(rows))
            points = (chance.random() + np.arange(count)) * weights.sum(dtype=np.float64) / count
            drawn.append(rows[order[weights[order].cumsum(dtype=np.float64).searchsorted(points)]])
    return np.concatenate(drawn)


def window_loss(logits: Tensor, targets: Floats, teacher_logits: Floats) -> Tensor:
    """Log loss against the labels and the teacher, summed. A label overrules the teacher."""
    wanted, taught = (torch.from_numpy(a).to(logits.device) for a in (targets, teacher_logits))
    overruled = ((wanted == 1) & (taught < 0)) | ((wanted == 0) & (taught > 0))
    follows = ~taught.isnan() & ~overruled & ~((wanted > 0) & (taught < -3))
    softened = (taught.nan_to_num() / TEMPERATURE).sigmoid()
    imitation = binary_cross_entropy_with_logits(
        logits / TEMPERATURE, softened, follows * TEMPERATURE, reduction="sum"
    )
    weights = ~wanted.isnan() * (1 + (wanted == 1)) * (1 - 0.5 * follows)
    return imitation + binary_cross_entropy_with_logits(
        logits, wanted.nan_to_num(), weights, reduction="sum"
    )


def fit(
    model: nn.Module,
    stage: Stage,
    texts: TrainingSet,
    tokenise: Callable[[Sequence[str]], NDArray[np.int32]],
    state: Path,
) -> None:
    """Trains the parameters that require gradients. Resumes from `state` if it can."""
    drawn = draw(texts, stage)
    tokens = tokenise([texts.texts[row] for row in drawn])
    chance = np.random.default_rng(stage.seed)
    batches = like_lengths(tokens, stage.batch_tokens, chance)
    order, usual_size = chance.permutation(len(batches)), len(drawn) / len(batches)
    device = next(model.parameters()).device

    def loss_at(step: int) -> Tensor:
        chosen, length = batches[order[step]]
        logits = model(torch.from_numpy(tokens[chosen, :length]).to(device))
        rows = drawn[chosen]
        return window_loss(logits, texts.targets[rows], texts.teacher_logits[rows]) / usual_size

    learning = {name: each for name, each in model.named_parameters() if each.requires_grad}
    outputs: list[nn.Parameter] = [
        learning.pop(name) for name in list(learning) if name.startswith(("vote", "focus", "sal"))
    ]
    groups = [
        {"params": list(learning.values()), "lr": stage.learning_rate},
        {"params": outputs, "lr": OUTPUT_LEARNING_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    schedule = linear_schedule(len(batches), min(0.1, 40 / len(batches)), stage.last_rate)
    fine_tune(optimizer, loss_at, len(batches), state, schedule=schedule, name=state.stem)


@torch.no_grad()
def predict(model: nn.Module, tokens: NDArray[np.int32], batch_tokens: int = 8_000) -> Floats:
    device, batches = next(model.parameters()).device, like_lengths(tokens, batch_tokens)
    logits = [model(torch.from_numpy(tokens[rows, :n]).to(device)) for rows, n in batches]
    return torch.cat(logits).cpu().numpy()[np.concatenate([rows for rows, _ in batches]).argsort()]
