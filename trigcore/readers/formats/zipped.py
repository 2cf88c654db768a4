"""A zip that holds one book, perhaps with its pictures, its frames or a read-me."""

import re

from trigcore.errors import InputError
from trigcore.readers.blocks import Book, aside_blocks
from trigcore.readers.decoding import decode_markup, decode_text
from trigcore.readers.file_names import MEDIA, METADATA, PICTURES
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
    for name in archive.names:
        if suffix_of(name) in PICTURES and kind == "text":  # other formats count their own
            book.pictures.append(0)
        elif name != books[0] and not _holds_no_story(name):
            _add_as_aside(book, archive, name)
    return book


def _holds_no_story(name: str) -> bool:
    is_metadata = any(map(METADATA.fullmatch, name.split("/")))
    return is_metadata or suffix_of(name) in PICTURES | MEDIA or bool(_BELONGS_TO_PAGE.search(name))


def _add_as_aside(book: Book, archive: Archive, name: str) -> None:
    content = archive.read(name)
    try:
        text = decode_text(content)
    except InputError:
        book.report_unread("missing-chapter", f"The zip also holds {name}, which was not read.")
    else:
        book.asides += aside_blocks([text], "note" if _READ_ME.search(name) else "aside")


def _read_page(archive: Archive, name: str) -> Book:
    from trigcore.readers.formats.html import parse_saved_page

    def fetch(base: str, link: str) -> tuple[str, str] | None:
        framed = archive.resolve(base, link)
        is_page = framed in archive and BOOKS.get(suffix_of(framed)) == "html"
        return (framed, decode_markup(archive.read(framed))) if is_page else None

    return parse_saved_page(decode_markup(archive.read(name)), name, fetch)
