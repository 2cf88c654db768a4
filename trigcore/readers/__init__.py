"""Files to documents. Bad input never raises: it gives an `Unreadable`."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from trigcore.document import Document, Unreadable
from trigcore.errors import Cancelled, InputError
from trigcore.readers import epub_folders, limits
from trigcore.readers.blocks import Book
from trigcore.readers.cancelling import cancelled_by
from trigcore.readers.corpora import corpus_format, read_corpus
from trigcore.readers.corpora.rows import USUAL_COLUMNS, Columns, Row
from trigcore.readers.failures import unreadable
from trigcore.readers.folders import STANDARD_INPUT, Listing, open_input
from trigcore.readers.formats import CORPORA, parse_book, suffix_of
from trigcore.readers.packing import GZIP, gunzip, unpacked_size

__all__ = [
    "Columns",
    "Listing",
    "Loaded",
    "Unparsed",
    "load",
    "parse",
    "parse_file",
    "read_bytes",
    "read_page",
    "read_paths",
    "unpacked_size",
]


@dataclass(frozen=True, slots=True)
class Unparsed:
    """A book's file in memory, which can be parsed here or on another machine."""

    id: str
    content: bytes = field(repr=False)


Loaded = Document | Unreadable | Unparsed


def read_paths(
    paths: Iterable[str | os.PathLike[str]], columns: Columns = USUAL_COLUMNS
) -> Iterator[Document | Unreadable]:
    for source in Listing(paths):
        yield from map(parse, load(source, columns))


def load(source: Path | Unreadable, columns: Columns) -> Iterator[Loaded]:
    """A book's bytes, or a document for each row of a corpus."""
    if isinstance(source, Unreadable):
        yield source
        return
    name, is_piped = str(source), source == STANDARD_INPUT
    try:
        if not is_piped and source.is_dir():
            yield Unparsed(name, epub_folders.pack(source))
            return
        with open_input(source) as stream:
            if format := corpus_format(stream, name):
                for row in read_corpus(stream, format, name, columns):
                    yield row.document if isinstance(row, Row) else row
            else:
                limits.check_file_size(0 if is_piped else source.stat().st_size)
                yield Unparsed(name, limits.read_past(stream, limits.FILE_BYTES))
    except Exception as error:
        yield unreadable(name, error)


def parse(loaded: Loaded) -> Document | Unreadable:
    return read_bytes(loaded.content, loaded.id) if isinstance(loaded, Unparsed) else loaded


def read_bytes(content: bytes, name: str, *, cancel: Event | None = None) -> Document | Unreadable:
    """One book. `name` is its id and hints at its format; the disk is never touched.

    Raises `Cancelled` soon after `cancel` is set.
    """
    return _read(lambda: parse_file(content, name), name, cancel)


def read_page(html: str, id: str = "page", *, cancel: Event | None = None) -> Document | Unreadable:
    """A web page's story, with its menus, notes and comments as asides, as for a saved file."""
    from trigcore.readers.formats.html import parse_saved_page

    return _read(lambda: parse_saved_page(html), id, cancel)


def _read(parse: Callable[[], Book], id: str, cancel: Event | None) -> Document | Unreadable:
    from trigcore.readers.story import story_of

    try:
        with cancelled_by(cancel):
            return story_of(parse(), id)
    except Cancelled:
        raise
    except Exception as error:
        return unreadable(id, error)


def parse_file(content: bytes, name: str) -> Book:
    limits.check_file_size(len(content))
    if suffix_of(name) in CORPORA:
        raise InputError("unsupported", "A corpus holds many works. Send one at a time.")
    if content.startswith(GZIP):
        content = gunzip(content, limits.UNPACKED_BYTES)
        limits.check_unpacked_size(len(content))
    return parse_book(content, name)
