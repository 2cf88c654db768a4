"""The paper's weighted sum, from a hateful post's aspects to its verdict."""

from collections.abc import Iterable, Mapping
from typing import Any

from trigcore.result import Verdict

NEITHER = Verdict("neither", 0.0)


def verdict_of_call(score: float) -> Verdict:
    """Above any weighted sum, which is at most 1."""
    return Verdict("dangerous", round(1 + score, 6))


class Scale:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._dangerous_above = float(settings["dangerous_above"])
        self._weights = {
            label: group["share"] * weight
            for group in settings["groups"].values()
            for label, weight in group["weights"].items()
        }

    def weigh(self, aspects: Iterable[str]) -> Verdict:
        # Rounded first, so that a sum exactly at the bar cannot pass it by a float's error.
        score = round(sum((self._weights[aspect] for aspect in aspects), 0.0), 6)
        return Verdict("dangerous" if score > self._dangerous_above else "hate", score)
