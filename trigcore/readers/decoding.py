"""Bytes to text."""

import codecs
import re
from contextlib import suppress

import chardet

from trigcore.errors import InputError

# The model reads English. More candidates would only add wrong guesses on short texts.
CANDIDATES = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DECLARATION = re.compile(rb"<(?:\?xml\s[^<>]*?encoding|meta\s[^<>]*?charset)=[\"']?([\w-]+)", re.I)


def encoding_of(content: bytes) -> str | None:
    """None for binary data."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=CANDIDATES)
    return found["encoding"]


def decode(content: bytes) -> str:
    if (encoding := encoding_of(content)) is None:
        raise InputError("unsupported", "The content is binary data, not text.")
    return content.decode(encoding, "replace")


def decode_markup(content: bytes) -> str:
    """Honours a declared encoding. Editors re-save among the candidates and leave it stale."""
    if declared := _DECLARATION.search(content[:1024]):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            if not name.startswith(("utf", "ascii", "cp1252")) and name != "iso8859-1":
                return content.decode(name, "replace")
    return decode(content)
