"""Train the screen: a weight for each topic on each word and common word pair."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import nn

from trigcore.text import bigram_keys, clean
from trigcore_export.passages.keywords import Keywords

FEWEST_BIGRAM_USES = 16
STEPS = 150
# Keeps a term's own weight small unless many windows ask for it.
OWN_WEIGHT_PENALTY = 6.0


@dataclass(frozen=True)
class Vocabulary:
    """Words, then word pairs."""

    terms: list[str]
    keys: NDArray[np.uint64]
    word_count: int

    def count(self, texts: Sequence[str]) -> Any:
        """A sparse matrix of how often each text uses each term."""
        found = []
        for text in texts:
            words = clean(text).keys
            found.append(np.concatenate([words, bigram_keys(words)]))
        keys = np.concatenate(found)
        rows = np.repeat(np.arange(len(texts)), [len(row) for row in found])
        order = np.argsort(self.keys)
        columns = order[np.searchsorted(self.keys, keys, sorter=order) % len(order)]
        known = self.keys[columns] == keys
        return sparse.csr_array(
            (np.ones(known.sum(), dtype=np.float32), (rows[known], columns[known])),
            shape=(len(texts), len(self.terms)),
        )


def spelt_words(cleaned: str) -> list[str]:
    return [token for token in cleaned.split() if token[0].isalnum()]


def build_vocabulary(texts: Iterable[str], extra_terms: Iterable[str]) -> Vocabulary:
    """Words used twice, common pairs, and `extra_terms`, which the texts need not use."""
    cleaned = clean(" ".join(texts))
    spelt = spelt_words(cleaned.text())
    terms = {word for word, uses in Counter(spelt).items() if uses > 1}
    positions, counts = cleaned.count_bigrams()
    terms |= {f"{spelt[at]} {spelt[at + 1]}" for at in positions[counts >= FEWEST_BIGRAM_USES]}
    terms |= {clean(term).text() for term in extra_terms}
    words = sorted(term for term in terms if term and " " not in term)
    pairs = sorted(term for term in terms if term.count(" ") == 1 and len(spelt_words(term)) == 2)
    keys = [clean(word).keys for word in words] + [bigram_keys(clean(p).keys) for p in pairs]
    return Vocabulary(words + pairs, np.concatenate(keys), len(words))


def fit_screen(
    vocabulary: Vocabulary,
    embed: Callable[[Sequence[str]], NDArray[np.float32]],
    keywords: Keywords,
    texts: Sequence[str],
    targets: NDArray[np.float32],
) -> dict[str, NDArray[Any]]:
    """The screen's arrays, fitted to `targets` by logistic regression.

    A term's weight is its own part, plus a part for being a keyword, plus a part computed from
    its embedding. The last two reach words that no labelled window uses.
    """
    torch.manual_seed(0)
    uses = vocabulary.count(texts)
    listed = torch.from_numpy(keywords.match(vocabulary.terms)).float()
    meanings = torch.from_numpy(embed(vocabulary.terms[: vocabulary.word_count]))
    meanings = (meanings - meanings.mean(0)) / meanings.std()
    topics = targets.shape[1]
    from_meaning = nn.Sequential(nn.Linear(meanings.shape[1], 96), nn.ReLU(), nn.Linear(96, topics))
    own = torch.zeros(len(vocabulary.terms), topics, requires_grad=True)
    for_keyword = torch.ones(topics, requires_grad=True)
    bias = torch.full((topics,), -4.0, requires_grad=True)
    optimizer = torch.optim.AdamW(
        [
            {"params": from_meaning.parameters(), "lr": 4e-3, "weight_decay": 3.0},
            {"params": [own, for_keyword, bias], "lr": 3e-2, "weight_decay": 0.0},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.02, STEPS)
    padding = (0, 0, 0, len(vocabulary.terms) - vocabulary.word_count)
    # Centred counts keep the commonest words from acting as a second, unstable bias.
    usual = torch.from_numpy(uses.mean(axis=0)).float()
    for _ in range(STEPS):
        shared = nn.functional.pad(0.1 * from_meaning(meanings), padding)
        weights = own + listed * for_keyword + shared
        offset = bias - usual @ weights
        logits = torch.from_numpy(uses @ weights.detach().numpy()) + offset.detach()
        errors = logits.sigmoid().numpy() - targets
        # This has the gradient of the log loss, without a sparse product in torch.
        loss = (weights * torch.from_numpy(uses.T @ errors)).sum()
        loss = loss + offset @ torch.from_numpy(errors.sum(axis=0))
        optimizer.zero_grad()
        (loss + OWN_WEIGHT_PENALTY * own.square().sum()).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
    scale = weights.detach().abs().amax(dim=0) / 63  # seven bits compress better than eight
    return {
        "keys": vocabulary.keys,
        "weights": (weights.detach() / scale).round().to(torch.int8).numpy(),
        "scale": scale.numpy(),
        "bias": offset.detach().numpy(),
    }
