"""A book's cover picture, for the shelf page."""

from pathlib import Path

from trigcore.readers import epub_folders, limits
from trigcore.readers.formats import BOOKS, mobi, suffix_of
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.package import read_package


def read_cover(book: Path) -> bytes | None:
    """The picture's file. Raises whatever reading a missing or damaged book does."""
    if epub_folders.is_unpacked_epub(book):
        return _epub_cover(epub_folders.pack(book))
    format = BOOKS.get(suffix_of(book.name))
    if not format or not book.is_file():  # opening a pipe could wait for ever
        return None
    # In a Calibre library, this is the cover that the user chose.
    if book.with_name("metadata.opf").is_file() and book.with_name("cover.jpg").is_file():
        return _read(book.with_name("cover.jpg"))
    if format == "epub":
        return _epub_cover(_read(book))
    return mobi.cover(_read(book)) if format == "mobi" else None


def _read(path: Path) -> bytes:
    limits.check_file_size(path.stat().st_size)
    return path.read_bytes()


def _epub_cover(content: bytes) -> bytes | None:
    archive = Archive(content)
    name = read_package(archive).cover
    return archive.read(name) if name else None
