import numpy as np
from numpy.typing import NDArray

def slide(opens_sentence: NDArray[np.uint32], size: int, overlap: int) -> NDArray[np.int64]: ...
