"""A book that is read in order to be marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from trigcore.document import Document, Unreadable
from trigcore.errors import InputError
from trigcore.readers import limits, parse_file
from trigcore.readers.blocks import Block, Book
from trigcore.readers.failures import unreadable
from trigcore.readers.formats import BOOKS, ZIP, suffix_of
from trigcore.readers.formats.archive import CONTAINER, Archive
from trigcore.readers.formats.package import package_path
from trigcore.readers.packing import GZIP, gunzip
from trigcore.readers.story import story_of
from trigcore.reports.marked.edition import Edition
from trigcore.reports.marked.markup import anchors, elements, end_of, text_of
from trigcore.reports.marked.splitting import FIRST_PAGE, unmark
from trigcore.reports.marked.wording import CUT, UNREAD


@dataclass(frozen=True)
class Source:
    document: Document
    epub: bytes | None = field(repr=False)
    """Without the marks of an earlier run. None for other formats."""
    parsed: Book = field(repr=False)
    """As its parser gave it, with the asides still in their places."""
    story: Sequence[Block] = field(repr=False)


def read_source(content: bytes, name: str) -> Source | Unreadable:
    try:
        return _read(content, name)
    except Exception as error:
        return unreadable(name, error)


def _read(content: bytes, name: str) -> Source:
    book, unread = parse_file(content, name), None
    epub = _unpacked(content) if book.files else None
    if epub and FIRST_PAGE.encode() in (archive := Archive(epub)).read(package_path(archive)):
        epub, unread = _unmarked(epub)
        book = parse_file(epub, name)
    book.unread = book.unread or unread
    parsed = replace(book, blocks=[*book.blocks], asides=[*book.asides], fields=[*book.fields])
    document = story_of(book, name)
    return Source(document, epub, parsed, book.blocks)


def _unpacked(content: bytes) -> bytes:
    """An EPUB may come gzipped, or in a zip."""
    if content.startswith(GZIP):
        content = gunzip(content, limits.UNPACKED_BYTES)
    if content.startswith(ZIP) and CONTAINER not in (archive := Archive(content)):
        inner = (name for name in archive.names if BOOKS.get(suffix_of(name)) == "epub")
        return next(map(archive.read, inner), content)
    return content


def _unmarked(epub: bytes) -> tuple[bytes, InputError | None]:
    edition, unread = Edition(epub), None
    for item in edition.spine:
        if item.tag.get("id") == FIRST_PAGE and (page := edition.pages.get(item.file)):
            if CUT in anchors(page.tokens):
                raise InputError(
                    "unsupported", "Scenes were cut from this copy. Mark the original."
                )
            for index, tag in elements(page.tokens):
                if tag.anchor.startswith(UNREAD):
                    message = text_of(page.tokens[index : end_of(page.tokens, index)])
                    unread = InputError(tag.anchor.removeprefix(UNREAD), message)
    unmark(edition)
    return edition.to_bytes(), unread
