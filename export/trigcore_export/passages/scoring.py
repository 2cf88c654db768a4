"""The runtime's own screen and int8 encoder, run over many cleaned windows."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.screen import Screen
from trigcore.text import clean


def encode_windows(encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(encoder.logits, texts)))


def screen_windows(screen: Screen, texts: Sequence[str]) -> NDArray[np.float32]:
    return np.vstack([screen.logits(w, np.array([[0, len(w)]])) for w in map(clean, texts)])
