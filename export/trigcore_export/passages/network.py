"""Transformers with a logit for each topic: the teacher's kind, and the shipped encoder's."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from trigcore.pipelines.passages.encoder import PADDING
from trigcore_export.passages.corpus import TOPICS

LONGEST_TEXT = 512
# Lengths are rounded up to this: a GPU prepares itself anew for each shape that it meets.
LENGTH_STEP = 16
# Added to the attention paid to padding. A wider type would drag the scores out of bfloat16.
_UNHEARD = torch.tensor(-1e4, dtype=torch.bfloat16)


class WindowModel(nn.Module):
    """Every token votes on every topic, and each topic learns which tokens to listen to."""

    def __init__(self, pretrained: str, dropout: float = 0.0) -> None:
        super().__init__()
        wrapper = AutoTokenizer.from_pretrained(pretrained)  # type: ignore[no-untyped-call]
        self.tokenizer = wrapper.backend_tokenizer
        self.tokenizer.enable_truncation(LONGEST_TEXT)
        self.tokenizer.no_padding()
        self.bert = AutoModel.from_pretrained(
            pretrained,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=dropout,
            attn_implementation="eager",  # the fused kind has a slow backward pass on a CPU
        ).float()
        self.bert.pooler = None
        self.vote = nn.Linear(self.bert.config.hidden_size, len(TOPICS))
        self.focus = nn.Linear(self.bert.config.hidden_size, len(TOPICS))

    def tokenise(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """A row for each text, padded to one length."""
        rows = []
        for start in range(0, len(texts), 10_000):  # encodings are far larger than their ids
            encodings = self.tokenizer.encode_batch_fast(list(texts[start : start + 10_000]))
            rows += [np.array(encoding.ids, dtype=np.int32) for encoding in encodings]
        longest = max(map(len, rows))
        tokens = np.full((len(rows), longest + -longest % LENGTH_STEP), PADDING, dtype=np.int32)
        for padded, row in zip(tokens, rows, strict=True):
            padded[: len(row)] = row
        return tokens

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's state, and whether it is a token or padding."""
        real = tokens != PADDING
        return self.bert(tokens.clamp(min=0), attention_mask=real.long())[0], real[..., None]

    def forward(self, tokens: Tensor) -> Tensor:
        hidden, real = self.read(tokens)
        focus = self.focus(hidden).float().masked_fill(~real, -torch.inf).softmax(dim=1)
        logits: Tensor = (focus * self.vote(hidden)).sum(dim=1)
        return logits

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit-length sentence embeddings."""
        tokens = self.tokenise(texts)
        vectors = np.empty((len(texts), self.vote.in_features), dtype=np.float32)
        for rows, length in like_lengths(tokens, 4096):
            hidden, real = self.read(torch.from_numpy(tokens[rows, :length]))
            vectors[rows] = nn.functional.normalize((hidden * real).sum(dim=1)).numpy()
        return vectors


class Funnel(WindowModel):
    """A BERT that merges each pair of tokens after some layers, so that the rest have less to do.

    It starts from a sentence encoder, whose vector for a topic's name is that topic's first vote.
    """

    def __init__(self, pretrained: str, merge_after: Sequence[int]) -> None:
        super().__init__(pretrained)
        # By depth: what makes one token of a pair count for more than the other.
        self.salience = nn.ParameterDict()  # empty as yet, so the names are read unmerged
        names = self.embed([topic.replace("-", " ") for topic in TOPICS])
        with torch.no_grad():
            self.vote.weight.copy_(torch.from_numpy(2 * (names - 0.5 * names.mean(0))))
            self.focus.weight.copy_(0.5 * self.vote.weight)
            self.focus.bias.zero_()
        for depth in merge_after:
            self.salience[str(depth)] = torch.zeros(self.vote.in_features, 1)

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        # Padding is read like a word up to the end of a group, so that no token lacks a partner.
        group = 2 ** len(self.salience)
        real = (tokens[:, ::group] != PADDING).repeat_interleave(group, dim=1)
        hidden = self.bert.embeddings(tokens.clamp(min=0))
        for depth, layer in enumerate(self.bert.encoder.layer, 1):
            hidden = layer(hidden, ~real[:, None, None] * _UNHEARD)[0]
            if str(depth) in self.salience:
                second, gap = hidden[:, 1::2], hidden[:, ::2] - hidden[:, 1::2]
                hidden = second + (gap @ self.salience[str(depth)]).sigmoid() * gap
                real = real[:, ::2]
        return hidden, real[..., None]


def like_lengths(
    tokens: NDArray[np.int32], room: int, chance: np.random.Generator | None = None
) -> list[tuple[NDArray[np.intp], int]]:
    """Batches of up to about `room` tokens that need little padding: their rows and length."""
    lengths = LENGTH_STEP * (tokens[:, ::LENGTH_STEP] != PADDING).sum(axis=1)
    batches = []
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length)
        if chance:
            chance.shuffle(rows)
        batches += [(part, length) for part in np.array_split(rows, -(-len(rows) * length // room))]
    return batches
