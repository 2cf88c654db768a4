"""Bytes to text."""

import codecs
import json
import re
from contextlib import suppress

from trigcore.errors import InputError

_DECLARATION = re.compile(
    rb"<(?:\?xml\s[^<>]*?encoding|meta\s[^<>]*?charset)\s*=\s*[\"']?([\w-]+)", re.I
)
# How the mojibake of accents, quotes, dashes and emoji starts. ftfy takes 70 ms to import.
_MOJIBAKE = ("Ã", "Â", "â€", "â\x80", "ðŸ", "ï»¿", "‚Ä")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTES = "trigcore.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)


def encoding_of(head: bytes) -> str:
    """UTF-8, unless the first four bytes show UTF-16 or UTF-32."""
    return json.detect_encoding(head)


def decode(content: bytes, encoding: str | None = None) -> str:
    """A byte that the encoding does not allow is read as Windows-1252. Mojibake is mended."""
    text = content.decode(encoding or encoding_of(content), _STRAY_BYTES)
    if text.isascii() or not any(sign[0] in text and sign in text for sign in _MOJIBAKE):
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def decode_text(content: bytes, declared: str | None = None) -> str:
    """A whole file. Raises for binary data."""
    encoding = encoding_of(content)
    if declared and encoding == "utf-8":
        # Editors save again as UTF-8 and leave the declaration, and `decode` reads these anyway.
        with suppress(LookupError):
            "".encode(name := codecs.lookup(declared).name)  # "hex" is a codec, but not of text
            if not name.startswith(("utf", "ascii", "cp1252")) and name != "iso8859-1":
                encoding = name
    if _is_binary(content[:4096], encoding):
        raise InputError(
            "unsupported", "The content is binary data, not text. If it is text, save it as UTF-8."
        )
    return decode(content, encoding)


def _is_binary(head: bytes, encoding: str) -> bool:
    if encoding.endswith(("-le", "-be")) and head.count(0) < len(head) / 3:
        return True  # it only starts like wide text
    text = head.decode(encoding, _STRAY_BYTES).rstrip("\0")
    return len(_CONTROL.findall(text)) > max(2, len(text) / 25)


def decode_markup(content: bytes) -> str:
    """An HTML or XML file, which may declare its encoding."""
    declaration = _DECLARATION.search(content[:4096])
    return decode_text(content, declaration[1].decode() if declaration else None)
