import numpy as np
from numpy.typing import NDArray

class WeightTable:
    """A row of weights for each word or bigram key."""

    def __init__(self, keys: NDArray[np.uint64], weights: NDArray[np.int8]) -> None: ...
    def sum_windows(
        self, words: NDArray[np.uint64], windows: NDArray[np.int64]
    ) -> NDArray[np.int32]:
        """For each window, the sum of its words' and bigrams' rows. Unknown keys add nothing."""
