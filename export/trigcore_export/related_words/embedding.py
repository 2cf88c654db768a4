"""A sentence encoder's vectors for single words."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore_export.training.saving import writing

BATCH = 128


def embed(words: Sequence[str], encoder: str, cache: Path) -> NDArray[np.float32]:
    """Only the words that are not yet in `cache`, a folder, are encoded."""
    store = cache / f"{Path(encoder).name}.npz"
    known: dict[str, NDArray[np.float16]] = {}
    if store.exists():
        with np.load(store) as saved:
            known = dict(zip(saved["words"].tolist(), saved["vectors"], strict=True))
    if missing := sorted(set(words) - known.keys()):
        known |= _encode(missing, encoder)
        with writing(store) as path:
            np.savez(path, words=list(known), vectors=list(known.values()))
    return np.array([known[word] for word in words], np.float32)


def word_pieces(encoder: str) -> tuple[list[str], Callable[[str], list[str]]]:
    """The encoder's tokens of three letters or more, and how it cuts a word into tokens."""
    tokenizer = Tokenizer.from_pretrained(encoder)
    tokenizer.no_padding()
    tokens = [token for token in tokenizer.get_vocab() if len(token) >= 3]
    return tokens, lambda word: tokenizer.encode(word, add_special_tokens=False).tokens


def _encode(words: list[str], encoder: str) -> dict[str, NDArray[np.float16]]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(encoder)(words)["input_ids"]  # type: ignore[no-untyped-call]
    model = AutoModel.from_pretrained(encoder).eval()
    vectors: dict[str, NDArray[np.float16]] = {}
    # A batch holds words of one length, so there is no padding to mask.
    by_length = sorted(range(len(words)), key=lambda n: len(tokens[n]))
    for _, group in groupby(by_length, key=lambda n: len(tokens[n])):
        rows = list(group)
        for first in range(0, len(rows), BATCH):
            batch = rows[first : first + BATCH]
            with torch.inference_mode():
                states = model(torch.tensor([tokens[n] for n in batch])).last_hidden_state
            pooled = torch.nn.functional.normalize(states.mean(1)).half().numpy()
            vectors |= zip((words[n] for n in batch), pooled, strict=True)
    return vectors
