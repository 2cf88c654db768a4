"""The project's model-written posts: calls to violence, their look-alikes and identity posts."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

from trigcore_export.aspects.posts import Post

Part = Literal["train", "tune", "test", "retest"]
# Each kind's `hate` and `call`. A call need not be hate speech, so it teaches the gate nothing.
KINDS: dict[str, tuple[bool | None, bool]] = {
    "calls": (None, True),
    "look-alikes": (False, False),
    "identities": (False, False),
    "hate": (True, False),
}
RETESTED = ("calls", "look-alikes")
_GATE_COPIES = {"calls": 4, "look-alikes": 3, "identities": 8, "hate": 8}
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Pattern:
    """One written line, whose `{slots}` make it many posts."""

    kind: str
    line: str


class Written:
    def __init__(self, folder: Path, part: Part) -> None:
        slots = tomllib.loads((folder / "slots.toml").read_text(encoding="utf-8"))
        self._slots = {name: [*map(str.strip, words.split(","))] for name, words in slots.items()}
        self._more_kinds = tomllib.loads((folder / "kinds.toml").read_text(encoding="utf-8"))
        self.patterns = [
            Pattern(kind, line)
            for kind in (RETESTED if part == "retest" else KINDS)
            for line in (folder / part / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
            if not line.startswith("# ")
        ]

    def word_kinds(self) -> dict[str, set[str]]:
        """The single words of each slot, and those that kinds.toml adds."""
        kinds = {name: set(words.split()) for name, words in self._more_kinds.items()}
        for name, words in self._slots.items():
            kinds.setdefault(name, set()).update(filter(str.isalpha, words))
        return kinds

    def fill(self, pattern: Pattern, chance: Random) -> Post:
        text = pattern.line
        while _SLOT.search(text):
            text = _SLOT.sub(lambda slot: chance.choice(self._slots[slot[1]]), text)
        hate, call = KINDS[pattern.kind]
        return Post(text, hate, None, call)

    def for_the_gate(self) -> list[Post]:
        """Hateful lines are few, and fewer copies would teach it that this style is harmless."""
        chance = Random(0)
        return [
            self.fill(pattern, chance)
            for pattern in self.patterns
            for _ in range(_GATE_COPIES[pattern.kind])
        ]

    def posts(self, copies: int, seed: int = 0) -> dict[Pattern, list[Post]]:
        """Each pattern filled that many times, without repeats."""
        chance = Random(seed)
        return {
            pattern: list(dict.fromkeys(self.fill(pattern, chance) for _ in range(copies)))
            for pattern in self.patterns
        }
