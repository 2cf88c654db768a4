import numpy as np
from numpy.typing import NDArray

def buckets(word: str, shortest: int, longest: int, count: int) -> NDArray[np.int64]:
    """The bucket, of `count`, of each n-gram of `<word>`, in fastText's order."""
