"""A corpus in JSON Lines."""

import json
from collections.abc import Iterable, Iterator

from trigcore.document import Document, Unreadable
from trigcore.readers.corpora.rows import Columns, bad_row, read_row


def read_rows(lines: Iterable[str], name: str, columns: Columns) -> Iterator[Document | Unreadable]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for count, (number, line) in enumerate(filled, 1):
        default_id = f"{name}:{count}"
        try:
            row = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            yield bad_row(default_id, number, f"not valid JSON ({getattr(error, 'msg', error)})")
            continue
        if isinstance(row, dict):
            yield read_row(row, columns, default_id, number)
        else:
            yield bad_row(default_id, number, "not a JSON object")
