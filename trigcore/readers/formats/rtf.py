"""Rich Text Format."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from trigcore.readers import limits
from trigcore.readers.blocks import BlockWriter, Book
from trigcore.readers.cancelling import check_cancelled
from trigcore.readers.decoding import decode_text

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2})++)"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.S,
)
_TITLE = re.compile(r"\{\\title ([^\\{}]*)\}")
_Stream = Literal["story", "inset", "aside", "none"]
# Where the text of each kind of group goes. An inset follows the paragraph that it stands in.
_DESTINATIONS: dict[str, _Stream] = {
    **dict.fromkeys(("footnote", "shptxt", "dptxbxtext"), "inset"),
    **dict.fromkeys(("annotation", "footer", "footerf", "footerl", "footerr"), "aside"),
    **dict.fromkeys(("header", "headerf", "headerl", "headerr"), "aside"),
    **dict.fromkeys(("colortbl", "fldinst", "fonttbl", "info", "listtext", "objdata"), "none"),
    **dict.fromkeys(("pict", "pntext", "revtbl", "sp", "stylesheet", "tc", "xe"), "none"),
    **dict.fromkeys(("nonshppict", "shppict"), "none"),
    "shprslt": "none",  # a second copy of a shape, for old readers
}
# A group that opens with \* is skipped, unless it is known to hold text.
_HOLDS_TEXT = {*_DESTINATIONS, "do", "shpinst"}
_PARAGRAPH_ENDS = {"par", "sect", "page", "cell", "nestcell", "row", "\n", "\r"}
_CHARACTERS = {
    **{"line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "_": "-"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace", "~"), " "),
    **{character: character for character in "\\{}"},
}


@dataclass(slots=True)
class _Group:
    stream: _Stream = "story"
    is_hidden: bool = False
    is_deleted: bool = False
    is_raised: bool = False
    level: int = 0
    fallback_length: int = 1
    """How many characters follow each Unicode one, for readers that know no Unicode."""


def parse(content: bytes) -> Book:
    # Pictures may be raw bytes, and `\bin` counts them.
    source = content.decode("latin-1") if b"\\bin" in content else decode_text(content)
    title = _TITLE.search(source)
    reader = _Reader()
    reader.read(source)
    book = Book(reader.story.blocks, title[1] if title else None, pictures=reader.pictures)
    book.asides = reader.asides.blocks
    if len(reader.groups) > 1:
        book.report_unread("missing-chapter", "The document is cut short.")
    return book


class _Reader:
    def __init__(self) -> None:
        self.story, self.asides, self._insets = BlockWriter(), BlockWriter(), BlockWriter()
        self.groups = [_Group()]
        self.pictures: list[int] = []
        self._code_page = "cp1252"
        self._utf16 = codecs.getincrementaldecoder("utf-16-le")("replace")
        self._to_skip = 0
        self._is_optional = False

    def read(self, source: str) -> None:
        position = 0
        while token := _TOKEN.search(source, position):
            position = token.end()
            word, number, hexadecimal, symbol, brace, text = token.groups()
            if word == "bin":
                position += max(0, int(number or 0))
            elif brace:
                self._nest(brace)
            elif self.groups[-1].stream == "none":
                continue
            elif word or symbol:
                self._obey(word or symbol, None if number is None else int(number))
            elif text:
                self._write(text[self._to_skip :])
                self._to_skip = max(0, self._to_skip - len(text))
            else:
                coded = bytes.fromhex(hexadecimal.replace("\\'", ""))
                self._write(coded[self._to_skip :].decode(self._code_page, "replace"))
                self._to_skip = max(0, self._to_skip - len(coded))
        self._end_paragraph(_Group())

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.stream == "aside" or group.is_hidden or group.is_deleted:
            self.asides.write(text)
        else:
            writer = self._insets if group.stream == "inset" else self.story
            (writer.write_raised if group.is_raised else writer.write)(text)

    def _end_paragraph(self, group: _Group) -> None:
        self.asides.end(role="aside")
        self._insets.end()
        if group.stream == "story":
            self.story.end(group.level)
            self.story.blocks += self._insets.blocks
            self._insets.blocks.clear()

    def _nest(self, brace: str) -> None:
        self._to_skip, self._is_optional = 0, False
        if brace == "{":
            check_cancelled()
            limits.check_nesting(len(self.groups))
            self.groups.append(replace(self.groups[-1]))
        elif len(self.groups) > 1:
            closed = self.groups.pop()
            if closed.stream not in ("none", self.groups[-1].stream):
                self._end_paragraph(closed)

    def _obey(self, word: str, number: int | None) -> None:
        group, self._to_skip = self.groups[-1], 0
        is_optional, self._is_optional = self._is_optional, word == "*"
        if is_optional and word not in _HOLDS_TEXT:
            group.stream = "none"
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS:
            self._end_paragraph(group)
        elif stream := _DESTINATIONS.get(word):
            if word in ("pict", "shppict"):
                self.pictures.append(len(self.story.blocks))
            group.stream = group.stream if (group.stream, stream) == ("aside", "inset") else stream
        elif word == "u":
            self._write(self._utf16.decode(((number or 0) % 0x10000).to_bytes(2, "little")))
            self._to_skip = group.fallback_length
        elif word == "ansicpg":
            with suppress(LookupError):
                self._code_page = codecs.lookup(f"cp{number}").name
        else:
            _format(group, word, number)


def _format(group: _Group, word: str, number: int | None) -> None:
    if word == "uc":
        group.fallback_length = max(0, number or 0)
    elif word in ("pard", "outlinelevel"):
        group.level = 0 if word == "pard" else ((number or 0) + 1) % 10
    elif word == "v":
        group.is_hidden = number != 0
    elif word == "deleted":
        group.is_deleted = number != 0
    elif word in ("super", "nosupersub"):
        group.is_raised = word == "super"
    elif word == "plain":
        group.is_hidden = group.is_deleted = group.is_raised = False
