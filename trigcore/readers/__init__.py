"""Files to documents. Bad input never raises: it gives an `Unreadable`."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from threading import Event
from typing import cast

from trigcore.document import Document, Unreadable
from trigcore.errors import Cancelled, InputError
from trigcore.readers import limits
from trigcore.readers.cancelling import cancelled_by
from trigcore.readers.corpora.rows import Columns, lines
from trigcore.readers.failures import unreadable
from trigcore.readers.folders import STANDARD_INPUT, Listing
from trigcore.readers.formats import BOOKS, CORPORA, format_of, suffix_of
from trigcore.readers.packing import GZIP, gunzip, unpacked_size

__all__ = ["Columns", "Listing", "read_bytes", "read_input", "read_paths", "unpacked_size"]

_USUAL_COLUMNS = Columns()


def read_paths(
    paths: Iterable[str | os.PathLike[str]], columns: Columns = _USUAL_COLUMNS
) -> Iterator[Document | Unreadable]:
    for source in Listing(paths):
        yield from read_input(source, columns)


def read_input(source: Path | Unreadable, columns: Columns) -> Iterator[Document | Unreadable]:
    """One result for a book, and one for each row of a corpus."""
    if isinstance(source, Unreadable):
        yield source
        return
    try:
        is_piped = source == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if is_piped else source.open("rb") as stream:
            size = 0 if is_piped else source.stat().st_size
            yield from _read_stream(cast(io.BufferedReader, stream), size, str(source), columns)
    except Exception as error:
        yield unreadable(str(source), error)


def read_bytes(content: bytes, name: str, *, cancel: Event | None = None) -> Document | Unreadable:
    """One book. `name` is its id and hints at its format; the disk is never touched.

    Raises `Cancelled` soon after `cancel` is set.
    """
    from trigcore.readers.story import story_of

    try:
        with cancelled_by(cancel):
            limits.check_file_size(len(content))
            if suffix_of(name) in CORPORA:
                raise InputError("unsupported", "A corpus holds many works. Send one at a time.")
            if content.startswith(GZIP):
                content = gunzip(content, limits.UNPACKED_BYTES)
                limits.check_unpacked_size(len(content))
            parser = import_module(f"{__name__}.formats.{format_of(content, name)}")
            return story_of(parser.parse(content), name)
    except Cancelled:
        raise
    except Exception as error:
        return unreadable(name, error)


def _read_stream(
    stream: io.BufferedReader, size: int, name: str, columns: Columns
) -> Iterator[Document | Unreadable]:
    head, suffix = stream.peek(), suffix_of(name)
    corpus = CORPORA.get(suffix, "jsonl" if suffix not in BOOKS and head[:2] == b'{"' else None)
    if corpus is None:
        limits.check_file_size(size)
        yield read_bytes(limits.read_past(stream, limits.FILE_BYTES), name)
        return
    if head.startswith(GZIP):
        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
    row = None
    for row in import_module(f"{__name__}.corpora.{corpus}").read_rows(
        lines(stream), name, columns
    ):
        yield row
    if row is None:
        raise InputError("no-text", "The corpus has no rows.")
