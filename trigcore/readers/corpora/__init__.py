"""Files with one text in each row, labelled or not."""

import gzip
import io
import re
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from typing import cast

from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.readers.corpora.lines import Lines
from trigcore.readers.corpora.rows import Columns, Row
from trigcore.readers.formats import BOOKS, CORPORA, suffix_of
from trigcore.readers.packing import GZIP

_JSON_LINE = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{ *"')


def corpus_format(stream: io.BufferedReader, name: str) -> str | None:
    """The name of the module that reads it, or None for a book."""
    suffix = suffix_of(name)
    is_jsonl = suffix not in BOOKS and _JSON_LINE.match(stream.peek())
    return CORPORA.get(suffix, "jsonl" if is_jsonl else None)


def read_corpus(
    stream: io.BufferedReader, format: str, name: str, columns: Columns
) -> Iterator[Row | Unreadable]:
    """A bad row gives an `Unreadable`. A fault of the whole file is raised."""
    if stream.peek().startswith(GZIP):
        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
    row = None
    with closing(Lines(stream)) as lines:
        for row in import_module(f"{__name__}.{format}").read_rows(lines, name, columns):
            yield row
    if row is None:
        raise InputError("no-text", "The corpus has no rows.")
