"""An EPUB that is a folder, as Apple Books stores them."""

import html
import io
import os
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from trigcore.readers import limits


def is_unpacked_epub(folder: Path) -> bool:
    return os.path.isfile(folder / "META-INF" / "container.xml")  # noqa: PTH113 (never raises)


def book_files(folder: Path) -> list[Path]:
    """Those that the format requires, and those that a package file mentions."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    packages = {
        path.parent: _loose(unquote(html.unescape(_read(path).decode(errors="replace"))))
        for path in files
        if path.suffix.lower() == ".opf"
    }
    return [
        path
        for path in files
        if path.relative_to(folder).parts[0] in ("mimetype", "META-INF")
        or path.suffix.lower() == ".opf"
        or any(_loose(os.path.relpath(path, base)) in text for base, text in packages.items())
    ]


def pack(folder: Path) -> bytes:
    """The book as an EPUB file."""
    import zipfile

    files = book_files(folder)
    limits.check_file_size(sum(path.stat().st_size for path in files))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in files:
            archive.writestr(path.relative_to(folder).as_posix(), _read(path))
    return packed.getvalue()


def _read(path: Path) -> bytes:
    with path.open("rb") as stream:
        return limits.read_past(stream, limits.FILE_BYTES)


def _loose(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\\", "/")).casefold()
