"""Cleaned text that remembers where each word came from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trigcore_native import bigrams, cleaning, windows

Windows = NDArray[np.int64]
"""One row for each window: its first word, and one past its last."""


@dataclass(frozen=True, slots=True)
class Words:
    """Lower-case words and punctuation, one space apart."""

    utf8: bytes
    table: NDArray[np.void]

    def __len__(self) -> int:
        return len(self.table)

    @property
    def keys(self) -> NDArray[np.uint64]:
        """A 64-bit hash of each word."""
        return self.table["key"]

    def text(self, first: int = 0, stop: int | None = None) -> str:
        """The cleaned words in a range, with the punctuation that follows each."""
        if not len(self):
            return ""
        end = None if stop is None or stop >= len(self) else self.table["offset"][stop] - 1
        return self.utf8[self.table["offset"][first] : end].decode()

    def source_spans(self, ranges: Windows) -> NDArray[np.int64]:
        """Each range's start and end in the original text, in code points."""
        starts, ends = self.table["start"][ranges[:, 0]], self.table["end"][ranges[:, 1] - 1]
        return np.column_stack([starts, ends]).astype(np.int64)

    def cleaned_lengths(self, ranges: Windows) -> NDArray[np.int64]:
        """Each range's length in UTF-8 bytes, whatever white space the source had."""
        offsets = np.append(self.table["offset"].astype(np.int64), len(self.utf8) + 1)
        lengths: NDArray[np.int64] = offsets[ranges[:, 1]] - offsets[ranges[:, 0]] - 1
        return lengths

    def windows(self, size: int, overlap: int) -> Windows:
        """Windows of up to `size` words that cover the text, cut between sentences if possible."""
        return windows.slide(self.table["opens_sentence"], size, overlap)

    def count_bigrams(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each distinct pair of adjacent words: where it first occurs, and how often."""
        return bigrams.count(self.keys)


def clean(text: str) -> Words:
    """Fold case, accents and typography; drop HTML tags, symbols and invisible characters."""
    return Words(*cleaning.clean(text))


def bigram_keys(word_keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The key of each adjacent pair, as `WeightTable` looks it up."""
    return bigrams.pair_keys(word_keys)


def find_rows(known: NDArray[np.uint64], keys: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Each key's place among the sorted `known` ones, or -1."""
    if not len(known):
        return np.full(len(keys), -1, np.int32)
    places = known.searchsorted(keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, places, -1).astype(np.int32)
