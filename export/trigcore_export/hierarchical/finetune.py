"""Fine-tune the encoder on windows, each with its work's labels, and take their features."""

import time
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, get_scheduler

from trigcore_export.hierarchical.classifier import BATCH, WindowClassifier, load_classifier
from trigcore_export.hierarchical.store import Integers, Tokens
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.hardware import mixed_precision, training_device
from trigcore_export.training.progress import note, track
from trigcore_export.training.works import Works

OUTPUT_LEARNING_RATE = 1e-3
# Windows are sorted by length among this many, so that little time goes to padding.
SORTED_TOGETHER = 64 * BATCH
WARM_UP_SHARE = 0.06
SECONDS_BETWEEN_SAVES = 600
_STATE = "fine-tuning.pt"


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
    steps = settings["epochs"] * per_epoch
    rates = {model.encoder: settings["learning_rate"], model.output: OUTPUT_LEARNING_RATE}
    groups = [{"params": part.parameters(), "lr": rate} for part, rate in rates.items()]
    optimiser = torch.optim.Adam(groups, fused=True)
    schedule = get_scheduler("linear", optimiser, int(WARM_UP_SHARE * steps), steps)
    parts = {"model": model, "optimiser": optimiser, "schedule": schedule}
    if (checkpoint.folder / _STATE).exists():
        for name, state in torch.load(checkpoint.folder / _STATE, "cpu").items():
            parts[name].load_state_dict(state)

    done, saved_at, losses = schedule.last_epoch, time.monotonic(), 0.0
    for step in track(range(done, steps), f"Fine-tuning on {device.type}", steps, done):
        epoch, place = divmod(step, per_epoch)
        if place == 0 or step == done:
            batches = epoch_batches(
                windows, tokens, np.random.default_rng([settings["seed"], epoch])
            )
            first, losses = step, 0.0
        # Seeding each step makes a resumed run the same as an unbroken one.
        torch.manual_seed(settings["seed"] + step)
        rows = tokens.work_of[batches[place]]
        truth, known = (torch.from_numpy(a[rows]).to(device) for a in (works.truth, works.known))
        logits = model([tokens[window] for window in batches[place]])
        loss = binary_cross_entropy_with_logits(logits, truth.float(), known.float())
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses += loss.item()
        if ends_epoch := place == per_epoch - 1:
            note(f"Epoch {epoch + 1}: loss {losses / (step + 1 - first):.4f}")
        if ends_epoch or time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
            with checkpoint.writing(_STATE) as path:
                torch.save({name: part.state_dict() for name, part in parts.items()}, path)
            saved_at = time.monotonic()
    return model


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
    """Where an output starts, so that no steps are spent on learning that its label is rare."""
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
