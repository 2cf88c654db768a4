"""The paper's preprocessing: a document becomes windows of tokens that know their place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore.document import Document
from trigcore.text import Words, clean
from trigcore.text.links import LINK_PATTERN

Integers = NDArray[np.int64]

_URL = re.compile(LINK_PATTERN, re.ASCII | re.IGNORECASE)
# The tokenizer needs some hundreds of bytes for each word that it holds.
_WORDS_AT_ONCE = 10_000


@dataclass(frozen=True, slots=True)
class Window:
    tokens: Integers
    chapter: int
    """From 1."""
    spans: Integers
    """The start and end of each of its words, in the document's text."""


def clean_chapters(document: Document) -> list[Words]:
    """Each chapter's words, without HTML tags and URLs."""
    blanked = (_URL.sub(lambda url: " " * len(url[0]), c.text) for c in document.chapters)
    return list(map(clean, blanked))


class Cutter:
    def __init__(self, tokenizer: bytes, settings: Mapping[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        sample = self._tokenizer.encode("a")
        plain = np.flatnonzero(np.logical_not(sample.special_tokens_mask))
        ids = np.array(sample.ids, np.int64)
        self._opening, self._closing = ids[: plain[0]], ids[plain[-1] + 1 :]
        self._room: int = settings["window_tokens"] - len(self._opening) - len(self._closing)
        self._words: int = settings["window_words"]
        self._overlap: int = settings["window_overlap"]
        self._stop_keys = clean(settings["stop_words"]).keys.copy()

    def cut(self, document: Document, cleaned: Sequence[Words] = ()) -> list[Window]:
        """No window crosses a chapter's end. Pass `clean_chapters(document)` if you have it."""
        cleaned = cleaned or clean_chapters(document)
        windows = []
        for number, offset, _ in document.located_chapters():
            words, spans = self._without_stop_words(cleaned[number - 1])
            tokens, bounds = self._tokenise(words)
            spans += offset
            for start, end in self._ranges(bounds):
                first, stop = bounds.searchsorted(start, "right") - 1, bounds.searchsorted(end)
                framed = np.concatenate([self._opening, tokens[start:end], self._closing])
                windows.append(Window(framed, number, spans[first:stop]))
        return windows

    def _without_stop_words(self, words: Words) -> tuple[list[str], Integers]:
        """The other words, and their spans."""
        kept = words.table[~np.isin(words.keys, self._stop_keys)]
        spaced = words.utf8 + b" "
        spelt = [spaced[at : spaced.index(b" ", at)].decode() for at in kept["offset"].tolist()]
        return spelt, np.column_stack([kept["start"], kept["end"]]).astype(np.int64)

    def _tokenise(self, words: list[str]) -> tuple[Integers, Integers]:
        """All the tokens, and where each word's begin; one more bound closes the last word."""
        tokens, counts = [np.empty(0, np.int64)], [np.zeros(1, np.int64)]
        for first in range(0, len(words), _WORDS_AT_ONCE):
            # RoBERTa's tokens hold the space that comes before a word.
            some = [f" {word}" for word in words[first : first + _WORDS_AT_ONCE]]
            encoded = self._tokenizer.encode(some, is_pretokenized=True, add_special_tokens=False)
            tokens.append(np.array(encoded.ids, np.int64))
            counts.append(np.bincount(np.array(encoded.word_ids, np.int64), minlength=len(some)))
        return np.concatenate(tokens), np.concatenate(counts).cumsum()

    def _ranges(self, bounds: Integers) -> Iterator[tuple[int, int]]:
        """A window that runs out of tokens ends early, and the next takes up what it left."""
        start = end = 0
        while end < bounds[-1]:
            first = int(bounds.searchsorted(start, "right")) - 1
            end = min(int(bounds[min(first + self._words, len(bounds) - 1)]), start + self._room)
            yield start, end
            stop = int(bounds.searchsorted(end, "right")) - 1
            shared = min(self._overlap, (stop - first) // 3)
            start = int(bounds[stop - shared]) if shared else end
