"""A corpus in CSV, with whichever separator the spreadsheet chose."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from trigcore.document import Document, Unreadable
from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.rows import Columns, bad_row, find_column, read_row

SEPARATORS = ",;\t|"
LATEST_HEADER = 50


def read_rows(lines: Iterable[str], name: str, columns: Columns) -> Iterator[Document | Unreadable]:
    # Python keeps this limit for the whole process. Its default is a 20,000-word story.
    csv.field_size_limit(max(csv.field_size_limit(), limits.STORY_CHARACTERS))
    lines = iter(lines)
    header_line, separator, header = _find_header(lines, columns)
    reader = csv.reader(lines, delimiter=separator, strict=True)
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
        return replace(bad_row(default_id, line, fault), id=row.id)
    return row


def _find_header(lines: Iterator[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The first line that names the text column. What is above it is a title."""
    for number, line in enumerate(islice(lines, LATEST_HEADER), 1):
        for separator in SEPARATORS:
            with suppress(csv.Error):
                header = next(csv.reader([line], delimiter=separator), [])
                names = [name for name in header if separator != "," or not _holds_separator(name)]
                if text := find_column(names, columns.text_names):
                    if header.count(text) > 1:
                        raise InputError("no-column", f"Two columns are named {text!r}.")
                    if columns.id and not find_column(header, [columns.id]):
                        raise InputError("no-column", f"There is no {columns.id!r} column.")
                    return number, separator, header
    wanted = " or ".join(map(repr, columns.text_names))
    raise InputError("no-column", f"No header names a {wanted} column. Use --text-column.")


def _holds_separator(name: str) -> bool:
    return any(separator in name for separator in SEPARATORS[1:])
