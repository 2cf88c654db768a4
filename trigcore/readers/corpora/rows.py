"""What JSONL and CSV corpora share: their lines, their columns and their rows."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from trigcore.document import Chapter, Document, Unreadable
from trigcore.errors import InputError
from trigcore.readers import limits

TEXT_NAMES = ("text", "story", "content", "body", "tweet")
ID_NAMES = ("work_id", "id")


@dataclass(frozen=True)
class Columns:
    """The names of a corpus's text and id columns, where they are not the usual ones."""

    text: str | None = None
    id: str | None = None

    @property
    def text_names(self) -> tuple[str, ...]:
        return (self.text,) if self.text else TEXT_NAMES


def lines(stream: io.BufferedReader) -> Iterator[str]:
    """Each line is decoded apart, so that one row's stray byte cannot spoil the others."""
    from trigcore.readers.decoding import decode, encoding_of

    head = stream.peek(1024)
    is_wide = b"\0" in head[:4] or head.startswith((b"\xff\xfe", b"\xfe\xff"))
    # Wide encodings aside, Latin-1 finds the line ends and gives the bytes back unchanged.
    text = io.TextIOWrapper(stream, (is_wide and encoding_of(head)) or "latin-1", "replace", "")
    try:
        while line := text.readline(limits.LINE_LENGTH + 1):
            if len(line) > limits.LINE_LENGTH:
                raise InputError(
                    "too-large",
                    f"A line is over the limit of {limits.LINE_LENGTH // 10**6} MB."
                    " The rest of the file was not read.",
                )
            if not is_wide and not line.isascii():
                line = decode(line.encode("latin-1"), "utf-8-sig")
            yield line
    finally:
        if not stream.closed:
            text.detach()


def find_column(names: Iterable[str], wanted: Iterable[str]) -> str | None:
    """The first wanted name that is there, whatever its case and spacing."""
    names = list(names)
    loose = {_loose(name): name for name in reversed(names)}
    found = (name if name in names else loose.get(_loose(name)) for name in wanted)
    return next(filter(None, found), None)


def read_row(
    row: Mapping[str, object], columns: Columns, default_id: str, line: int
) -> Document | Unreadable:
    id_column, text_column, title_column = _columns_among(tuple(row), columns)
    given_id = row[id_column] if id_column else None
    id = ("" if given_id is None else str(given_id).strip()) or default_id
    if columns.id and not id_column:
        return bad_row(id, line, f"there is no {columns.id!r} column")
    if not text_column:
        wanted = columns.text_names[0]
        return bad_row(id, line, f"there is no {wanted!r} column. Name one with --text-column")
    if not isinstance(text := row[text_column], str):
        return bad_row(id, line, f"{text_column!r} is not text")
    title = row[title_column] if title_column else None
    return Document(id, (Chapter(text),), (title or None) if isinstance(title, str) else None)


@lru_cache(maxsize=8)
def _columns_among(names: tuple[str, ...], columns: Columns) -> tuple[str | None, ...]:
    wanted = (columns.id,) if columns.id else ID_NAMES, columns.text_names, ("title",)
    return tuple(find_column(names, each) for each in wanted)


def bad_row(id: str, line: int, fault: str) -> Unreadable:
    return Unreadable(id, InputError("bad-row", f"Line {line}: {fault}."))


def _loose(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()
