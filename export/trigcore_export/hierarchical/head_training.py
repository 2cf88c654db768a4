"""Train the LSTMs on the encoder's features, and keep each label's best epoch."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits

from trigcore_export.hierarchical.classifier import BATCH
from trigcore_export.hierarchical.finetune import prior_logits
from trigcore_export.hierarchical.heads import LONGEST_RUN, LabelHeads
from trigcore_export.hierarchical.store import Features, Integers
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.hardware import training_device
from trigcore_export.training.progress import note, track
from trigcore_export.training.thresholds import Scores, best_threshold, f1_score
from trigcore_export.training.works import Flags, Works

LEARNING_RATE = 0.01
# On PAN's corpus, labels 15 to 32 and no others are rarer than this.
RARE_SHARE = 0.015
SAMPLE_WORKS = 2000
HEADS = "heads.safetensors"
_STATE = "heads-so-far.pt"


def train_heads(checkpoint: Checkpoint, works: Works, features: Features) -> None:
    checkpoint.step(
        HEADS, lambda path: save_file(_train(checkpoint, works, features).state_dict(), path)
    )
    (checkpoint.folder / _STATE).unlink(missing_ok=True)


def load_heads(path: Path) -> LabelHeads:
    state = load_file(path)
    heads = LabelHeads(len(state["reading"]), len(state["centre"]))
    heads.load_state_dict(state)
    return heads


def positive_weights(positives: Integers, known: Integers) -> NDArray[np.float64]:
    """For a rare label, its negatives over its positives. For any other, 1."""
    is_rare = (positives > 0) & (positives < RARE_SHARE * known)
    return np.where(is_rare, (known - positives) / np.maximum(positives, 1), 1.0)


def _train(checkpoint: Checkpoint, works: Works, features: Features) -> LabelHeads:
    seed, epochs = checkpoint.settings["seed"], checkpoint.settings["head_epochs"]
    training = np.flatnonzero(~works.is_validation & (features.counts > 0))
    validation = np.flatnonzero(works.is_validation & (features.counts > 0))
    counts = (flags[training].sum(axis=0) for flags in (works.truth, works.known))
    weights = torch.tensor(positive_weights(*counts), dtype=torch.float32)
    heads = _untrained(works, features, training, seed)
    heads.output_bias.data[:, 0, 0] = prior_logits(works, training) + weights.log()
    device = training_device()
    heads, weights = heads.to(device), weights.to(device)
    optimiser = torch.optim.SGD(heads.parameters(), LEARNING_RATE)
    # For each label, the best epoch's F1 and negated loss: the loss breaks ties.
    best, best_results, done = deepcopy(heads), [(-1.0, 0.0)] * len(works.labels), 0
    if (checkpoint.folder / _STATE).exists():
        latest, kept, best_results, done = torch.load(checkpoint.folder / _STATE, device)
        heads.load_state_dict(latest)
        best.load_state_dict(kept)

    def losses(logits: torch.Tensor, rows: Integers) -> torch.Tensor:
        """One for each label, so that each head learns as it would alone."""
        truth, known = (torch.from_numpy(a[rows]).to(logits) for a in (works.truth, works.known))
        return binary_cross_entropy_with_logits(
            logits, truth, known, pos_weight=weights, reduction="none"
        ).mean(dim=0)

    for epoch in range(done, epochs):
        batches = _batches(np.random.default_rng([seed, epoch]).permutation(training))
        for rows in track(batches, f"LSTMs, epoch {epoch + 1}", len(batches)):
            logits = heads([features.of_work(row) for row in rows])
            torch.autograd.backward(losses(logits, rows).sum())
            optimiser.step()
            optimiser.zero_grad()
        with torch.no_grad():
            logits = torch.cat([heads([*map(features.of_work, b)]) for b in _batches(validation)])
            scores = logits.sigmoid().cpu().numpy()
            for label, loss in enumerate(losses(logits, validation).tolist()):
                known = works.known[validation, label]
                f1 = _best_f1(works.truth[validation, label][known], scores[known, label])
                if (f1, -loss) > best_results[label]:
                    best_results[label] = f1, -loss
                    for kept, latest in zip(best.parameters(), heads.parameters(), strict=True):
                        kept[label] = latest[label]
        note(f"Best macro F1 on validation so far: {np.mean([f1 for f1, _ in best_results]):.4f}")
        with checkpoint.writing(_STATE) as path:
            torch.save([heads.state_dict(), best.state_dict(), best_results, epoch + 1], path)
    return best.cpu()


def _best_f1(truth: Flags, scores: Scores) -> float:
    return float(f1_score(truth, scores >= best_threshold(truth, scores))) if truth.any() else 0.0


def _untrained(works: Works, features: Features, training: Integers, seed: int) -> LabelHeads:
    torch.manual_seed(seed)
    heads = LabelHeads(len(works.labels), features.width)
    rows = np.random.default_rng(seed).permutation(training)[:SAMPLE_WORKS]
    sample = np.vstack([features.of_work(row)[:LONGEST_RUN] for row in rows])
    heads.centre = torch.from_numpy(sample.mean(axis=0))
    heads.spread = torch.from_numpy(sample.std(axis=0) + 1e-3)
    # An LSTM is unreliable on sequences longer than nearly all those that it trained on.
    usual = int(np.quantile(features.counts[training], 0.99, method="higher"))
    heads.longest_run = torch.tensor(min(usual, LONGEST_RUN))
    return heads


def _batches(rows: Integers) -> list[Integers]:
    return [rows[at : at + BATCH] for at in range(0, len(rows), BATCH)]
