"""A zip that holds one book, perhaps with its pictures, its frames or a read-me."""

import re

from trigcore.errors import InputError
from trigcore.readers.blocks import Book, aside_blocks
from trigcore.readers.decoding import decode_markup, decode_text
from trigcore.readers.formats import BOOKS, is_book_name, parse_book, suffix_of
from trigcore.readers.formats.archive import Archive

_BELONGS_TO_PAGE = re.compile(r"(?:_files|\.fld)/")
_READ_ME = re.compile(r"(?:^|/)(?:read.?me|licen[sc]e|copying)\.(?:txt|md)$", re.I)


def parse(content: bytes) -> Book:
    archive = Archive(content)
    # A file with no extension may be a story too.
    names = [n for n in archive.names if is_book_name(n) or not suffix_of(n)]
    books = [n for n in names if not _BELONGS_TO_PAGE.search(n) and not _READ_ME.search(n)]
    kind = BOOKS.get(suffix_of(books[0]), "") if len(books) == 1 else "zipped"
    if kind == "zipped" or (not kind and suffix_of(books[0])):
        holds = f"{len(books)} books" if len(books) > 1 else "no book that can be read in place"
        raise InputError("unsupported", f"The zip holds {holds}. Unpack it, and tag the folder.")
    if kind == "html":
        book = _read_page(archive, books[0])
    else:
        book = parse_book(archive.read(books[0]), books[0], may_be_zipped=False)
    read_mes = (decode_text(archive.read(name)) for name in names if _READ_ME.search(name))
    book.asides += aside_blocks(read_mes, "note")
    return book


def _read_page(archive: Archive, name: str) -> Book:
    from trigcore.readers.formats.html import parse_saved_page

    def fetch(base: str, link: str) -> tuple[str, str] | None:
        framed = archive.resolve(base, link)
        is_page = framed in archive and BOOKS.get(suffix_of(framed)) == "html"
        return (framed, decode_markup(archive.read(framed))) if is_page else None

    return parse_saved_page(decode_markup(archive.read(name)), name, fetch)
