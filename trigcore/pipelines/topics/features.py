"""What the classifiers see of a run of lemmas: its mean direction, and its topics' shares."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.text import bigram_keys, clean, find_rows
from trigcore.text.topics import infer_topics, subword_buckets

Floats = NDArray[np.float32]
Keys = NDArray[np.uint64]
Arrays = Mapping[str, NDArray[Any]]


class Vectors:
    """fastText's vectors in int8: a row for each of the sorted `words`, then for each of `buckets`.

    Only the buckets that training reached are kept. The others hold noise, and count as zero.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._words, self._buckets = arrays["words"], arrays["buckets"]
        self._rows, self._scales = arrays["rows"], arrays["scales"]
        self._shortest, self._longest, self._bucket_count = arrays["hashing"].tolist()

    def of(self, lemmas: Sequence[str], keys: Keys) -> Floats:
        """The paper's equation 1, at unit length."""
        distinct, places, counts = np.unique(keys, return_index=True, return_counts=True)
        rows = find_rows(self._words, distinct)
        vectors = self._widen(rows)
        for unseen in np.flatnonzero(rows < 0).tolist():
            vectors[unseen] = self._from_subwords(lemmas[places[unseen]])
        # Not a matrix product: BLAS sums in an order that depends on the machine.
        total = (vectors * counts[:, None].astype(np.float32)).sum(axis=0)
        unit: Floats = total / (np.sqrt(np.square(total).sum()) or 1)
        return unit

    def _from_subwords(self, word: str) -> Floats:
        buckets = subword_buckets(word, self._shortest, self._longest, self._bucket_count)
        rows = find_rows(self._buckets, buckets.astype(np.uint64))
        mean: Floats = self._widen(len(self._words) + rows[rows >= 0]).sum(axis=0) / len(buckets)
        return mean

    def _widen(self, rows: NDArray[np.int32]) -> Floats:
        vectors: Floats = self._rows[rows] * self._scales[rows, None]
        return vectors


class Topics:
    """A topic model of the sorted `bigrams`, each with its likelihood under every topic."""

    def __init__(self, arrays: Arrays) -> None:
        self._bigrams, self._likelihoods = arrays["bigrams"], arrays["likelihoods"]
        self._alpha = float(arrays["alpha"])

    def of(self, keys: Keys) -> Floats:
        terms = find_rows(self._bigrams, bigram_keys(keys))
        return infer_topics(terms, self._likelihoods, self._alpha).astype(np.float32)


class Features:
    def __init__(self, vectors: Arrays, topics: Arrays) -> None:
        self._vectors, self._topics = Vectors(vectors), Topics(topics)

    def of(self, lemmas: Sequence[str]) -> Floats:
        keys = clean(" ".join(lemmas)).keys
        return np.concatenate([self._vectors.of(lemmas, keys), self._topics.of(keys)])


def cut_sections(lemmas: int, longest: int) -> list[slice]:
    """As few equal runs as will do. In a novel's mean vector, one scene would leave no trace."""
    count = max(math.ceil(lemmas / longest), 1)
    return [slice(lemmas * part // count, lemmas * (part + 1) // count) for part in range(count)]
