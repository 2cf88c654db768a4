"""Rich Text Format."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.blocks import BlockWriter, Book
from trigcore.readers.decoding import decode_text

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2})++)"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.S,
)
_TITLE = re.compile(r"\{\\title ([^\\{}]*)\}")
_HIDDEN = {
    *("*", "annotation", "colortbl", "fldinst", "fonttbl", "info", "listtext"),
    *("footer", "footerf", "footerl", "footerr", "header", "headerf", "headerl", "headerr"),
    *("objdata", "pict", "pntext", "revtbl", "stylesheet", "tc", "xe"),
}
_PARAGRAPH_ENDS = {"par", "sect", "page", "cell", "nestcell", "row", "\n", "\r"}
_CHARACTERS = {
    **{"line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "_": "-"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace", "footnote", "~"), " "),
    **{character: character for character in "\\{}"},
}


@dataclass(slots=True)
class _Group:
    is_hidden: bool = False
    level: int = 0
    fallback_length: int = 1
    """How many characters follow each Unicode one, for readers that know no Unicode."""


def parse(content: bytes) -> Book:
    # Pictures may be raw bytes, and `\bin` counts them.
    source = content.decode("latin-1") if b"\\bin" in content else decode_text(content)
    title = _TITLE.search(source)
    reader = _Reader()
    reader.read(source)
    book = Book(reader.writer.blocks, title[1] if title else None)
    if len(reader.groups) > 1:
        book.unread = InputError("missing-chapter", "The document is cut short.")
    return book


class _Reader:
    def __init__(self) -> None:
        self.writer = BlockWriter()
        self.groups = [_Group()]
        self._code_page = "cp1252"
        self._utf16 = codecs.getincrementaldecoder("utf-16-le")("replace")
        self._to_skip = 0

    def read(self, source: str) -> None:
        position = 0
        while token := _TOKEN.search(source, position):
            position = token.end()
            word, number, hexadecimal, symbol, brace, text = token.groups()
            if word == "bin":
                position += max(0, int(number or 0))
            elif brace:
                self._nest(brace)
            elif self.groups[-1].is_hidden:
                continue
            elif word or symbol:
                self._obey(word or symbol, int(number or 0))
            elif text:
                self.writer.write(text[self._to_skip :])
                self._to_skip = max(0, self._to_skip - len(text))
            else:
                coded = bytes.fromhex(hexadecimal.replace("\\'", ""))
                self.writer.write(coded[self._to_skip :].decode(self._code_page, "replace"))
                self._to_skip = max(0, self._to_skip - len(coded))
        self.writer.end()

    def _nest(self, brace: str) -> None:
        self._to_skip = 0
        if brace == "{":
            limits.check_nesting(len(self.groups))
            self.groups.append(replace(self.groups[-1]))
        elif len(self.groups) > 1:
            self.groups.pop()

    def _obey(self, word: str, number: int) -> None:
        group, self._to_skip = self.groups[-1], 0
        if word in _CHARACTERS:
            self.writer.write(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS:
            self.writer.end(level=group.level)
        elif word in _HIDDEN:
            group.is_hidden = True
        elif word == "u":
            self.writer.write(self._utf16.decode((number % 0x10000).to_bytes(2, "little")))
            self._to_skip = group.fallback_length
        elif word == "uc":
            group.fallback_length = max(0, number)
        elif word in ("pard", "outlinelevel"):
            group.level = 0 if word == "pard" else (number + 1) % 10
        elif word == "ansicpg":
            with suppress(LookupError):
                self._code_page = codecs.lookup(f"cp{number}").name
