"""The default model's text: outside books and stories, joined to the project's own labels."""

import gzip
import hashlib
import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from trigcore.labels import PAN_LABELS

Part = Literal["train", "tune", "test"]

# `underage` is never judged from text, and `abduction` is defined to equal `kidnapping`.
ALIASES = {"abduction": "kidnapping"}
TOPICS = tuple(label for label in PAN_LABELS if label != "underage" and label not in ALIASES)
ABSENT, MENTIONED, DEPICTED = 0, 1, 2
# Words and overlap: of the windows that the runtime reads, and of the extracts that were labelled.
WINDOW, PASSAGE = (128, 24), (96, 24)
IDENTITIES = ("gay", "trans", "Black", "Jewish", "disabled", "fat")


@dataclass(frozen=True)
class Example:
    """A text and the level of each of `TOPICS` in it."""

    text: str
    levels: NDArray[np.int8]
    source: str
    start: int = 0
    kind: str = ""
    target: str = ""
    evidence: dict[str, list[int]] = field(default_factory=dict)


def joined(parts: Sequence[Example]) -> Example:
    levels = np.max([part.levels for part in parts], axis=0)
    return Example("".join(part.text for part in parts), levels, parts[0].source)


def parse_levels(marks: str) -> NDArray[np.int8]:
    """`death blood?` is death depicted and blood mentioned."""
    levels = np.zeros(len(TOPICS), dtype=np.int8)
    for mark in marks.split():
        label = mark.rstrip("?")
        if label not in ("war", "addiction"):  # labelled for later use
            topic = TOPICS.index(ALIASES.get(label, label))
            levels[topic] = max(levels[topic], MENTIONED if mark.endswith("?") else DEPICTED)
    return levels


def with_each_identity(text: str) -> list[str]:
    """The text itself, unless it has `{identity}` to fill in."""
    return list(dict.fromkeys(text.replace("{identity}", who) for who in IDENTITIES))


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Corpus:
    """`texts` holds books/ and stories/; `labels` is the project's export/data."""

    texts: Path
    labels: Path

    @cached_property
    def books(self) -> dict[str, str]:
        return {
            path.name.removesuffix(".txt.gz"): gzip.decompress(path.read_bytes()).decode()
            for path in sorted(self.texts.glob("books/*.txt.gz"))
        }

    @cached_property
    def training_books(self) -> dict[str, str]:
        return {name: text for name, text in self.books.items() if self.part_of(name) == "train"}

    @cached_property
    def held_out(self) -> dict[str, dict[str, list[str]]]:
        return tomllib.loads((self.labels / "splits.toml").read_text(encoding="utf-8"))

    def part_of(self, source: str) -> Part:
        if source not in self.books:
            return "tune" if int(fingerprint(source), 16) % 4 == 0 else "train"
        parts: tuple[Part, ...] = ("tune", "test")
        for part in parts:
            if any(source in books for books in self.held_out[part].values()):
                return part
        return "train"

    def stories(self, part: Part) -> list[Example]:
        """Whole stories. The dev file is the test part; a quarter of the other is for tuning."""
        name = "dev" if part == "test" else "train"
        with gzip.open(self.texts / f"stories/{name}.jsonl.gz") as lines:
            rows = [json.loads(line) for line in lines]
        return [
            Example(
                row["text"],
                parse_levels(" ".join(row["labels"] + [f"{label}?" for label in row["unsure"]])),
                row["work_id"],
                evidence=row["evidence"],
            )
            for row in rows
            if part == "test" or self.part_of(row["work_id"]) == part
        ]

    def scenes(self, part: Part) -> list[Example]:
        scenes = []
        for path in sorted(self.labels.glob(f"scenes/{part}-*.txt")):
            for line in path.read_text(encoding="utf-8").splitlines():
                heading, marks, text = line.split("|")
                kind, _, missed = heading.partition(":")
                target = missed or ("" if kind == "neutral" else marks.split()[0])
                target = ALIASES.get(target, target)
                scenes += [
                    Example(filled, parse_levels(marks), path.stem, 0, kind, target)
                    for filled in with_each_identity(text)
                ]
        return scenes

    def passages(self, part: Part) -> list[Example]:
        """Labelled window-sized extracts."""
        return [found for found in self._extracts("passages") if self.part_of(found.source) == part]

    def sections(self, part: Part) -> dict[str, list[Example]]:
        """Held-out books, labelled in story- or chapter-sized pieces, in reading order."""
        books: dict[str, list[Example]] = {}
        for section in sorted(self._extracts("sections"), key=lambda s: (s.source, s.start)):
            if self.part_of(section.source) == part:
                books.setdefault(section.source, []).append(section)
        return books

    def _extracts(self, folder: str) -> Iterator[Example]:
        sources = self.books | {story.source: story.text for story in self.stories("train")}
        for path in sorted(self.labels.glob(f"{folder}/*.tsv")):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                source, start, end, expected, marks = line.split("\t")
                text = sources.get(source, "")[int(start) : int(end)]
                if fingerprint(text) != expected:
                    raise ValueError(f"{path}:{number}: {source} is missing or another edition")
                yield Example(text, parse_levels(marks), source, int(start))
