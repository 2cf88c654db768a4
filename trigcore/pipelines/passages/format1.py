"""Opens a `passages` bundle of format 1: a linear screen, no judge, and scenes without levels."""

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.passages.head import Head
from trigcore.pipelines.passages.reading import Effort
from trigcore.pipelines.passages.scenes import Edges
from trigcore.pipelines.passages.settings import HEAD_FILE, Settings
from trigcore.runtime.bundle import Bundle
from trigcore.text import WeightTable, Windows, Words


class LinearScreen:
    def __init__(self, bundle: Bundle) -> None:
        arrays = bundle.read_arrays("screen.npz")
        self._table = WeightTable(arrays["keys"], arrays["weights"])
        self._scale, self._bias = arrays["scale"], arrays["bias"]

    def logits(self, words: Words, segments: Windows) -> NDArray[np.float32]:
        sums = self._table.sum_windows(words.keys, segments).astype(np.float32)
        return np.stack([sums * self._scale + self._bias] * 2, axis=1)


def migrate(bundle: Bundle) -> tuple[Settings, LinearScreen, Head]:
    """The parts that give the scores which the bundle always gave."""
    old, arrays = bundle.settings, bundle.read_arrays(HEAD_FILE)
    gate, share = old["gate"], arrays["screen_weight"].mean()
    settings = Settings(
        column_of=old["topic_of"],
        segment_words=old["window_words"],
        segment_overlap=old["window_overlap"],
        encoder_reach=0,
        judge_reach=0,
        quick=Effort(gate["thresholds"], long_from=gate["full_at"], ease=gate["ease"]),
        close=Effort(-np.inf),
        doubtful=None,
        edges=Edges(floor=-2.0, gap=0, margin=0),
        possible_odds=0.3,
        passage_odds=1.0,
    )
    blend = np.array([[1, 0, 0, 0, 0], [share, 0, 1 - share, 0, 0]])
    head = Head(blend, np.array([1.0, 50.0]), arrays["weights"], arrays["bias"])
    return settings, LinearScreen(bundle), head
