"""A corpus in CSV, with whichever separator the spreadsheet chose."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from trigcore.document import Document, Unreadable
from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.corpora.rows import Columns, bad_row, find_column, read_row

SEPARATORS = ",;\t|"
# In lines.
LATEST_HEADER = 50
LONGEST_TITLE = 4


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read_rows(lines: Iterable[str], name: str, columns: Columns) -> Iterator[Document | Unreadable]:
    # Python keeps this limit for the whole process. Its default is a 20,000-word story.
    csv.field_size_limit(max(csv.field_size_limit(), limits.STORY_CHARACTERS))
    lines = iter(lines)
    (header_line, separator, header), read_past = _find_header(lines, columns)
    if header.count(text := find_column(header, columns.text_names) or "") > 1:
        raise InputError("no-column", f"Two columns are named {text!r}.")
    if columns.id and not find_column(header, [columns.id]):
        raise InputError("no-column", f"There is no {columns.id!r} column.")
    is_spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    rest = chain(read_past, lines)
    reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=is_spaced)
    count = 0
    while True:
        line, default_id = header_line + reader.line_num + 1, f"{name}:{count + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            span = f"as far as line {header_line + reader.line_num}"
            yield bad_row(default_id, line, f"the quotes are broken {span} ({error})")
        else:
            if cells == header or not any(cell.strip() for cell in cells):
                continue
            yield _read_cells(cells, header, columns, default_id, line)
        count += 1


def _read_cells(
    cells: list[str], header: list[str], columns: Columns, default_id: str, line: int
) -> Document | Unreadable:
    padded = cells + [""] * (len(header) - len(cells))
    row = read_row(dict(zip(header, padded, strict=False)), columns, default_id, line)
    if any(cell.strip() for cell in cells[len(header) :]):
        fault = f"there are {len(cells)} cells under {len(header)} columns. Put the text in quotes"
        return bad_row(row.id, line, fault)
    return row


def _find_header(lines: Iterator[str], columns: Columns) -> tuple[_Header, list[str]]:
    """The first line that names the text column, and any lines that were read past it."""
    found: _Header | None = None
    read_past: list[str] = []
    for number, line in enumerate(islice(lines, LATEST_HEADER), 1):
        header = _as_header(line, number, columns)
        if header and sum(bool(name.strip()) for name in header.names) > 1:
            return header, []
        if found:  # a lone "Story" may be a title, if a wider header comes soon
            read_past.append(line)
            if len(read_past) == LONGEST_TITLE:
                break
        found = found or header
    if found:
        return found, read_past
    wanted = columns.text_names[0]
    raise InputError("no-column", f"No header names a {wanted!r} column. Use --text-column.")


def _as_header(line: str, number: int, columns: Columns) -> _Header | None:
    readings = []
    for separator in SEPARATORS:
        with suppress(csv.Error):
            names = next(csv.reader([line], delimiter=separator), [])
            if find_column(names, columns.text_names):
                readings.append(_Header(number, separator, names))
    return max(readings, key=lambda header: len(header.names), default=None)
