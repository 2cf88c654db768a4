"""The runtime's own screen and encoder, run over many cleaned windows."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.screen import Screen
from trigcore.runtime.workers import Workers
from trigcore.text import clean


def encode_windows(encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    threads = os.cpu_count() or 1
    with ThreadPoolExecutor(threads) as pool:
        return encoder.encode(texts, Workers(pool, threads))


def screen_windows(screen: Screen, texts: Sequence[str]) -> NDArray[np.float32]:
    return np.vstack([screen.logits(w, np.array([[0, len(w)]])) for w in map(clean, texts)])
