"""Files that hold a book in packed form: gzip, and a zip of one book."""

import gzip
import io
from contextlib import suppress
from typing import IO, cast

from trigcore.readers import limits
from trigcore.readers.file_names import MEDIA, PICTURES
from trigcore.readers.formats import BOOKS, KINDLE, ZIP, suffix_of

GZIP = b"\x1f\x8b"
_ASSETS = MEDIA | PICTURES - {".svg"}  # an EPUB's page may be SVG
_SAMPLE_BYTES = 1_000_000


def gunzip(content: bytes, limit: int) -> bytes:
    """All of it, or just enough to show that it is over the limit."""
    return limits.read_past(cast(IO[bytes], gzip.GzipFile(fileobj=io.BytesIO(content))), limit)


def unpacked_size(content: bytes) -> int:
    """About how many bytes of text and markup a file holds. It unpacks a megabyte at most."""
    with suppress(Exception):  # reading the file will say what is wrong with it
        if content.startswith(GZIP):
            sample = gunzip(content, _SAMPLE_BYTES)
            if sample.startswith(ZIP):
                return limits.UNPACKED_BYTES
            is_whole = len(sample) <= _SAMPLE_BYTES
            return len(sample) if is_whole else max(len(sample), int.from_bytes(content[:-5:-1]))
        if content.startswith(ZIP):
            return _size_of_members(content)
        if content[60:68] in KINDLE:
            header = int.from_bytes(content[78:82])
            return max(len(content), int.from_bytes(content[header + 4 : header + 8]))
    return len(content)


def _size_of_members(content: bytes) -> int:
    from trigcore.readers.formats.archive import Archive

    archive = Archive(content)
    suffixes = {name: suffix_of(name) for name in archive.names}
    if any(BOOKS.get(suffix) in ("epub", "docx", "odt") for suffix in suffixes.values()):
        return limits.UNPACKED_BYTES  # a zip in a zip does not say how large it is
    return archive.size(name for name, suffix in suffixes.items() if suffix not in _ASSETS)
