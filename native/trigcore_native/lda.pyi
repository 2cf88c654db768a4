import numpy as np
from numpy.typing import NDArray

def sweep(
    terms: NDArray[np.int32],
    works: NDArray[np.int64],
    topics: NDArray[np.uint8],
    counts: NDArray[np.int32],
    totals: NDArray[np.int64],
    draws: NDArray[np.float64],
    alpha: float,
    beta: float,
) -> None:
    """Draw each token's topic again, in place, with one number from [0, 1) for each.

    `counts` has each term's tokens by topic, with any pseudo-counts; `totals` sums its columns.
    """

def infer(
    terms: NDArray[np.int32], likelihoods: NDArray[np.float32], alpha: float
) -> NDArray[np.float64]:
    """The topics' shares in a text. A negative term is unknown, and is skipped."""
