"""A story as a reader hands it to a pipeline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, Protocol

from trigcore.errors import InputError

DIGEST_LENGTH = 32


@dataclass(frozen=True, slots=True)
class Chapter:
    text: str = field(repr=False)
    title: str | None = None
    file: str | None = None
    """The EPUB spine file in which it starts."""
    name: str | None = None
    """As the book numbers it, without its title: "Part 2, chapter 4", "Chapter 7", "Prologue"."""


@dataclass(frozen=True, slots=True)
class Locator:
    """Where a stretch of text stands in an EPUB."""

    href: str
    """The file's path in the zip."""
    progression: float
    """How far into that file's text the stretch starts, from 0 to 1."""
    cfi: str | None = None
    """A range. None in a framed file, which is not in the spine."""
    continued: tuple["Locator", ...] = ()
    """A range cannot leave its file, so a stretch that does has one more for each later file."""

    def to_dict(self) -> dict[str, Any]:
        optional = {"cfi": self.cfi, "continued": [each.to_dict() for each in self.continued]}
        known = {key: value for key, value in optional.items() if value}
        return {"href": self.href, "progression": self.progression, **known}


class Source(Protocol):
    """Leads from offsets in a document's text back to its markup."""

    @property
    def checksum(self) -> int: ...

    def locate(self, spans: Sequence[tuple[int, int]]) -> list[Locator | None]: ...


@dataclass(frozen=True, slots=True)
class AuthorTags:
    """What the author said about the story."""

    raw: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """The labels that `raw` declares."""
    stance: Literal["untagged", "tagged", "no-warnings-apply", "chose-not-to-warn"] = "untagged"


UNTAGGED = AuthorTags()


@dataclass(frozen=True, slots=True)
class Document:
    """Its text is its chapters end to end, so each chapter carries its own closing line breaks."""

    id: str
    chapters: tuple[Chapter, ...]
    title: str | None = None
    tags: AuthorTags = UNTAGGED
    unread: InputError | None = None
    """Set when part of the story could not be read."""
    asides: tuple[str, ...] = field(default=(), repr=False)
    """What was taken for notes, summaries, menus or comments. It is no part of `text`."""
    source: Source | None = field(default=None, repr=False, compare=False)
    author: str | None = None

    @property
    def text(self) -> str:
        return "".join(chapter.text for chapter in self.chapters)

    @property
    def characters(self) -> int:
        return sum(len(chapter.text) for chapter in self.chapters)

    @property
    def digest(self) -> str:
        """Of all that its result depends on, so not of its id."""
        outline = [(len(chapter.text), chapter.title, chapter.file) for chapter in self.chapters]
        about = (self.title, self.author, self.tags, self.unread and self.unread.args, outline)
        hashed = blake2b(ascii(about).encode(), digest_size=DIGEST_LENGTH // 2)
        if self.source:
            hashed.update(self.source.checksum.to_bytes(4))
        for text in (*(chapter.text for chapter in self.chapters), *self.asides):
            hashed.update(text.encode("utf-8", "surrogatepass"))
        return hashed.hexdigest()

    def located_chapters(self) -> Iterable[tuple[int, int, Chapter]]:
        """Each chapter with its number, from 1, and its offset in `text`."""
        offset = 0
        for number, chapter in enumerate(self.chapters, 1):
            yield number, offset, chapter
            offset += len(chapter.text)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """An input that gave no document."""

    id: str
    error: InputError
