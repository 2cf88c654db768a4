"""The screen: two convolutions over word vectors, pooled by their maximum."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper
from torch import Tensor, nn

from trigcore.pipelines.passages.screen import SCREEN_FILE, SCREEN_WORDS_FILE
from trigcore.text import clean, find_rows
from trigcore_export.graphs.builder import Graph
from trigcore_export.graphs.rounding import Floats, add_rounded, round_to_int8
from trigcore_export.passages.fitting import Stage, draw, window_loss
from trigcore_export.passages.network import FIRST_LOGIT
from trigcore_export.passages.training_set import TrainingSet
from trigcore_export.training.finetune import fine_tune

WIDTH, FEATURES, HIDDEN = 96, 192, 256
DILATIONS = (1, 2)
FEWEST_USES = 3
WORD_DROPOUT = 0.04
# A word's own vector learns this much faster than the rest, since each is seldom met.
OWN_RATE = 1.5
# A segment's logit gains this times log(1 + the sum of its words' cue weights).
CUE_STRENGTH = 3.0


def spelt_words(cleaned: str) -> list[str]:
    return [token for token in cleaned.split() if token[0].isalnum()]


def build_vocabulary(prose: Iterable[str], extra: Iterable[str]) -> list[str]:
    """The words that cleaned `prose` repeats, and `extra` ones, in the order of their keys."""
    uses = Counter(word for text in prose for word in spelt_words(text))
    words = {word for word, count in uses.items() if count >= FEWEST_USES}
    words.update(spelt_words(clean(" ".join(extra)).text()))
    return sorted(words, key=lambda word: int(clean(word).keys[0]))


class ScreenModel(nn.Module):
    """A word's vector is its own part plus a part made from `meanings`, which reaches rare words.

    The last row is for words outside the vocabulary.
    """

    meanings: Tensor

    def __init__(self, meanings: Tensor, outputs: int) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.register_buffer("meanings", nn.functional.pad(meanings, (0, 0, 0, 1)))
        self.from_meaning = nn.Linear(meanings.shape[1], WIDTH)
        self.own = nn.Parameter(torch.zeros(len(meanings) + 1, WIDTH))
        self.near, self.far = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(3 * WIDTH, FEATURES)
        self.hidden, self.output = nn.Linear(FEATURES, HIDDEN), nn.Linear(HIDDEN, outputs)
        self.direct = nn.Linear(FEATURES, outputs, bias=False)
        nn.init.constant_(self.output.bias, FIRST_LOGIT)

    def vectors(self, rows: Tensor) -> Tensor:
        vectors: Tensor = self.from_meaning(self.meanings[rows]) + self.own[rows]
        return vectors

    def keep_words(self, rows: Tensor) -> None:
        """The vocabulary becomes these rows. One of -1 is read as a word outside it."""
        rows = nn.functional.pad(rows, (0, 1), value=-1)
        self.meanings, self.own.data = self.meanings[rows], self.own.data[rows]

    def forward(self, rows: Tensor) -> Tensor:
        distinct, places = rows.unique(return_inverse=True)  # type: ignore[no-untyped-call]
        words = nn.functional.embedding(places, self.vectors(distinct))
        words = words + self.near(_with_neighbours(words, DILATIONS[0])).relu()
        pooled = self.far(_with_neighbours(words, DILATIONS[1])).max(dim=1).values.relu()
        logits: Tensor = self.output(self.hidden(pooled).relu()) + self.direct(pooled)
        return logits


def _with_neighbours(words: Tensor, distance: int) -> Tensor:
    padded = nn.functional.pad(words, (0, 0, distance, distance))
    return torch.cat([padded[:, : -2 * distance], words, padded[:, 2 * distance :]], dim=-1)


def fit_screen(
    model: ScreenModel, keys: NDArray[np.uint64], stage: Stage, texts: TrainingSet, state: Path
) -> None:
    """`keys` are those of the vocabulary."""
    rows = [find_rows(keys, clean(text).keys) for text in texts.texts]
    chance = np.random.default_rng(stage.seed)
    drawn = chance.permutation(draw(texts, stage))
    lengths = np.array([len(rows[text]) for text in drawn])
    order = np.argsort(lengths, kind="stable")
    ends = np.flatnonzero(np.diff(lengths[order].cumsum() // stage.batch_tokens)) + 1
    batches = np.split(drawn[order], ends)
    turns, usual_size = chance.permutation(len(batches)), len(drawn) / len(batches)

    def loss_at(step: int) -> Tensor:
        batch = batches[turns[step]]
        words = np.full((len(batch), len(rows[batch[-1]])), -1)
        for row, text in zip(words, batch, strict=True):
            row[: len(rows[text])] = rows[text]
        kept = torch.from_numpy(words).masked_fill(torch.rand(words.shape) < WORD_DROPOUT, -1)
        loss = window_loss(model(kept), texts.targets[batch], texts.teacher_logits[batch])
        return loss / usual_size

    shared = [each for each in model.parameters() if each is not model.own]
    groups = [
        {"params": shared, "lr": stage.learning_rate},
        {"params": [model.own], "lr": OWN_RATE * stage.learning_rate, "weight_decay": 0.2},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    fine_tune(optimizer, loss_at, len(batches), state, name=state.stem)


@torch.no_grad()
def screen_files(
    model: ScreenModel, keys: NDArray[np.uint64], cues: Floats | None = None
) -> dict[str, bytes]:
    """The graph takes each word's row, and the places of each segment's words.

    `cues` has a weight of 0 or more for each word's row and each output.
    """
    graph = Graph(
        "screen",
        helper.make_tensor_value_info("rows", TensorProto.INT32, ["words"]),
        helper.make_tensor_value_info("members", TensorProto.INT64, ["segments", "places"]),
    )

    def integers(*values: int) -> NDArray[Any]:
        return np.array(values, dtype=np.int64)

    def linear(inputs: str, layer: nn.Linear) -> str:
        product = graph.add("MatMul", inputs, layer.weight.numpy().T)
        return product if layer.bias is None else graph.add("Add", product, layer.bias.numpy())

    def neighbours(rows: str, distance: int) -> Sequence[str]:
        padded = graph.add("Pad", rows, integers(distance, 0, distance, 0))
        before = graph.add("Slice", padded, integers(0), integers(-2 * distance))
        return before, rows, graph.add("Slice", padded, integers(2 * distance), integers(2**62))

    def convolve(rows: str, layer: nn.Linear, distance: int) -> str:
        joined = graph.add("Concat", *neighbours(rows, distance), axis=1)
        return graph.add("Relu", linear(joined, layer))

    def side_by_side(*readings: str) -> str:
        each = (graph.add("Unsqueeze", reading, integers(1)) for reading in readings)
        return graph.add("Concat", *each, axis=1)

    def cue_logits(weights: Floats) -> str:
        # A short segment repeats its last word, so only the places that advance are counted.
        earlier = graph.add("Pad", "members", integers(0, 1, 0, -1), np.array(-1, np.int64))
        is_new = graph.add("Cast", graph.add("Greater", "members", earlier), to=TensorProto.FLOAT)
        by_word = graph.add("Gather", add_rounded(graph, weights, 0), "rows")
        placed = graph.add("Gather", by_word, "members")
        counted = graph.add("Mul", placed, graph.add("Unsqueeze", is_new, integers(2)))
        sums = graph.add("ReduceSum", counted, integers(1), keepdims=0)
        both = side_by_side(sums, graph.add("Sum", *neighbours(sums, 1)))
        logs = graph.add("Log", graph.add("Add", both, np.ones(1, np.float32)))
        return graph.add("Mul", logs, np.array([CUE_STRENGTH], np.float32))

    table = round_to_int8(model.vectors(torch.arange(len(model.own))).numpy(), 1)
    rounded, scales = (graph.add("Gather", part, "rows") for part in table)
    words = graph.add("Mul", graph.add("Cast", rounded, to=TensorProto.FLOAT), scales)
    words = graph.add("Add", words, convolve(words, model.near, DILATIONS[0]))
    by_segment = graph.add("Gather", convolve(words, model.far, DILATIONS[1]), "members")
    alone = graph.add("ReduceMax", by_segment, integers(1), keepdims=0)
    pooled = side_by_side(alone, graph.add("Max", *neighbours(alone, 1)))
    hidden = graph.add("Relu", linear(pooled, model.hidden))
    logits = graph.add("Add", linear(hidden, model.output), linear(pooled, model.direct))
    if cues is not None:
        logits = graph.add("Add", logits, cue_logits(cues))
    saved = io.BytesIO()
    np.save(saved, keys)
    shape: list[str | int] = ["segments", 2, model.output.out_features]
    return {SCREEN_FILE: graph.serialise_shaped(logits, shape), SCREEN_WORDS_FILE: saved.getvalue()}
