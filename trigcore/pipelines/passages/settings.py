"""The `settings` of a `passages` bundle's manifest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from trigcore.pipelines.passages.reading import Effort
from trigcore.pipelines.passages.scenes import Edges

HEAD_FILE, COMMON_WORDS_FILE = "head.npz", "common-words.txt"


@dataclass(frozen=True)
class Settings:
    column_of: Mapping[str, int]
    """Each label's output in the graphs."""
    segment_words: int
    segment_overlap: int
    encoder_reach: int
    """The neighbours on each side that a segment is read with."""
    judge_reach: int
    quick: Effort
    """The encoder's, for every label."""
    close: Effort
    """The encoder's, for a label that the reader avoids."""
    doubtful: Effort | None
    """The judge's, if the model has one."""
    edges: Edges
    possible_odds: float
    """A scene is `possible` at this share of the odds that a warning needs."""
    passage_odds: float
    """Likewise, what a scene needs to be listed under a warning."""
    fewest_windows: int = 0
    """The encoder reads this many whatever the screen says, so it reads a short text whole."""

    @classmethod
    def from_manifest(cls, settings: Mapping[str, Any]) -> Self:
        own = {name: settings[name] for name in cls.__dataclass_fields__.keys() & settings}
        for name in own.keys() & {"quick", "close", "doubtful"}:
            own[name] = own[name] and Effort(**own[name])
        own["edges"] = Edges(**own["edges"])
        return cls(**own)


def at_odds(probability: float, share: float) -> float:
    return share * probability / (1 - probability + share * probability)
