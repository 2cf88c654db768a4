"""What is searched for, for one topic."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Part:
    """The terms for a name, or for one word of it."""

    name: str
    words: Mapping[str, float]
    """Each word or phrase and its weight, heaviest first."""


@dataclass(frozen=True)
class Query:
    name: str
    alternatives: tuple[tuple[Part, ...], ...] = ()
    """Any one alternative is enough. It needs all its parts close together."""
    words: tuple[str, ...] = ()
    """The words that the reader added."""
    exclude: tuple[str, ...] = ()
    unknown_words: tuple[str, ...] = ()
    """Words of the name that have no known meaning, and are searched for only as they are spelt."""
    can_clear: bool = False
    """Whether finding nothing means "not found". Otherwise it means "unknown"."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "alternatives": [
                [{"name": part.name, "words": dict(part.words)} for part in parts]
                for parts in self.alternatives
            ],
            "words": list(self.words),
            "exclude": list(self.exclude),
            "unknown_words": list(self.unknown_words),
            "can_clear": self.can_clear,
        }
