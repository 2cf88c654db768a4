"""From a label's evidence to whole scenes."""

from dataclasses import dataclass

import numpy as np

from trigcore.pipelines.layout import Layout, join_overlapping
from trigcore.pipelines.passages.head import Floats, Head, amounts
from trigcore.result import LEVELS, Passage


@dataclass(frozen=True)
class Edges:
    floor: float
    """A scene lasts while its evidence stays above this."""
    gap: int
    """It goes on through a lull of up to this many segments."""
    margin: int
    """Segments added at each end, since a scene begins before its first telling word."""


class Scenes:
    """Every candidate for one label, however faint."""

    def __init__(
        self, layout: Layout, evidence: Floats, column: int, head: Head, edges: Edges
    ) -> None:
        own = evidence[:, column]
        inside = np.flatnonzero(own >= min(edges.floor, own.max()))
        breaks = (np.diff(inside) > edges.gap + 1) | (np.diff(layout.chapter_of[inside]) > 0)
        starts = np.flatnonzero(np.append(True, breaks))
        self._layout, self._margin = layout, edges.margin
        self._firsts, self._lasts = inside[starts], np.maximum.reduceat(inside, starts)
        self.features = np.column_stack(
            [
                np.maximum.reduceat(own[inside], starts),
                np.log1p(np.add.reduceat(amounts(own[inside]), starts)),
                np.maximum.reduceat(np.minimum(own, evidence[:, -1])[inside], starts),
            ]
        )
        """Each scene's best evidence, its amount, and how graphic it is."""
        self.scores = head.scene_scores(self.features, column)
        self._grades = head.grades(self.features)

    def passage(self, scene: int) -> Passage:
        first, last = int(self._firsts[scene]), int(self._lasts[scene])
        chapter = self._layout.in_chapter(first)
        run = range(
            max(first - self._margin, chapter.start), min(last + self._margin + 1, chapter.stop)
        )
        level = None if self._grades is None else LEVELS[self._grades[scene]]
        return self._layout.scene(run, self.scores[scene], level)

    def passages(self, threshold: float) -> list[Passage]:
        """Those at the threshold, or else the best one. Best first, and no two overlap."""
        scenes = np.flatnonzero(self.scores >= min(threshold, self.scores.max()))
        return join_overlapping(map(self.passage, scenes.tolist()))
