"""What every format's parser gives: paragraphs, with what the format says about each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from trigcore.errors import InputError
from trigcore.readers.cancelling import check_cancelled

_PARAGRAPH_END = re.compile(r"(?<=\S)[^\S\n]*+\n[^\S\n]*+\n(?:[^\S\n]*+\n)*+")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)*_]*$")
_SPACES = re.compile(r"[ \t]{2,}|\t")
_TYPOGRAPHY = re.compile("[\xad\u200b\u2060\ufeffﬀ-ﬆ]")
_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))


@dataclass(slots=True)
class Block:
    text: str
    """With its closing line breaks."""
    level: int = 0
    """A heading's rank, from 1. Body text has 0."""
    opens_chapter: bool = False
    """The source marks its chapters beyond doubt, and one starts here."""
    part: int = 0
    """Changes where the book starts a new page or file."""
    file: str | None = None
    is_link: bool = False
    """The whole block leads elsewhere in the book."""

    @property
    def line(self) -> str:
        """The text on one line if it is short enough for a title, and otherwise nothing."""
        line = " ".join(self.text.split()) if len(self.text) < 400 else ""
        return line if len(line) <= 160 else ""


@dataclass(slots=True)
class Book:
    blocks: list[Block]
    title: str | None = None
    fields: list[tuple[str, str]] = field(default_factory=list)
    """The tag block, as labels and values."""
    subjects: list[str] = field(default_factory=list)
    """The keywords in the file's metadata."""
    unread: InputError | None = None


class BlockWriter:
    """Gathers the runs of a marked-up text into blocks."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._runs: list[str] = []
        self.write = self._runs.append

    def end(self, like: Block | None = None, level: int = 0) -> None:
        """Close the open paragraph. It takes its properties from `like`, if given."""
        text = "".join(self._runs)
        self._runs.clear()
        if not text or text.isspace():
            return
        text = _TYPOGRAPHY.sub(lambda mark: _LIGATURES.get(mark[0], ""), text)
        for paragraph in paragraphs(text):
            lines = _SPACES.sub(" ", paragraph).strip().split("\n")
            if lines[0]:
                tidy = "\n".join(line.strip() for line in lines) + "\n\n"
                self.blocks.append(replace(like, text=tidy) if like else Block(tidy, level))


def paragraphs(text: str) -> Iterator[str]:
    """Cuts after each run of blank lines, losing nothing."""
    start = 0
    for gap in _PARAGRAPH_END.finditer(text):
        check_cancelled()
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


def has_prose(blocks: list[Block]) -> bool:
    return any(not b.level and (ends_sentence(b.text) or len(b.text) > 80) for b in blocks)


def count_words(blocks: list[Block]) -> int:
    """Stops counting in a very long block: callers ask only whether a section is short."""
    return sum(len(block.text.split(maxsplit=100_000)) for block in blocks)
