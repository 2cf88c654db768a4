"""Reading back trigcore's own reports, to learn which inputs they hold results for."""

import csv
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO, cast, get_args

from trigcore.reports import Format
from trigcore.reports.csv import COLUMNS
from trigcore.reports.terminal import printable
from trigcore.result import SCHEMA, Result, Status
from trigcore.runs.ledger import Entry

# Enough of a file's start to tell its format. A JSON line is read whole.
HEAD_BYTES = 1 << 16
_RESULT_OPENING = b'{"schema": %d, "id": ' % SCHEMA
_TABLE_HEAD = re.compile(r".+  \([\d,]+ words?\)")
_TABLE_GAPS: dict[str, Status] = {
    "  NOT ASSESSED (": "error",
    "  ONLY PARTLY ASSESSED (": "partial",
}
_TABLE_FOOT = "Not assessed by this model: "


class ForeignLine(ValueError):
    """A line that trigcore did not write."""

    def __init__(self, number: int) -> None:
        self.number = number


def format_of(file: BinaryIO) -> Format | None:
    """The report that the file starts as, if any. An empty file counts as JSONL."""
    file.seek(0)
    head = file.read(HEAD_BYTES)
    start = head.removeprefix(BOM_UTF8)
    if start[:1] in (b"", b"{"):
        file.seek(0)
        first = [file.readline()]
        tries: dict[Format, list[bytes]] = {"jsonl": first, "pan": first}
    else:
        lines = head.splitlines(keepends=True)
        tries = {"csv": lines, "html": lines, "table": lines}
    for format, lines in tries.items():
        with suppress(ForeignLine):
            next(_READERS[format](lines), None)
            return format
    return None


def read_entries(file: BinaryIO, format: Format) -> Iterator[Entry]:
    """Errors are left out, since they hold nothing to lose. Raises `ForeignLine`."""
    file.seek(0)
    # In PAN's format, "error" stands for a work with no labels, which may well have been assessed.
    return (each for each in _READERS[format](file) if each.status != "error" or format == "pan")


def spelling(format: Format) -> Callable[[str], str]:
    """What a report keeps of an id. Apply it to both of the ids that are compared."""
    spellings: dict[Format, Callable[[str], str]] = {
        "csv": lambda id: printable(id).replace("'", ""),  # the mark that disarms a formula
        "html": printable,
        "table": lambda id: printable(id).split("  ")[0].rstrip(),  # the title follows two spaces
    }
    return spellings.get(format, str)


def read_result(line: bytes, number: int) -> Result | None:
    """None for a line that a kill, a full disk or a power cut has damaged."""
    try:
        return Result.from_dict(json.loads(line))
    except (json.JSONDecodeError, UnicodeError) as error:
        start = line.removeprefix(BOM_UTF8).strip()[: len(_RESULT_OPENING)]
        if _RESULT_OPENING.startswith(start) or (number > 1 and b"\0" in line):
            return None
        raise ForeignLine(number) from error
    except (ValueError, RecursionError) as error:
        raise ForeignLine(number) from error


def users_fields(line: dict[str, object], result: Result) -> list[str]:
    """The names of the fields that someone has added to a result's line."""
    written = result.to_dict()
    return [name for name in line if name not in written]


def _jsonl(lines: Iterable[bytes]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if result := read_result(line, number):
            yield Entry.of(result)
            if users_fields(json.loads(line), result):
                raise ForeignLine(number)


def _pan(lines: Iterable[bytes]) -> Iterator[Entry]:
    for number, line in _numbered(lines):
        if number > 1 and line.startswith('{"work_id": "') and not line.endswith("}"):
            continue  # cut short
        try:
            work = json.loads(line)
            id, labels = str(work["work_id"]), list(map(str, work["labels"]))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise ForeignLine(number) from error
        if line != json.dumps({"work_id": id, "labels": labels}):
            raise ForeignLine(number)
        yield Entry(id, "partial" if labels else "error")


def _csv(lines: Iterable[bytes]) -> Iterator[Entry]:
    rows = csv.reader(line for _, line in _numbered(lines))
    try:
        header = next(rows, [])
        names = {name.removeprefix("\ufeff") for name in header if not name.startswith("avoid_")}
        if header[:1] != ["\ufeffid"] or not {"status", "author_stance"} <= names <= {*COLUMNS}:
            raise ForeignLine(1)
        for cells in rows:
            # A row that was cut short has fewer cells than the header.
            status = dict(zip(header, cells, strict=False)).get("status")
            if status not in get_args(Status) or len(cells) > len(header):
                raise ForeignLine(rows.line_num)
            yield Entry(cells[0], cast(Status, status))
    except csv.Error as error:
        raise ForeignLine(rows.line_num) from error


def _html(lines: Iterable[bytes]) -> Iterator[Entry]:
    numbered = _numbered(lines)
    title = next((line for _, line in numbered if "<title>" in line), "")
    if not title.endswith(" · trigcore</title>"):
        raise ForeignLine(1)
    article: list[str] = []
    for number, line in numbered:
        if article or "<article" in line:
            article.append(line)
        if "</article>" in line:
            yield _book("\n".join(article), number)
            article.clear()


def _book(markup: str, number: int) -> Entry:
    from lxml import html

    for article in html.document_fromstring(f"<body>{markup}").iter("article"):
        names = article.find_class("id") or article.findall(".//h2")
        for status in get_args(Status):
            if names and status in article.classes:
                return Entry(str(names[0].text_content()), status)
    raise ForeignLine(number)


def _table(lines: Iterable[bytes]) -> Iterator[Entry]:
    """A result is a head line, some indented lines and an empty one."""
    numbered = _numbered(lines)
    for number, head in numbered:
        if number > 1 and head.startswith(_TABLE_FOOT):
            continue
        _, first = next(numbered, (0, ""))
        gap = next((gap for start, gap in _TABLE_GAPS.items() if first.startswith(start)), None)
        if not (gap or _TABLE_HEAD.fullmatch(head)) or (number == 1 and first[:2] != "  "):
            raise ForeignLine(number)
        yield Entry(head, gap or "ok")
        for number, line in numbered:
            if not line:
                break
            if not line.startswith("  "):
                raise ForeignLine(number)


def _numbered(lines: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        yield number, line.decode(errors="replace").rstrip("\r\n")


_READERS: dict[Format, Callable[[Iterable[bytes]], Iterator[Entry]]] = {
    "jsonl": _jsonl,
    "pan": _pan,
    "csv": _csv,
    "html": _html,
    "table": _table,
}
