"""Fine-tune the encoder on windows, each with its work's labels, and take their features."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import (
    AutoModelForSequenceClassification,
    PreTrainedModel,
    get_linear_schedule_with_warmup,
)

from trigcore.pipelines.hierarchical.encoder import pad
from trigcore_export.checkpoint import Checkpoint
from trigcore_export.hardware import mixed_precision, training_device
from trigcore_export.hierarchical.store import Integers, Tokens
from trigcore_export.progress import note, track
from trigcore_export.works import Works

BATCH = 8
# Windows are sorted by length among this many, so that little time goes to padding.
SORTED_TOGETHER = 64 * BATCH
WARM_UP_SHARE = 0.06
SECONDS_BETWEEN_SAVES = 600
_STATE = "fine-tuning.pt"


def load_encoder(folder: Path) -> PreTrainedModel:
    model: PreTrainedModel = AutoModelForSequenceClassification.from_pretrained(folder)
    torch.nn.Module.to(model, training_device())
    return model


def batch_of(model: PreTrainedModel, windows: Sequence[Integers]) -> dict[str, torch.Tensor]:
    padded = pad(windows, model.config.pad_token_id or 0)
    return {name: torch.from_numpy(array).to(model.device) for name, array in padded.items()}


def fine_tuned(checkpoint: Checkpoint, works: Works, tokens: Tokens) -> Path:
    folder = checkpoint.step(
        "encoder", lambda path: _fine_tune(checkpoint, works, tokens).save_pretrained(path)
    )
    (checkpoint.folder / _STATE).unlink(missing_ok=True)
    return folder


def _fine_tune(checkpoint: Checkpoint, works: Works, tokens: Tokens) -> PreTrainedModel:
    settings, device = checkpoint.settings, training_device()
    model = _pretrained(checkpoint, works)
    torch.nn.Module.to(model, device).train()
    windows = np.flatnonzero(~works.is_validation[tokens.work_of])
    per_epoch = -(-len(windows) // BATCH)
    steps = settings["epochs"] * per_epoch
    learning = [weights for weights in model.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(learning, settings["learning_rate"], weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(WARM_UP_SHARE * steps), steps)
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
        with mixed_precision(device):
            logits = model(**batch_of(model, [tokens[w] for w in batches[place]])).logits
        loss = binary_cross_entropy_with_logits(logits.float(), truth.float(), known.float())
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(learning, 1.0)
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


def _pretrained(checkpoint: Checkpoint, works: Works) -> PreTrainedModel:
    settings = checkpoint.settings
    torch.manual_seed(settings["seed"])
    model: PreTrainedModel = AutoModelForSequenceClassification.from_pretrained(
        settings["encoder"],
        num_labels=len(works.labels),
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
        # On a CPU, the fused kernel is the slower in training.
        attn_implementation="eager" if training_device().type == "cpu" else None,
    )
    model.get_input_embeddings().requires_grad_(not settings["freeze_embeddings"])
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout) and not settings["dropout"]:
            module.p = 0.0
    *_, classifier = (module for module in model.modules() if isinstance(module, torch.nn.Linear))
    classifier.bias.data = prior_logits(works)
    return model


def prior_logits(works: Works) -> torch.Tensor:
    """Where an output starts, so that no steps are spent on learning that its label is rare."""
    positives, known = (flags[~works.is_validation].sum(0) for flags in (works.truth, works.known))
    return torch.tensor((positives + 1) / (known + 2), dtype=torch.float32).logit()


def epoch_batches(windows: Integers, tokens: Tokens, random: np.random.Generator) -> list[Integers]:
    order = random.permutation(windows)
    order = order[np.lexsort([tokens.lengths[order], np.arange(len(order)) // SORTED_TOGETHER])]
    return [order[at : at + BATCH] for at in random.permutation(range(0, len(order), BATCH))]


@torch.inference_mode()
def first_tokens(model: PreTrainedModel, windows: Sequence[Integers]) -> NDArray[np.float32]:
    """The last layer's first token, not the pooler's output."""
    features = np.empty((len(windows), model.config.hidden_size), np.float32)
    order = np.argsort([len(tokens) for tokens in windows], kind="stable")
    for at in range(0, len(order), BATCH):
        rows = order[at : at + BATCH]
        hidden = model.base_model(**batch_of(model, [windows[row] for row in rows]))[0]
        features[rows] = hidden[:, 0].float().cpu().numpy()
    return features


def extract_features(checkpoint: Checkpoint, encoder: Path, tokens: Tokens) -> Path:
    whole, growing = checkpoint.folder / "features", checkpoint.folder / "features.unfinished"
    if whole.exists():
        return whole
    model = load_encoder(encoder)
    starts = range(0, len(tokens), SORTED_TOGETHER)
    chunk_bytes = SORTED_TOGETHER * model.config.hidden_size * np.float32().itemsize
    with growing.open("ab") as file, mixed_precision(model.device):
        done = file.tell() // chunk_bytes
        file.truncate(done * chunk_bytes)
        for start in track(starts[done:], "Encoding windows", len(starts), done):
            windows = [tokens[w] for w in range(start, min(start + SORTED_TOGETHER, len(tokens)))]
            file.write(first_tokens(model, windows).tobytes())
    return growing.replace(whole)
