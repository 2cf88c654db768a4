"""What every format's parser gives: paragraphs, with what the format says about each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from trigcore.document import Source
from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.cancelling import check_cancelled

Role = Literal["story", "note", "aside", "imprint", "licence", "tags"]
"""All but `story` are asides. A `note` is the author's own, so its warnings count. An `imprint` or
a `licence` is assessed without its fixed legal wording, and `tags` by way of `Book.fields`."""

LONGEST_TITLE = 160
SHORT_SECTION = 1000
NOTE_NUMBER = re.compile(r"\s*(?:[\[(]?(?:\d{1,4}|[*†‡§]{1,3})[\])]?|\[[a-z]\])\s*", re.I)
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*+\n)++")
_LEADING_SPACE = re.compile(r"\s*")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)*_]*$")
_SPACES = re.compile(r"[ \t]{2,}|\t")
_PLAIN_LETTERS = {
    **dict.fromkeys("\xad\u200b\u2060\ufeff", ""),
    **dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True)),
}
_TYPOGRAPHY = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")


@dataclass(slots=True)
class Block:
    text: str
    """With its closing line breaks."""
    level: int = 0
    """A heading's rank, from 1. Body text has 0."""
    page: int = 0
    """The index of the source's file or printed page."""
    start: int = 0
    """Its offset in that page's text, asides included."""
    part: int = 0
    """Goes up where the format starts a chapter without a heading, as at a new EPUB file."""
    role: Role = "story"
    opens_chapter: bool = False
    """The source marks its chapters beyond doubt, and one starts here."""
    is_link: bool = False
    """The whole block leads elsewhere in the book."""
    line: str = field(init=False)
    """The text on one line if it is short enough for a title, and otherwise nothing."""

    def __post_init__(self) -> None:
        line = " ".join(self.text.split()) if len(self.text) < 2 * LONGEST_TITLE else ""
        self.line = line if len(line) <= LONGEST_TITLE else ""

    def cut(self, start: int, end: int | None = None) -> "Block":
        return replace(self, text=self.text[start:end], start=self.start + start)


@dataclass(slots=True)
class Book:
    blocks: list[Block]
    title: str | None = None
    fields: list[tuple[str, str]] = field(default_factory=list)
    """The tag block, as labels and values."""
    subjects: list[str] = field(default_factory=list)
    """The keywords in the file's metadata."""
    warnings: list[str] = field(default_factory=list)
    """What the author warns of in words, outside the tag block and the notes."""
    unread: InputError | None = None
    asides: list[Block] = field(default_factory=list)
    pictures: list[int] = field(default_factory=list)
    """For each picture, how many blocks the parser had found before it."""
    files: Sequence[str] = ()
    """An EPUB's file for each page."""
    source_of: Callable[[list[Block]], Source] | None = None
    """Given the story's blocks, makes the map from its text back to the markup."""
    author: str | None = None

    def move_asides(self) -> None:
        """Takes out of `blocks` whatever has been given a role other than story."""
        self.asides += [block for block in self.blocks if block.role != "story"]
        self.blocks = [block for block in self.blocks if block.role == "story"]

    def report_unread(self, code: str, message: str) -> None:
        self.unread = self.unread or InputError(code, message)


class BlockWriter:
    """Gathers the runs of a marked-up text into blocks."""

    def __init__(self, page: int = 0) -> None:
        self.blocks: list[Block] = []
        self.runs: list[str] = []
        self.write = self.runs.append
        self.page = page
        self.characters = 0

    def write_raised(self, text: str) -> None:
        """Writes a superscript, unless it is a note's number, which would spoil the word before."""
        if not NOTE_NUMBER.fullmatch(text) or (self.runs and self.runs[-1][-1:].isdigit()):
            self.write(text)

    def end(self, level: int = 0, role: Role = "story") -> None:
        """Close the open paragraph."""
        text = "".join(self.runs)
        self.runs.clear()
        self.add(text, level, role)

    def add(self, text: str, level: int = 0, role: Role = "story") -> None:
        text = plain_letters(text)
        if "  " in text or "\t" in text:
            text = _SPACES.sub(" ", text)
        for paragraph in paragraphs(text) if "\n" in text else (text,):
            if paragraph := paragraph.strip():
                if "\n" in paragraph:
                    paragraph = "\n".join(line.strip() for line in paragraph.split("\n"))
                self.add_exactly(paragraph + "\n\n", level, role)

    def add_exactly(self, text: str, level: int = 0, role: Role = "story") -> None:
        self.blocks.append(Block(text, level, self.page, self.characters, 0, role))
        self.characters += len(text)
        if not len(self.blocks) % 1000:
            check_cancelled()
            limits.check_paragraphs(len(self.blocks), self.characters)
            limits.check_story_length(self.characters)


def aside_blocks(texts: Iterable[str], role: Role = "aside") -> list[Block]:
    """For text that stands in no paragraph of its own, such as a hidden run."""
    text = plain_letters("\n\n".join(texts)).strip()
    return [Block(text + "\n\n", role=role)] if text else []


def assign(role: Role, blocks: Iterable[Block]) -> None:
    for block in blocks:
        block.role = role


def plain_letters(text: str) -> str:
    """Without ligatures, soft hyphens and other invisible marks, which would cut a word in two."""
    return text if text.isascii() else _TYPOGRAPHY.sub(lambda m: _PLAIN_LETTERS[m[0]], text)


def paragraphs(text: str) -> Iterator[str]:
    """Cuts after each run of blank lines, losing nothing."""
    start, leading = 0, _LEADING_SPACE.match(text)
    for gap in _BLANK_LINES.finditer(text, leading.end() if leading else 0):
        yield text[start : gap.end()]
        start = gap.end()
    if start < len(text):
        yield text[start:]


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-8:]))


def is_wrapped(line: str, following: str) -> bool:
    """Whether the break between two lines is there only to keep them short."""
    line, following = line.strip(), following.strip()
    if not line or not following or max(len(line), len(following)) > 100:
        return False
    would_overflow = len(line) + len(following.split()[0]) >= 58
    return following[0].islower() or (would_overflow and not ends_sentence(line))


def is_prose(block: Block) -> bool:
    return not block.level and (len(block.text) > 80 or ends_sentence(block.text))


def has_prose(blocks: Iterable[Block]) -> bool:
    return any(map(is_prose, blocks))


def count_characters(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def count_words(blocks: Iterable[Block]) -> int:
    """Stops counting soon after `SHORT_SECTION`: callers ask only whether a section is short."""
    words = 0
    for block in blocks:
        if (words := words + len(block.text.split(maxsplit=SHORT_SECTION))) > SHORT_SECTION:
            break
    return words


def joined(blocks: Iterable[Block]) -> str:
    return "".join(block.text for block in blocks)
