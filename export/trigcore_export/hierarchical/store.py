"""The works' tokens and features, read from disk a batch at a time."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Integers = NDArray[np.int64]


def read_range(path: Path, dtype: DTypeLike, start: int, stop: int) -> NDArray[Any]:
    """Unlike a memory map, this keeps no pages in memory."""
    return np.fromfile(path, dtype, stop - start, offset=start * np.dtype(dtype).itemsize)


def write_tokens(folder: Path, works: Iterable[Sequence[Integers]]) -> None:
    """Each work is a list of windows, and may have none."""
    folder.mkdir()
    with (
        (folder / "tokens").open("wb") as tokens,
        (folder / "lengths").open("wb") as lengths,
        (folder / "counts").open("wb") as counts,
    ):
        for windows in works:
            tokens.writelines(window.astype(np.int32).tobytes() for window in windows)
            lengths.write(np.array([len(window) for window in windows], np.int32).tobytes())
            counts.write(np.int32(len(windows)).tobytes())


class Tokens:
    """Windows are numbered from 0, through all the works."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokens"
        self.lengths = np.fromfile(folder / "lengths", np.int32)
        self.counts = np.fromfile(folder / "counts", np.int32)
        """How many windows each work has."""
        self.work_of = np.repeat(np.arange(len(self.counts)), self.counts)
        self._bounds = np.append(0, self.lengths.cumsum(dtype=np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, window: int) -> Integers:
        start, stop = self._bounds[window : window + 2].tolist()
        return read_range(self._path, np.int32, start, stop).astype(np.int64)


class Features:
    """A vector for each window."""

    def __init__(self, path: Path, counts: NDArray[np.int32]) -> None:
        self._path = path
        self.counts = counts
        self.width = path.stat().st_size // np.float32().itemsize // int(counts.sum(dtype=np.int64))
        self._bounds = np.append(0, counts.cumsum(dtype=np.int64)) * self.width

    def of_work(self, work: int) -> NDArray[np.float32]:
        start, stop = self._bounds[work : work + 2].tolist()
        return read_range(self._path, np.float32, start, stop).reshape(-1, self.width)
