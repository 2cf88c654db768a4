"""Covers small enough for a page that holds thousands."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

from PIL import Image

from trigcore.readers.covers import read_cover
from trigcore.result import Result

SIZE = (96, 144)
_QUALITY = 45
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")
_MOST_PIXELS = 25_000_000


def thumbnail(result: Result) -> bytes | None:
    """In WebP. None if the book is gone, or has no cover that can be read."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if content := read_cover(Path(result.id)):
            return _shrunk(content)
    return None


def _shrunk(content: bytes) -> bytes | None:
    with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
        picture.draft("RGB", SIZE)  # a JPEG is then decoded at a fraction of its size
        if picture.width * picture.height > _MOST_PIXELS:
            return None
        small = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    small.thumbnail(SIZE)
    saved = io.BytesIO()
    small.save(saved, "WEBP", quality=_QUALITY)
    return saved.getvalue()
