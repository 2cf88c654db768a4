"""The default model's text: outside books and stories, joined to the project's own labels."""

import gzip
import hashlib
import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trigcore.labels import EXTRA_LABELS, PAN_LABELS

Part = Literal["train", "tune", "test"]
Levels = NDArray[np.int8]

# `underage` is never judged from text, and `abduction` is defined to equal `kidnapping`.
ALIASES = {"abduction": "kidnapping"}
LABELS = tuple(name for name in PAN_LABELS | EXTRA_LABELS if name not in ("underage", *ALIASES))
UNKNOWN, ABSENT, MENTIONED, DEPICTED, GRAPHIC = range(-1, 4)
IDENTITIES = ("gay", "trans", "Black", "Jewish", "disabled", "fat")
_MARKED_LEVELS = {"?": MENTIONED, "!": GRAPHIC}


class Span(NamedTuple):
    label: str
    level: int
    start: int
    end: int


@dataclass(frozen=True)
class Example:
    """A text and the level of each of `LABELS` in it."""

    text: str
    levels: Levels
    source: str
    start: int = 0
    kind: str = ""
    target: str = ""
    evidence: dict[str, list[int]] = field(default_factory=dict)
    spans: tuple[Span, ...] = ()
    is_graded: bool = False
    """Whether its labeller told `GRAPHIC` from `DEPICTED`."""


def joined(parts: Sequence[Example]) -> Example:
    levels = np.max([part.levels for part in parts], axis=0)
    return Example("".join(part.text for part in parts), levels, parts[0].source)


def parse_levels(marks: str) -> Levels:
    """`violence! death blood?` is violence graphic, death depicted and blood mentioned."""
    return _levels([(m.rstrip("?!"), _MARKED_LEVELS.get(m[-1], DEPICTED)) for m in marks.split()])


def with_spans(text: str, source: str, spans: Sequence[Span]) -> Example:
    levels = _levels([(span.label, span.level) for span in spans])
    return Example(text, levels, source, spans=tuple(spans), is_graded=True)


def _levels(marks: Sequence[tuple[str, int]]) -> Levels:
    levels = np.zeros(len(LABELS), dtype=np.int8)
    for label, level in marks:
        column = LABELS.index(ALIASES.get(label, label))
        levels[column] = max(levels[column], level)
    return levels


def with_each_identity(text: str) -> list[str]:
    """The text itself, unless it has `{identity}` to fill in."""
    return list(dict.fromkeys(text.replace("{identity}", who) for who in IDENTITIES))


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _place(extract: Example) -> tuple[str, int]:
    return extract.source, extract.start


def _rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in lines]


def _spans(rows: Sequence[dict[str, Any]]) -> list[Span]:
    spans = (Span(*(row[name] for name in Span._fields)) for row in rows)
    return [span for span in spans if span.label in LABELS]


@dataclass(frozen=True)
class Corpus:
    """`texts` holds books/, stories/, modern/ and landmarks/; `labels` is export/data."""

    texts: Path
    labels: Path

    @cached_property
    def books(self) -> dict[str, str]:
        return {
            path.name.removesuffix(".txt.gz"): gzip.decompress(path.read_bytes()).decode()
            for folder in ("books", "landmarks/books")
            for path in sorted(self.texts.glob(f"{folder}/*.txt.gz"))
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
        return [
            Example(
                row["text"],
                parse_levels(" ".join(row["labels"] + [f"{label}?" for label in row["unsure"]])),
                row["work_id"],
                evidence=row["evidence"],
            )
            for row in _rows(
                self.texts / f"stories/{'dev' if part == 'test' else 'train'}.jsonl.gz"
            )
            if part == "test" or self.part_of(row["work_id"]) == part
        ]

    def modern(self, part: Part) -> list[Example]:
        """Present-day works, with every scene marked."""
        rows = _rows(self.texts / f"modern/{part}.jsonl.gz")
        return [with_spans(row["text"], row["work_id"], _spans(row["spans"])) for row in rows]

    def landmarks(self, part: Part) -> list[Example]:
        """Books with their best-known scenes marked, and the labels that they never show."""
        rows = _rows(self.texts / "landmarks/scenes.jsonl")
        absent = json.loads((self.texts / "landmarks/absent.json").read_bytes())
        books = []
        for name in sorted(name for name in absent if self.part_of(name) == part):
            spans = _spans([row for row in rows if row["book"] == name])
            book = with_spans(self.books[name], name, spans)
            book.levels[(book.levels == ABSENT) & ~np.isin(LABELS, absent[name])] = UNKNOWN
            books.append(book)
        return books

    def scenes(self, part: Part) -> list[Example]:
        scenes = []
        for path in sorted(self.labels.glob(f"scenes/{part}-*.txt")):
            lines = [line.split("|") for line in path.read_text(encoding="utf-8").splitlines()]
            is_graded = any("!" in marks for _, marks, _ in lines)
            for heading, marks, text in lines:
                kind, _, missed = heading.partition(":")
                target = missed or ("" if kind == "neutral" else marks.split()[0].rstrip("?!"))
                target, levels = ALIASES.get(target, target), parse_levels(marks)
                scenes += [
                    Example(filled, levels, path.stem, 0, kind, target, is_graded=is_graded)
                    for filled in with_each_identity(text)
                ]
        return scenes

    def passages(self, part: Part) -> list[Example]:
        """Extracts of about 90 words, each labelled alone."""
        return list(self._extracts("passages/*", part))

    def stretches(self, rounds: int = 9) -> list[Example]:
        """Extracts labelled with their neighbours in the first `rounds` of mining, in order."""
        extracts = self._extracts(f"stretches/round[1-{rounds}]-*", "train", is_graded=True)
        return sorted(extracts, key=_place)

    def sections(self, part: Part) -> dict[str, list[Example]]:
        """Held-out books, labelled in story- or chapter-sized pieces, in reading order."""
        books: dict[str, list[Example]] = {}
        for section in sorted(self._extracts("sections/*", part), key=_place):
            books.setdefault(section.source, []).append(section)
        return books

    def _extracts(self, files: str, part: Part, is_graded: bool = False) -> Iterator[Example]:
        sources = self.books | {story.source: story.text for story in self.stories("train")}
        for path in sorted(self.labels.glob(f"{files}.tsv")):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                source, start, end, expected, marks = line.split("\t")
                text = sources.get(source, "")[int(start) : int(end)]
                if fingerprint(text) != expected:
                    raise ValueError(f"{path}:{number}: {source} is missing or another edition")
                if self.part_of(source) == part:
                    levels = parse_levels(marks)
                    yield Example(text, levels, source, int(start), is_graded=is_graded)
