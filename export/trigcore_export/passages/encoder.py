"""Fine-tune a small BERT on labelled windows, and export it."""

import logging
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from trigcore.pipelines.passages.encoder import TOKENIZER_FILE, Encoder
from trigcore_export.hardware import mixed_precision, training_device
from trigcore_export.passages.corpus import TOPICS, WINDOW_WORDS
from trigcore_export.passages.graph import as_exported, encoder_graphs
from trigcore_export.passages.scoring import encode_windows
from trigcore_export.passages.training_set import TARGETS, Window

log = logging.getLogger(__name__)

BATCH = 24
SLICE = 6
LEARNING_RATE = 1.5e-4
LAYER_DECAY = 0.85
HEAD_LEARNING_RATE = 2e-3
POSITIVE_WEIGHT = 3.0
TOKEN_DROPOUT = 0.08
# Most windows hold nothing. Each epoch draws a fresh share of those, to spend the time on the rest.
QUIET_SHARE = 0.5
CHECKPOINT_STEPS = 50

Batch = list[tuple[list[int], NDArray[np.int8]]]


class WindowModel(nn.Module):
    """Every token votes on every topic, and each topic learns which tokens to listen to."""

    def __init__(self, pretrained: str) -> None:
        super().__init__()
        wrapper = AutoTokenizer.from_pretrained(pretrained)  # type: ignore[no-untyped-call]
        self.tokenizer = wrapper.backend_tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.bert = AutoModel.from_pretrained(
            pretrained,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
            attn_implementation="eager",  # the fused kernel is slow to differentiate on a CPU
        )
        # Frozen, so that words the labelled text lacks stay beside their synonyms.
        self.bert.embeddings.requires_grad_(False)
        self.vote = nn.Linear(self.bert.config.hidden_size, len(TOPICS))
        self.focus = nn.Linear(self.bert.config.hidden_size, len(TOPICS))
        names = torch.from_numpy(self.embed([topic.replace("-", " ") for topic in TOPICS]))
        with torch.no_grad():
            self.vote.weight.copy_(2 * (names - 0.5 * names.mean(0)))
            self.vote.bias.fill_(-4.0)
            self.focus.weight.copy_(0.5 * self.vote.weight)
            self.focus.bias.zero_()

    def _read(self, texts: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        tokens = pad_sequence([torch.tensor(ids) for ids in texts], True, padding_value=-1)
        tokens = tokens.to(self.vote.weight.device)
        real = tokens >= 0
        return self.bert(tokens.clamp(min=0), attention_mask=real)[0], real[..., None]

    def forward(self, texts: Sequence[Sequence[int]]) -> Tensor:
        hidden, real = self._read(texts)
        focus = self.focus(hidden).masked_fill(~real, -torch.inf).softmax(dim=1)
        logits: Tensor = (focus * self.vote(hidden)).sum(dim=1)
        return logits

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit-length sentence embeddings."""
        encoded = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        order = np.argsort([len(ids) for ids in encoded])
        vectors = np.empty((len(texts), self.vote.in_features), dtype=np.float32)
        for rows in np.array_split(order, len(order) // 512 + 1):
            hidden, real = self._read([encoded[row] for row in rows])
            vectors[rows] = nn.functional.normalize((hidden * real).sum(dim=1)).cpu().numpy()
        return vectors


def _epoch(model: WindowModel, windows: Sequence[Window], chance: random.Random) -> list[Batch]:
    quiet = [window.text for window in windows if not (window.written or window.levels.any())]
    examples = []
    for window in windows:
        if not (window.written or window.levels.any()) and chance.random() > QUIET_SHARE:
            continue
        text = window.text
        if window.written and chance.random() < 0.5:
            text = _set_among(text, chance.choice(quiet), chance)
        opening, *tokens, closing = model.tokenizer.encode(text).ids
        kept = [token for token in tokens[:200] if chance.random() > TOKEN_DROPOUT]
        examples.append(([opening, *kept, closing], window.levels))
    chance.shuffle(examples)
    # Sorted within a batch, so that its slices need little padding.
    return [
        sorted(examples[start : start + BATCH], key=lambda example: -len(example[0]))
        for start in range(0, len(examples), BATCH)
    ]


def _set_among(scene: str, other: str, chance: random.Random) -> str:
    """Fill a written scene's window with real prose, so that its style and length tell nothing."""
    filler = other.split()[: max(WINDOW_WORDS + 10 - len(scene.split()), 0)]
    cut = chance.choice([0, len(filler), len(filler) // 2])
    return " ".join([*filler[:cut], scene, *filler[cut:]])


def fine_tune(
    model: WindowModel, windows: Sequence[Window], epochs: int, checkpoint: Path, seed: int = 0
) -> None:
    """Resumes from `checkpoint` if that exists."""
    device = training_device()
    model.to(device)
    chance = random.Random(seed)
    batches = [batch for _ in range(epochs) for batch in _epoch(model, windows, chance)]
    groups = [
        {"params": layer.parameters(), "lr": LEARNING_RATE * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(model.bert.encoder.layer))
    ]
    head = [*model.vote.parameters(), *model.focus.parameters()]
    optimizer = torch.optim.AdamW([*groups, {"params": head, "lr": HEAD_LEARNING_RATE}], fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * steps), (steps - step) / (0.95 * steps))
    )
    parts: dict[str, Any] = {"model": model, "optimizer": optimizer, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, map_location=device).items():
            parts[name].load_state_dict(state)
    losses = []
    with _one_thread_each() as pool:
        for step in range(schedule.last_epoch, steps):
            losses.append(_backpropagate(model, batches[step], pool))
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
                log.info("encoder step %d of %d: loss %.3f", step + 1, steps, np.mean(losses))
                losses.clear()
                states = {name: part.state_dict() for name, part in parts.items()}
                torch.save(states, checkpoint.with_suffix(".new"))
                checkpoint.with_suffix(".new").replace(checkpoint)
    model.cpu()


@contextmanager
def _one_thread_each() -> Iterator[Executor]:
    """Each thread takes whole slices of a batch, so that none waits on another at every sum."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(threads) as pool:
            yield pool
    finally:
        torch.set_num_threads(threads)


def _backpropagate(model: WindowModel, batch: Batch, pool: Executor) -> float:
    """Set the model's gradients, and return the loss."""
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]

    def differentiate(examples: Batch) -> tuple[float, tuple[Tensor, ...]]:
        texts, levels = zip(*examples, strict=True)
        with mixed_precision(parameters[0].device):
            logits = model(texts).float()
        targets = logits.new_tensor(TARGETS[np.array(levels)])
        weights = torch.where(targets == 1, POSITIVE_WEIGHT, 1.0) / BATCH
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, targets, weights, reduction="sum"
        )
        return loss.item(), torch.autograd.grad(loss, parameters)

    slices = [batch[start : start + SLICE] for start in range(0, len(batch), SLICE)]
    losses, gradients = zip(*pool.map(differentiate, slices), strict=True)
    for parameter, parts in zip(parameters, zip(*gradients, strict=True), strict=True):
        parameter.grad = reduce(Tensor.add_, parts)
    return float(sum(losses))


def averaged(models: Sequence[WindowModel]) -> WindowModel:
    """Runs from one start stay close enough to average, which gains as much as an ensemble."""
    mean, states = deepcopy(models[0]), [model.state_dict() for model in models]
    mean.load_state_dict({name: sum(s[name] for s in states) / len(states) for name in states[0]})
    return mean


@torch.no_grad()
def export(model: WindowModel, samples: Sequence[str]) -> dict[str, bytes]:
    """The encoder's files. The float graph is first checked against the model on `samples`."""
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    config = model.bert.config
    files = encoder_graphs(weights, config.num_hidden_layers, config.num_attention_heads)
    files[TOKENIZER_FILE] = model.tokenizer.to_str().encode()
    rounded = deepcopy(model)
    rounded.load_state_dict({name: torch.tensor(w) for name, w in as_exported(weights).items()})
    np.testing.assert_allclose(
        encode_windows(Encoder(files.__getitem__, is_float=True), samples),
        rounded([model.tokenizer.encode(text).ids for text in samples]).numpy(),
        atol=1e-4,
        rtol=1e-4,
    )
    return files
