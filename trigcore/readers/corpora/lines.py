"""A corpus's lines, as text. One that is too large or badly encoded spoils no other."""

import io
from typing import Self

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.decoding import decode, encoding_of

_PIECE_LENGTH = 1 << 20


class LineTooLong(InputError):
    """The line has been skipped."""


class Lines:
    """After a `LineTooLong` or a `MemoryError`, iteration goes on with the next line."""

    def __init__(self, stream: io.BufferedReader) -> None:
        encoding = encoding_of(stream.peek(4))
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        self._text = io.TextIOWrapper(stream, encoding, errors, newline="")
        self._is_mid_line = False
        self.number = 0
        """The number of the last line read, from 1."""
        self.quotes = 0
        """How many double quotes have been read. Inside a quoted CSV cell it is odd."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        pieces = [self._read_piece()]
        if not pieces[0]:
            raise StopIteration
        self.number += 1
        length = len(pieces[0])
        try:
            while self._is_mid_line and length <= limits.LINE_LENGTH:
                pieces.append(self._read_piece())
                length += len(pieces[-1])
            if length > limits.LINE_LENGTH:
                limit = limits.LINE_LENGTH // 10**6
                raise LineTooLong("too-large", f"A line is over the limit of {limit} MB.")
            line = "".join(pieces)
            if line.isascii():
                return line
            return decode(line.encode("utf-8", "surrogateescape"), "utf-8-sig")
        finally:
            pieces.clear()
            while self._is_mid_line:
                self._read_piece()

    def close(self) -> None:
        """Leaves the stream open, since it may be standard input."""
        if not self._text.closed:
            self._text.detach()

    def _read_piece(self) -> str:
        piece = self._text.readline(_PIECE_LENGTH)
        self._is_mid_line = piece[-1:] not in ("", "\n", "\r")
        self.quotes += piece.count('"')
        return piece
