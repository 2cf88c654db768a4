"""English words, each with its lemma, its frequency and, for most, a vector of its meaning."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.text import clean, find_rows

Keys = NDArray[np.uint64]
Vector = NDArray[np.float32]

# The lemmas of every article, and of every object or possessive pronoun.
ARTICLE, PRONOUN = "the", "him"
_WORD = re.compile(r"""[^ .,!?;:"'()-][^ ]*""")


def split_words(text: str) -> list[str]:
    """The words of `clean(text)`, without its punctuation."""
    return _WORD.findall(clean(text).text())


def keys_of(words: Sequence[str]) -> Keys:
    """`words` must be clean already."""
    return clean(" ".join(words)).keys


def unit(vectors: Vector) -> Vector:
    """Scales them in place."""
    vectors *= 1 / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]
    return vectors


def pack_vectors(vectors: NDArray[np.int8]) -> bytes:
    """Two values of -8 to 7 in each byte. Unpacking that is faster than decompressing."""
    values = (vectors.ravel() + 8).astype(np.uint8)
    return (values[0::2] << 4 | values[1::2]).tobytes()


def unpack_vectors(packed: bytes, dimensions: int) -> Vector:
    pairs = (np.column_stack(np.divmod(np.arange(256), 16)) - 8).astype(np.float32)
    # Seen as one number, a pair is copied in one step.
    values: Vector = pairs.view(np.uint64).ravel()[np.frombuffer(packed, np.uint8)].view(np.float32)
    return values.reshape(-1, dimensions)


class Vocabulary:
    """`arrays` has `lemmas` (rows of `words`) and `rates` (uses in each word of running text).

    The `vectors` are those of the first words. Any other word takes its lemma's.
    """

    def __init__(
        self, words: list[str], arrays: Mapping[str, NDArray[Any]], vectors: Vector
    ) -> None:
        self._words = words
        self._rows = {word: row for row, word in enumerate(words)}
        self._lemmas, self._rates = arrays["lemmas"], arrays["rates"]
        self._vectors = unit(vectors)
        plain = keys_of(words)
        keys = np.concatenate([plain, keys_of([f"{word}'s" for word in words])])
        order = keys.argsort()
        self._keys, self._lemma_keys = keys[order], np.tile(plain[self._lemmas], 2)[order]

    def __contains__(self, word: str) -> bool:
        return self._row(word) is not None

    def lemma(self, word: str) -> str:
        row = self._row(word)
        return word if row is None else self._words[self._lemmas[row]]

    def singular(self, word: str) -> str:
        return self.lemma(word) if word.endswith("s") else word

    def lemma_keys(self, keys: Keys) -> Keys:
        """`lemma`, for the keys of a whole text."""
        rows = find_rows(self._keys, keys)
        return np.where(rows >= 0, self._lemma_keys[rows], keys)

    def rate(self, word: str) -> float:
        """How often it occurs, with its inflections."""
        row = self._row(word)
        return 0.0 if row is None else float(self._rates[row])

    def vector(self, words: Sequence[str]) -> Vector:
        """Their mean meaning. It is zero if none is known."""
        known = [row for row in map(self._row, words) if row is not None]
        rows = [row if row < len(self._vectors) else self._lemmas[row] for row in known]
        return unit(self._vectors[rows].sum(0))

    def nearest(self, vector: Vector, most: int) -> dict[str, float]:
        """Lemmas and their cosines, nearest first."""
        cosines = self._vectors @ vector
        rows = np.argpartition(-cosines, most)[:most]
        found: dict[str, float] = {}
        for row in rows[np.argsort(-cosines[rows], kind="stable")]:
            found.setdefault(self._words[self._lemmas[row]], float(cosines[row]))
        return found

    def spelt_like(self, word: str) -> str | None:
        alike = [known for known in self._words if known[0] == word[0]]
        return next(iter(get_close_matches(word, alike, n=1, cutoff=0.8)), None)

    def _row(self, word: str) -> int | None:
        return self._rows.get(word, self._rows.get(word.removesuffix("'s")))
