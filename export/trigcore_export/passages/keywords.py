"""The keyword lists of export/data/keywords.toml."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trigcore_export.passages.corpus import LABELS


class Keywords:
    def __init__(self, labels: Path) -> None:
        lists = tomllib.loads((labels / "keywords.toml").read_text(encoding="utf-8"))
        self.explicit: list[str] = lists["explicit"].split()
        self._entries: list[list[str]] = [lists["labels"][label].split(", ") for label in LABELS]

    def stems(self) -> list[str]:
        return [entry.rstrip("*") for entries in self._entries for entry in entries]

    def match(self, terms: Sequence[str]) -> NDArray[np.bool_]:
        """For each cleaned word or word pair, the labels that list it."""
        patterns = [re.compile("|".join(entries).replace("*", r"\w*")) for entries in self._entries]
        return np.array([[bool(p.fullmatch(term)) for p in patterns] for term in terms])
