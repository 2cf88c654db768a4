import numpy as np
from numpy.typing import NDArray

def clean(text: str) -> tuple[bytes, NDArray[np.void]]: ...
def count_words(text: str) -> int:
    """`len(text.split())`, without the list."""
