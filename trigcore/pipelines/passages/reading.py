"""What the models have made of one document, and which of its windows to read next."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages.head import Floats

SCREENED, ENCODED, JUDGED = range(3)


@dataclass(frozen=True)
class Effort:
    """Which segments a model reads for a label. Each is read in a window with its neighbours."""

    floor: float | list[float]
    """The least evidence that is worth reading: for every output, or for each."""
    ceiling: float = np.inf
    """Evidence above this is beyond doubt."""
    windows: float = np.inf
    """How many a label may have in a long text. More would add scenes, but rarely a warning."""
    long_from: int = 1
    """The segments in a long text. A shorter one gets fewer windows, and a lower floor."""
    ease: float = 0.0
    """How far the floor falls as the length falls by a factor of e."""

    def limits(self, segments: float, outputs: int) -> Floats:
        """Each output's floor, ceiling and windows, as rows."""
        shortfall = max(self.long_from / segments, 1.0)
        floor = np.array(self.floor) - self.ease * np.log(shortfall)
        windows = np.maximum(self.windows / np.sqrt(shortfall), 1)
        return np.array([np.broadcast_to(x, outputs) for x in (floor, self.ceiling, windows)])


class Reading:
    def __init__(self, layout: Layout, screened: NDArray[np.float32]) -> None:
        self.layout = layout
        self.logits = np.concatenate([screened, np.zeros_like(screened)], axis=1)
        """For each segment: the screen's two rows, the encoder's and the judge's."""
        self.depth = np.full(len(layout), SCREENED, dtype=np.int8)
        """The last model that read each segment."""

    def choose(self, evidence: Floats, limits: Floats, reach: int, fewest: int) -> list[range]:
        """Windows around the segments that are within `limits`, from the most evidence down.

        If those are under `fewest`, the best of the other segments make up the number.
        """
        floors, ceilings, allowed = limits
        evidence = evidence[:, : len(floors)]
        segments, labels = np.nonzero((evidence >= floors) & (evidence < ceilings))
        order = np.argsort(-evidence[segments, labels], kind="stable")
        windows: list[range] = []
        window_of = [-1] * len(evidence)
        used: list[set[int]] = [set() for _ in floors]

        def read(centre: int) -> None:
            windows.append(self.layout.around(centre, reach))
            for segment in windows[-1]:
                window_of[segment] = len(windows) - 1

        for segment, label in zip(segments[order].tolist(), labels[order].tolist(), strict=True):
            if len(used[label]) < allowed[label]:
                if window_of[segment] < 0:
                    read(segment)
                used[label].add(window_of[segment])
        if fewest * (2 * reach + 1) >= len(evidence):  # enough for all, so let few overlap
            for segment in range(len(evidence)):
                if window_of[segment] < 0:
                    read(min(segment + reach, self.layout.in_chapter(segment)[-1]))
        elif len(windows) < fewest:
            for segment in np.argsort(-(evidence - floors).max(axis=1), kind="stable").tolist():
                if window_of[segment] < 0 and len(windows) < fewest:
                    read(segment)
        return windows

    def record(self, depth: int, windows: list[range], logits: NDArray[np.float32]) -> None:
        """A segment that two windows hold gets the higher of their logits."""
        own = self.logits[:, depth + 1]
        for window, row in zip(windows, logits, strict=True):
            part = slice(window.start, window.stop)
            is_new = self.depth[part, None] < depth
            own[part] = np.where(is_new, row, np.maximum(own[part], row))
            if depth == JUDGED:  # its wider window may hold segments that the encoder left out
                self.logits[part, depth][self.depth[part] == SCREENED] = row
            self.depth[part] = depth
