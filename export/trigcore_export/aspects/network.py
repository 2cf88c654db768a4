"""A small recurrent network over word vectors, which tells a call from its look-alikes."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper
from torch import Tensor, nn

from trigcore_export.graphs.builder import Graph

WIDTH, HIDDEN, BATCH = 48, 64, 64
DROPOUT, WORD_DROPOUT = 0.2, 0.03
# Plain descent for the table: Adam moves a rare term as far as a common one, and so memorises.
TABLE_RATE, RATE, DECAY = 4.0, 6e-3, 0.05


class Reading(NamedTuple):
    rows: Sequence[NDArray[np.int32]]
    """Of the table, for each word."""
    pauses: Sequence[bool]


class Network(nn.Module):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(rows, WIDTH, mode="sum", sparse=True)
        nn.init.zeros_(self.table.weight)
        self.reader = nn.GRU(WIDTH + 1, HIDDEN, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * HIDDEN, 1)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, texts: Sequence[Reading]) -> Tensor:
        """A logit for each text. They must be of one length."""
        words = [rows for text in texts for rows in text.rows]
        sizes = torch.tensor([len(rows) for rows in words])
        sums = self.table(torch.from_numpy(np.concatenate(words)).long(), sizes.cumsum(0) - sizes)
        vectors = self.dropout(sums / sizes.clamp(min=1).sqrt()[:, None])
        if self.training:
            vectors = vectors * (torch.rand(len(words), 1) > WORD_DROPOUT)
        pauses = torch.tensor([text.pauses for text in texts]).float()[..., None]
        states, _ = self.reader(torch.cat([vectors.view(len(texts), -1, WIDTH), pauses], 2))
        logits: Tensor = self.head(self.dropout(states.amax(1)))[:, 0]
        return logits

    def export(self, graph: Graph) -> str:
        """Add the nodes from the inputs of `new_graph` to the logit, and name it."""

        def both_ways(name: str) -> NDArray[np.float32]:
            ways = (getattr(self.reader, name + way).detach().chunk(3) for way in ("", "_reverse"))
            # ONNX orders the gates otherwise.
            return np.stack([np.concatenate([update, reset, new]) for reset, update, new in ways])

        second = np.array([1], np.int64)
        words = graph.add("Concat", "vectors", graph.add("Unsqueeze", "pauses", second), axis=1)
        states = graph.add(
            "GRU",
            graph.add("Unsqueeze", words, second),
            both_ways("weight_ih_l0"),
            both_ways("weight_hh_l0"),
            np.hstack([both_ways("bias_ih_l0"), both_ways("bias_hh_l0")]),
            direction="bidirectional",
            hidden_size=HIDDEN,
            linear_before_reset=1,
        )
        peaks = graph.add("Flatten", graph.add("ReduceMax", states, np.array([0], np.int64)))
        weights, bias = self.head.weight.detach().numpy(), self.head.bias.detach().numpy()
        return graph.add("Gemm", peaks, weights, bias, transB=1)


def new_graph() -> Graph:
    shapes: dict[str, list[str | int]] = {
        "vectors": ["words", WIDTH],
        "pauses": ["words"],
        "screened": [1],
    }
    inputs = (helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in shapes.items())
    return Graph("calls", *inputs)


def fit(rows: int, draw: Callable[[], list[tuple[Reading, bool]]], epochs: int) -> Network:
    """`draw` gives an epoch's texts, and whether each is a call."""
    torch.manual_seed(0)
    network, chance = Network(rows), Random(0)
    dense = [*network.reader.parameters(), *network.head.parameters()]
    optimisers = {
        torch.optim.SGD(network.table.parameters()): TABLE_RATE,
        torch.optim.AdamW(dense, weight_decay=DECAY, fused=True): RATE,
    }
    for epoch in range(epochs):
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * (1 - epoch / epochs)
        for batch in _batches(draw(), chance):
            texts, calls = zip(*batch, strict=True)
            loss = nn.functional.binary_cross_entropy_with_logits(
                network(texts), torch.tensor(calls).float(), reduction="sum"
            )
            network.zero_grad()
            torch.autograd.backward(loss / BATCH)
            for optimiser in optimisers:
                optimiser.step()
    return network.eval().requires_grad_(False)


def _batches(texts: list[tuple[Reading, bool]], chance: Random) -> list[list[tuple[Reading, bool]]]:
    """Texts of about one length, each filled out with empty words to the longest."""
    chance.shuffle(texts)
    texts.sort(key=lambda text: len(text[0].rows))
    batches = []
    for first in range(0, len(texts), BATCH):
        some = texts[first : first + BATCH]
        batches.append([(_filled(text, len(some[-1][0].rows)), call) for text, call in some])
    chance.shuffle(batches)
    return batches


def _filled(text: Reading, length: int) -> Reading:
    missing = length - len(text.rows)
    empty = np.empty(0, np.int32)
    return Reading([*text.rows, *[empty] * missing], [*text.pauses, *[False] * missing])
