"""The native code of topic models and subword vectors."""

import numpy as np
from numpy.typing import NDArray

from trigcore_native.lda import infer as infer_topics
from trigcore_native.lda import sweep as sweep_topics
from trigcore_native.subwords import buckets as subword_buckets

__all__ = ["find_rows", "infer_topics", "subword_buckets", "sweep_topics"]


def find_rows(known: NDArray[np.uint64], keys: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Each key's place among the sorted `known` ones, or -1."""
    if not len(known):
        return np.full(len(keys), -1, np.int32)
    places = known.searchsorted(keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, places, -1).astype(np.int32)
