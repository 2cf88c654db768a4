"""A corpus in JSON Lines."""

import json
from collections.abc import Iterator

from trigcore.document import Unreadable
from trigcore.readers.corpora.lines import Lines, LineTooLong
from trigcore.readers.corpora.rows import Columns, Row, bad_row, read_row, too_large


def read_rows(lines: Lines, name: str, columns: Columns) -> Iterator[Row | Unreadable]:
    count = 0
    while True:
        default_id = f"{name}:{count + 1}"
        try:
            if (line := next(lines, None)) is None:
                return
            if not line.strip():
                continue
            row = _read_line(line, columns, default_id, lines.number)
        except (LineTooLong, MemoryError) as error:
            row = too_large(default_id, lines.number, error)
        yield row
        count += 1


def _read_line(line: str, columns: Columns, default_id: str, number: int) -> Row | Unreadable:
    try:
        cells = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        return bad_row(default_id, number, f"not valid JSON ({getattr(error, 'msg', error)})")
    if not isinstance(cells, dict):
        return bad_row(default_id, number, "not a JSON object")
    return read_row(cells, columns, default_id, number)
