"""What trigcore says about one input."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, get_args

from trigcore.document import DIGEST_LENGTH, UNTAGGED, AuthorTags, Document, Locator
from trigcore.errors import SetupError
from trigcore.validation import validate

SCHEMA = 1

Status = Literal["ok", "partial", "error"]
Level = Literal["minor", "moderate", "graphic"]
LEVELS: tuple[Level, ...] = get_args(Level)
"""From the mildest to the worst."""
AnswerStatus = Literal["found", "possible", "not found", "unknown"]


def covered(spans: Iterable[tuple[int, int]]) -> int:
    """How many characters lie in at least one of the spans."""
    total = reached = 0
    for start, end in sorted(spans):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total


def fingerprint_of(document: Document) -> str:
    """Of the text alone, so it outlasts a change of file name, metadata or model."""
    hashed = blake2b(digest_size=DIGEST_LENGTH // 2)
    for chapter in document.chapters:
        hashed.update(chapter.text.encode("utf-8", "surrogatepass"))
    return hashed.hexdigest()


@dataclass(frozen=True, slots=True)
class Passage:
    """A scene. `start` and `end` count code points in the text as it was read."""

    chapter: int
    chapter_title: str | None
    start: int
    end: int
    score: float
    file: str | None = None
    quote: str | None = field(default=None, repr=False)
    level: Level | None = None
    """None if the model does not grade scenes."""
    chapter_name: str | None = None
    """As the book numbers the chapter, such as "Part 2, chapter 4"."""
    locator: Locator | None = None

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "chapter_name": self.chapter_name,
            "level": self.level,
            "file": self.file,
            "locator": self.locator and self.locator.to_dict(),
            "quote": self.quote,
        }
        return {
            "chapter": self.chapter,
            "chapter_title": self.chapter_title,
            "start": self.start,
            "end": self.end,
            "score": self.score,
        } | {key: value for key, value in optional.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Finding:
    """A label that the model found, or holds possible, with its passages, best first."""

    label: str
    score: float
    passages: tuple[Passage, ...]
    level: Level | None = None
    """That of its worst scene. None if the model does not grade scenes."""
    share: float | None = None
    """The part of the text that its passages take up."""

    @classmethod
    def from_passages(
        cls, label: str, score: float, passages: Iterable[Passage], characters: int
    ) -> "Finding":
        """Works out the level and the share. `characters` is the length of the whole text."""
        passages = tuple(passages)
        levels = [passage.level for passage in passages if passage.level]
        # One ungraded scene might be the worst.
        worst = max(levels, key=LEVELS.index) if levels and len(levels) == len(passages) else None
        inside = covered((passage.start, passage.end) for passage in passages)
        return cls(label, score, passages, worst, round(inside / max(characters, 1), 6))

    @property
    def chapters(self) -> tuple[int, ...]:
        return tuple(sorted({passage.chapter for passage in self.passages}))

    def to_dict(self) -> dict[str, Any]:
        passages = [passage.to_dict() for passage in self.passages]
        optional = {"level": self.level, "share": self.share}
        known = {key: value for key, value in optional.items() if value is not None}
        return {"label": self.label, "score": self.score, **known, "passages": passages}


@dataclass(frozen=True, slots=True)
class Answer:
    """Whether a story holds one of the topics that a reader avoids."""

    status: AnswerStatus
    chapters: tuple[int, ...] = ()
    minds: Level = "minor"
    """The lowest level that she minds."""
    reason: Literal["milder", "dismissed"] | None = None
    """Set when her level or her correction made the answer lower than the model's."""
    quick: bool = False
    """It was asked of a stored result whose run gave this topic only the quick reading."""

    def to_dict(self) -> dict[str, Any]:
        minds = self.minds != "minor" and self.minds
        optional = {"minds": minds, "reason": self.reason, "quick": self.quick}
        known = {key: value for key, value in optional.items() if value}
        return {"status": self.status, "chapters": list(self.chapters), **known}


@dataclass(frozen=True, slots=True)
class Findings:
    warnings: tuple[Finding, ...]
    possible: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "warnings": [finding.to_dict() for finding in self.warnings],
            "possible": [finding.to_dict() for finding in self.possible],
        }


@dataclass(frozen=True, slots=True)
class Verdict:
    """How soon a moderator should see a post. `score` is above 1 for a call to violence."""

    label: Literal["dangerous", "hate", "neither"]
    score: float


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Result:
    """No warnings means "nothing found" only when `status` is "ok"."""

    id: str
    status: Status
    title: str | None = None
    error: Problem | None = None
    words: int = 0
    characters: int = 0
    chapters: int = 0
    model: str = ""
    coverage: float = 0.0
    warnings: tuple[Finding, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    tags: AuthorTags = UNTAGGED
    not_assessed: tuple[str, ...] = ()
    avoid: dict[str, Answer] = field(default_factory=dict)
    verdict: Verdict | None = None
    """Only the aspects pipeline gives one."""
    digest: str = field(default="", compare=False)
    """Of the story as it was read."""
    options: dict[str, str | bool] = field(default_factory=dict)
    """The command's options, where they are not the default."""
    possible: tuple[Finding, ...] = ()
    """Close calls, passing mentions, and what was found only in an aside."""
    in_asides: tuple[str, ...] = ()
    """The labels found in an aside, whether or not the story has them too."""
    fingerprint: str = field(default="", compare=False)
    """Of the text alone. A reader's corrections name a book by it."""
    before_corrections: Findings | None = None
    """The model's own findings, if a reader's corrections changed them."""
    author: str | None = None
    post: str | None = field(default=None, repr=False)
    """The whole text, from the aspects pipeline when quotes are asked for."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.warnings, *self.possible)

    @property
    def declared(self) -> tuple[str, ...]:
        return self.tags.labels

    @property
    def undeclared(self) -> tuple[str, ...]:
        """What the model found in a tagged story that the author's tags leave out."""
        if self.tags.stance == "untagged":
            return ()
        return tuple(found.label for found in self.warnings if found.label not in self.declared)

    @property
    def is_hateful(self) -> bool:
        """Whether a verdict flags the post, which it can do with no warning."""
        return self.verdict is not None and self.verdict.label != "neither"

    @property
    def skip_chapters(self) -> tuple[int, ...]:
        """The chapters in which an avoided topic was found."""
        return tuple(sorted({n for answer in self.avoid.values() for n in answer.chapters}))

    @classmethod
    def from_dict(cls, line: object) -> "Result":
        """The inverse of `to_dict`. Raises `SetupError` for anything that is not a result."""
        if not isinstance(line, Mapping) or line.get("schema") != SCHEMA:
            raise SetupError(f"This is not a trigcore result of schema {SCHEMA}.")
        if line.get("status") != "error" and not {"warnings", "scores"} <= line.keys():
            raise SetupError("The result lacks its `warnings` or `scores`.")
        tags = {
            "raw": line.get("author_tags", ()),
            "labels": line.get("declared", ()),
            "stance": line.get("author_stance", UNTAGGED.stance),
        }
        fields = {**line, "tags": tags}
        if not isinstance(id := line.get("id", ""), str):  # the host and the server echo any id
            fields["id"] = "" if id is None else str(id)
        return validate(cls, fields)

    def to_dict(self) -> dict[str, Any]:
        """The JSON object of docs/results.md."""
        line: dict[str, Any] = {"schema": SCHEMA, "id": self.id, "status": self.status}
        if self.error:
            line["error"] = {"code": self.error.code, "message": self.error.message}
        if self.status != "error":
            line |= {
                "title": self.title,
                "words": self.words,
                "characters": self.characters,
                "chapters": self.chapters,
                "model": self.model,
                "coverage": self.coverage,
                **Findings(self.warnings, self.possible).to_dict(),
                "scores": self.scores,
                "not_assessed": list(self.not_assessed),
                "digest": self.digest,
            }
        if self.status != "error" or self.tags.raw:
            line |= {
                "declared": list(self.declared),
                "undeclared": list(self.undeclared),
                "author_tags": list(self.tags.raw),
                "author_stance": self.tags.stance,
            }
        if self.author:
            line["author"] = self.author
        if self.fingerprint:
            line["fingerprint"] = self.fingerprint
        if self.in_asides:
            line["in_asides"] = list(self.in_asides)
        if self.before_corrections:
            line["before_corrections"] = self.before_corrections.to_dict()
        if self.verdict:
            line["verdict"] = {"label": self.verdict.label, "score": self.verdict.score}
        if self.post is not None:
            line["post"] = self.post
        if self.avoid:
            line["avoid"] = {topic: answer.to_dict() for topic, answer in self.avoid.items()}
            line["skip_chapters"] = list(self.skip_chapters)
        if self.options:
            line["options"] = self.options
        return line
