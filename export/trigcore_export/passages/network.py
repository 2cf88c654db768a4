"""The transformer of both the encoder and the judge: a window in, a logit for each label out."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor, nn

from trigcore.pipelines.passages.encoder import PADDING

# Lengths are rounded up to this, so that a batch needs no padding inside a merged group.
LENGTH_STEP = 8
# Added to the attention paid to padding.
_MASKED = -1e4
# A new output starts at this logit, plus about this much times its cosine with the text.
FIRST_LOGIT, NAME_STRENGTH = -7.0, 20.0


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int, epsilon: float) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value: nn.Module = nn.Linear(width, 3 * width)
        self.mix: nn.Module = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, epsilon)
        self.widen: nn.Module = nn.Linear(width, inner)
        self.narrow: nn.Module = nn.Linear(inner, width)
        self.output_norm = nn.LayerNorm(width, epsilon)

    def forward(self, hidden: Tensor, attention_bias: Tensor) -> Tensor:
        projected = self.query_key_value(hidden).unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        # torch's fused attention has a slow backward pass on a CPU.
        scores = (query * query.shape[-1] ** -0.5) @ key.mT + attention_bias
        attended = (scores.softmax(dim=-1) @ value).transpose(1, 2).flatten(2)
        hidden = self.attention_norm(hidden + self.mix(attended))
        output: Tensor = self.output_norm(
            hidden + self.narrow(nn.functional.gelu(self.widen(hidden)))
        )
        return output


class WindowModel(nn.Module):
    """Every token votes on every output, and each output learns which tokens to listen to.

    After the layers that have a `salience`, each pair of tokens becomes one, which halves the work
    of the layers above. `weights` are named as in `state_dict`, and set every size.
    """

    def __init__(self, weights: dict[str, Tensor], heads: int, epsilon: float) -> None:
        super().__init__()
        vocabulary, width = weights["words.weight"].shape
        inner = len(weights["layers.0.widen.bias"])
        depth = sum(name.endswith(".widen.bias") for name in weights)
        self.heads, self.epsilon = heads, epsilon
        with torch.device("meta"):
            self.words = nn.Embedding(vocabulary, width)
            self.positions = nn.Parameter(torch.empty_like(weights["positions"]))
            self.norm = nn.LayerNorm(width, epsilon)
            self.layers = nn.ModuleList(Layer(width, inner, heads, epsilon) for _ in range(depth))
            self.vote = nn.Linear(width, len(weights["vote.bias"]))
            self.focus = nn.Linear(width, len(weights["vote.bias"]))
        # By depth: what makes one token of a pair count for more than the other.
        merges = (name.split(".")[1] for name in weights if name.startswith("salience."))
        self.salience = nn.ParameterDict({key: weights[f"salience.{key}"] for key in merges})
        self.by_distance: Tensor | None
        """Each head's attention bias, from the farthest token on the left to that on the right."""
        self.register_buffer("by_distance", weights.get("by_distance"))
        self.load_state_dict(weights, assign=True)

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's last state, and whether it is real or padding."""
        # Padding is read like a word up to the end of a group, so that no token lacks a partner.
        group, length = 2 ** len(self.salience), tokens.shape[1]
        real = (tokens[:, ::group] != PADDING).repeat_interleave(group, dim=1)
        hidden = self.norm(self.words(tokens.clamp(min=0)) + self.positions[:length])
        bias = ~real[:, None, None] * _MASKED
        if self.by_distance is not None:
            places = torch.arange(length, device=tokens.device)
            bias = bias + self.by_distance[:, places - places[:, None] + len(self.positions) - 1]
        for depth, layer in enumerate(self.layers, 1):
            hidden = layer(hidden, bias)
            if str(depth) in self.salience:
                second, gap = hidden[:, 1::2], hidden[:, ::2] - hidden[:, 1::2]
                hidden = second + (gap @ self.salience[str(depth)]).sigmoid() * gap
                real, bias = real[:, ::2], bias[..., ::2, ::2]
        return hidden, real[..., None]

    def forward(self, tokens: Tensor) -> Tensor:
        hidden, real = self.read(tokens)
        return pool_votes(self.vote(hidden), self.focus(hidden), real)

    @torch.no_grad()
    def embed(self, tokens: NDArray[np.int32]) -> Tensor:
        """The mean state of each row, at unit length."""
        vectors = torch.empty(len(tokens), self.vote.in_features)
        for rows, length in like_lengths(tokens, 1024, step=2 ** len(self.salience)):
            hidden, real = self.read(torch.from_numpy(tokens[rows, :length]))
            vectors[rows] = nn.functional.normalize((hidden * real).sum(dim=1))
        return vectors

    @torch.no_grad()
    def start_outputs(self, names: NDArray[np.int32]) -> None:
        """New outputs, each of which first votes for the tokens that mean what its name means."""
        vectors = self.embed(names)
        size = self.read(torch.from_numpy(names))[0][:, 0].norm(dim=-1).mean()
        weight = NAME_STRENGTH / size * (vectors - 0.7 * vectors.mean(dim=0))
        self.vote, self.focus = (nn.Linear(*weight.shape[::-1]) for _ in range(2))
        self.vote.weight.copy_(weight)
        self.vote.bias.fill_(FIRST_LOGIT)
        self.focus.weight.copy_(0.5 * weight)
        self.focus.bias.zero_()


def pool_votes(votes: Tensor, focus: Tensor, real: Tensor) -> Tensor:
    return (focus.float().masked_fill(~real, -torch.inf).softmax(dim=1) * votes).sum(dim=1)


def tokenise(tokenizer: Tokenizer, texts: Sequence[str], longest: int) -> NDArray[np.int32]:
    """A row of up to `longest` tokens for each text, padded to one length."""
    tokens = np.full((len(texts), longest), PADDING, dtype=np.int32)
    for row, text in zip(tokens, texts, strict=True):
        *ids, closing = tokenizer.encode(text).ids
        kept = [*ids[: longest - 1], closing]
        row[: len(kept)] = kept
    return tokens


def like_lengths(
    tokens: NDArray[np.int32],
    room: int,
    chance: np.random.Generator | None = None,
    step: int = LENGTH_STEP,
) -> list[tuple[NDArray[np.intp], int]]:
    """Batches of up to about `room` tokens that need little padding: their rows and length."""
    lengths = step * (tokens[:, ::step] != PADDING).sum(axis=1)
    batches = []
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length)
        if chance:
            chance.shuffle(rows)
        batches += [(part, length) for part in np.array_split(rows, -(-len(rows) * length // room))]
    return batches
