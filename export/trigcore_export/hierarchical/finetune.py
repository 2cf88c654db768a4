"""Fine-tune the encoder on windows, each with its work's labels, then encode every window."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel

from trigcore_export.hierarchical.classifier import BATCH, WindowClassifier, load_classifier
from trigcore_export.hierarchical.store import Integers, Tokens
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.finetune import fine_tune, save_state
from trigcore_export.training.hardware import mixed_precision, training_device
from trigcore_export.training.progress import track
from trigcore_export.training.works import Works

OUTPUT_LEARNING_RATE = 1e-3
# Windows are sorted by length among this many, so that little time goes to padding.
SORTED_TOGETHER = 64 * BATCH
# With Adam's moments, roberta-base's state takes 1.5 GB.
SECONDS_BETWEEN_SAVES = 600
_STATE, _STATE_BY_NAME = "fine-tuning-state.pt", "fine-tuning.pt"


def fine_tuned(checkpoint: Checkpoint, works: Works, tokens: Tokens) -> Path:
    folder = checkpoint.step(
        "encoder", lambda path: _fine_tune(checkpoint, works, tokens).save(path)
    )
    (checkpoint.folder / _STATE).unlink(missing_ok=True)
    return folder


def _fine_tune(checkpoint: Checkpoint, works: Works, tokens: Tokens) -> WindowClassifier:
    settings, device = checkpoint.settings, training_device()
    windows = np.flatnonzero(~works.is_validation[tokens.work_of])
    model = _pretrained(checkpoint, prior_logits(works, tokens.work_of[windows]))
    per_epoch = -(-len(windows) // BATCH)
    rates = {model.encoder: settings["learning_rate"], model.output: OUTPUT_LEARNING_RATE}
    groups = [{"params": part.parameters(), "lr": rate} for part, rate in rates.items()]

    @lru_cache(maxsize=1)
    def batches(epoch: int) -> list[Integers]:
        return epoch_batches(windows, tokens, np.random.default_rng([settings["seed"], epoch]))

    def loss_at(step: int) -> torch.Tensor:
        batch = batches(step // per_epoch)[step % per_epoch]
        rows = tokens.work_of[batch]
        truth, known = (torch.from_numpy(a[rows]).to(device) for a in (works.truth, works.known))
        logits = model([tokens[window] for window in batch])
        return binary_cross_entropy_with_logits(logits, truth.float(), known.float())

    _migrate_state(checkpoint.folder, model)
    fine_tune(
        torch.optim.Adam(groups, fused=True),
        loss_at,
        settings["epochs"] * per_epoch,
        checkpoint.folder / _STATE,
        seed=settings["seed"],
        name=f"Fine-tuning on {device.type}",
        buffers=[model.output.centre],
        seconds_between_saves=SECONDS_BETWEEN_SAVES,
    )
    return model


def _migrate_state(folder: Path, model: WindowClassifier) -> None:
    """A run that trigcore 0.1 left unfinished holds a state dict for each of its parts."""
    if (folder / _STATE_BY_NAME).exists():
        parts = torch.load(folder / _STATE_BY_NAME, "cpu")
        model.load_state_dict(parts["model"])
        tensors = [*model.parameters(), model.output.centre]
        save_state(folder / _STATE, parts["schedule"]["last_epoch"], tensors, parts["optimiser"])
        (folder / _STATE_BY_NAME).unlink()


def _pretrained(checkpoint: Checkpoint, priors: torch.Tensor) -> WindowClassifier:
    settings = checkpoint.settings
    torch.manual_seed(settings["seed"])
    encoder = AutoModel.from_pretrained(
        settings["encoder"],
        dtype=torch.float32,
        # On a CPU, the fused kernel is the slower in training.
        attn_implementation="eager" if training_device().type == "cpu" else None,
    )
    encoder.get_input_embeddings().requires_grad_(not settings["freeze_embeddings"])
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout) and not settings["dropout"]:
            module.p = 0.0
    model = WindowClassifier(encoder, len(priors))
    model.output.bias.data.copy_(priors)
    return model.train()


def prior_logits(works: Works, rows: Integers) -> torch.Tensor:
    """Each label's base rate, as its first bias, so that no steps are spent on learning it."""
    positives, known = (flags[rows].sum(axis=0) for flags in (works.truth, works.known))
    return torch.tensor((positives + 1) / (known + 2), dtype=torch.float32).logit()


def epoch_batches(windows: Integers, tokens: Tokens, random: np.random.Generator) -> list[Integers]:
    order = random.permutation(windows)
    order = order[np.lexsort([tokens.lengths[order], np.arange(len(order)) // SORTED_TOGETHER])]
    return [order[at : at + BATCH] for at in random.permutation(range(0, len(order), BATCH))]


def extract_features(checkpoint: Checkpoint, encoder: Path, tokens: Tokens) -> Path:
    whole, growing = checkpoint.folder / "features", checkpoint.folder / "features.unfinished"
    if whole.exists():
        return whole
    model = load_classifier(encoder)
    starts = range(0, len(tokens), SORTED_TOGETHER)
    chunk_bytes = SORTED_TOGETHER * model.output.in_features * np.float32().itemsize
    with growing.open("ab") as file, mixed_precision(training_device()):
        done = file.tell() // chunk_bytes
        file.truncate(done * chunk_bytes)
        for start in track(starts[done:], "Encoding windows", len(starts), done):
            windows = [tokens[w] for w in range(start, min(start + SORTED_TOGETHER, len(tokens)))]
            file.write(model.features(windows).tobytes())
    return growing.replace(whole)
