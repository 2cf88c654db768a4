"""A corpus in CSV, with whichever separator the spreadsheet chose."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.corpora.lines import Lines, LineTooLong
from trigcore.readers.corpora.rows import (
    Columns,
    Row,
    bad_row,
    find_columns,
    read_row,
    row_id,
    text_column,
    too_large,
)

SEPARATORS = ",;\t|"
# Both count lines.
LATEST_HEADER = 50
LONGEST_TITLE = 4
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\s]*$")
_ADVICE = "Put the text in quotes"


class _Header(NamedTuple):
    separator: str
    names: list[str]


class _Record(NamedTuple):
    default_id: str
    line: int
    cells: list[str]
    source: str
    """The lines that it was parsed from."""

    def is_quoted(self, index: int) -> bool:
        return '"{}"'.format(self.cells[index].replace('"', '""')) in self.source


def read_rows(lines: Lines, name: str, columns: Columns) -> Iterator[Row | Unreadable]:
    # Python keeps this limit for the whole process. Its default is a 20,000-word story.
    csv.field_size_limit(max(csv.field_size_limit(), limits.STORY_CHARACTERS))
    header, read_ahead = _find_header(lines, columns)
    for text in find_columns(header.names, columns.text_names):
        if header.names.count(text) > 1:
            raise InputError("no-column", f"Two columns are named {text!r}.")
    if columns.id and not find_columns(header.names, [columns.id]):
        raise InputError("no-column", f"There is no {columns.id!r} column.")
    records = iter(_Records(lines, read_ahead, header, name))
    record = next(records, None)
    while record is not None:
        try:
            following = next(records, None)
        except Exception:  # the file is cut short, but this row is whole
            yield _read_record(record, None, header.names, columns)
            raise
        yield _read_record(record, following, header.names, columns)
        record = following


class _Records:
    """The rows below the header, split into cells."""

    def __init__(self, lines: Lines, read_ahead: list[str], header: _Header, name: str) -> None:
        self._lines, self._read_ahead = lines, deque(read_ahead)
        self._header, self._name = header, name
        self._source: list[str] = []

    def __iter__(self) -> Iterator[_Record | Unreadable]:
        separator, names = self._header
        is_spaced = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
        lines = iter(self._next_line, "")
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=is_spaced)
        count = 0
        while True:
            id, line, quotes = f"{self._name}:{count + 1}", self._line + 1, self._lines.quotes
            self._source.clear()
            record: _Record | Unreadable
            try:
                if (cells := next(reader, None)) is None:
                    return
                if cells == names or not any(cell.strip() for cell in cells):
                    continue
                record = _Record(id, line, cells, "".join(self._source))
            except csv.Error as error:
                fault = f"the quotes are broken as far as line {self._line} ({error})"
                record = bad_row(id, line, fault)
            except (LineTooLong, MemoryError) as error:
                self._source.clear()
                self._skip_quoted_cell(quotes)
                record = too_large(id, line, error)
            yield record
            count += 1

    @property
    def _line(self) -> int:
        return self._lines.number - len(self._read_ahead)

    def _next_line(self) -> str:
        self._source.append(
            self._read_ahead.popleft() if self._read_ahead else next(self._lines, "")
        )
        return self._source[-1]

    def _skip_quoted_cell(self, quotes_before: int) -> None:
        while (self._lines.quotes - quotes_before) % 2:
            with suppress(LineTooLong, MemoryError):
                if not next(self._lines, ""):
                    return


def _read_record(
    record: _Record | Unreadable,
    following: _Record | Unreadable | None,
    names: list[str],
    columns: Columns,
) -> Row | Unreadable:
    if isinstance(record, Unreadable):
        return record
    padded = record.cells + [""] * (len(names) - len(record.cells))
    cells = dict(zip(names, padded, strict=False))
    try:
        text_index = names.index(text_column(cells, columns) or "")
        if fault := _misfit(record, following, names, text_index):
            return bad_row(row_id(cells, columns, record.default_id), record.line, fault)
        return read_row(cells, columns, record.default_id, record.line)
    except MemoryError as error:
        return too_large(record.default_id, record.line, error)


def _misfit(
    record: _Record, following: _Record | Unreadable | None, names: list[str], text_index: int
) -> str | None:
    """Why the text's cell may hold only part of the text, or something else."""
    cells, after = record.cells, text_index + 1
    miscount = f"the header has {len(names)} columns, and this row has {len(cells)}. {_ADVICE}"
    if len(cells) < after or any(cell.strip() for cell in cells[len(names) :]):
        return miscount
    if record.is_quoted(text_index):
        return None
    if after == len(names):
        is_continued = isinstance(following, _Record) and len(following.cells) < len(names)
        return f"the text seems to run on into the next line. {_ADVICE}" if is_continued else None
    if len(cells) != len(names):
        return miscount
    if not record.is_quoted(after) and _runs_on(cells[text_index], cells[after], names[after]):
        return f"the text seems to run on into the next column. {_ADVICE}"
    return None


def _runs_on(text: str, rest: str, column: str) -> bool:
    """Whether `rest`, in the next column, looks cut off from the text at one of its commas."""
    if rest.strip() in text:
        return False
    if not column.strip():
        return True
    ends_sentence, words = bool(_SENTENCE_END.search(rest)), len(rest.split())
    if rest.startswith(" "):
        return ends_sentence or words > 2
    return ends_sentence and words > 2 and not rest[0].isupper() and not _SENTENCE_END.search(text)


def _find_header(lines: Lines, columns: Columns) -> tuple[_Header, list[str]]:
    """The first line that names the text column, and any lines that were read past it."""
    found: _Header | None = None
    read_ahead: list[str] = []
    for line in islice(lines, LATEST_HEADER):
        header = _as_header(line, columns)
        if header and sum(bool(name.strip()) for name in header.names) > 1:
            return header, []
        if found:  # a lone "Story" may be a title, if a wider header comes soon
            read_ahead.append(line)
            if len(read_ahead) == LONGEST_TITLE:
                break
        found = found or header
    if found:
        return found, read_ahead
    wanted = columns.text_names[0]
    raise InputError("no-column", f"No header names a {wanted!r} column. Use --text-column.")


def _as_header(line: str, columns: Columns) -> _Header | None:
    readings = []
    for separator in SEPARATORS:
        with suppress(csv.Error):
            names = next(csv.reader([line], delimiter=separator), [])
            if find_columns(names, columns.text_names):
                readings.append(_Header(separator, names))
    return max(readings, key=lambda header: len(header.names), default=None)
