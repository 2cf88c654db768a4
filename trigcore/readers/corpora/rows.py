"""What JSONL and CSV corpora share: finding a row's text, id and title among its columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from trigcore.document import Chapter, Document, Unreadable
from trigcore.errors import InputError
from trigcore.readers import limits

TEXT_NAMES = ("text", "story", "content", "body", "tweet")
ID_NAMES = ("work_id", "id")
# A work's text may be a list under one of these, while `text` holds only its summary.
_LIST_NAMES = ("chapters", "paragraphs", "pages", "parts", "sections")
# With fewer words than this, a column of another name is not suspected of being the text.
FEWEST_PROSE_WORDS = 30


@dataclass(frozen=True)
class Columns:
    """The names of a corpus's text and id columns, where they are not the usual ones."""

    text: str | None = None
    id: str | None = None

    @property
    def text_names(self) -> tuple[str, ...]:
        return (self.text,) if self.text else TEXT_NAMES


USUAL_COLUMNS = Columns()


@dataclass(frozen=True, slots=True)
class Row:
    document: Document
    cells: Mapping[str, object]
    """Every column's value, by name."""
    line: int


def find_columns(names: Iterable[str], wanted: Iterable[str]) -> tuple[str, ...]:
    """The names that are among those wanted, in that order, whatever their case and spacing."""
    return _find_columns(tuple(names), tuple(wanted))


@lru_cache(maxsize=32)
def _find_columns(names: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[str, ...]:
    exact_first = sorted(names, key=lambda name: name not in wanted)
    return tuple(name for each in wanted for name in exact_first if _loose(name) == _loose(each))


def cell(cells: Mapping[str, object], *wanted: str) -> object:
    """The value in the first of these columns that the row has, or None."""
    return next((cells[name] for name in find_columns(cells, wanted)), None)


def row_id(cells: Mapping[str, object], columns: Columns, default_id: str) -> str:
    given = cell(cells, columns.id) if columns.id else cell(cells, *ID_NAMES)
    return ("" if given is None else str(given).strip()) or default_id


def text_column(cells: Mapping[str, object], columns: Columns) -> str | None:
    """Of several with a usual name, the first that holds any text."""
    found = find_columns(cells, columns.text_names)[: 1 if columns.text else None]
    return max(found, key=lambda name: bool(_text_in(cells[name])), default=None)


def read_row(
    cells: Mapping[str, object], columns: Columns, default_id: str, line: int
) -> Row | Unreadable:
    id = row_id(cells, columns, default_id)
    if columns.id and not find_columns(cells, [columns.id]):
        return bad_row(id, line, f"there is no {columns.id!r} column")
    if (column := text_column(cells, columns)) is None:
        wanted = columns.text_names[0]
        return bad_row(id, line, f"there is no {wanted!r} column. Name one with --text-column")
    if not isinstance(text := cells[column], str):
        return bad_row(id, line, f"{column!r} is not text")
    if not columns.text and (rival := _rival(cells, column)) is not None:
        fault = f"{column!r} or {rival!r} could be the text. Name one with --text-column"
        return bad_row(id, line, fault)
    title = cell(cells, "title")
    document = Document(id, (Chapter(text),), (title or None) if isinstance(title, str) else None)
    return Row(document, cells, line)


def bad_row(id: str, line: int, fault: str) -> Unreadable:
    return Unreadable(id, InputError("bad-row", f"Line {line}: {fault}."))


def too_large(id: str, line: int, error: Exception) -> Unreadable:
    fault = f"the row is over the limit of {limits.LINE_LENGTH // 10**6} MB"
    if isinstance(error, MemoryError):
        fault = "there is not enough memory to read the row"
    return Unreadable(id, InputError("too-large", f"Line {line}: {fault}."))


def _rival(cells: Mapping[str, object], column: str) -> str | None:
    """Another column that could be the text: it has a usual name too, or far more prose."""
    text, usual = _text_in(cells[column]), find_columns(cells, TEXT_NAMES)
    for name, value in cells.items():
        if isinstance(value, list) and _loose(name) in _LIST_NAMES:
            value = " ".join(map(str, value)) + "."
        if name == column or (other := _text_in(value)) in ("", text):
            continue
        if name in usual or (len(other) > 2 * len(text) and _is_prose(other)):
            return name
    return None


def _is_prose(text: str) -> bool:
    is_json = text[0] + text[-1] in ("[]", "{}")
    return not is_json and text.count(" ") >= FEWEST_PROSE_WORDS


def _text_in(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _loose(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()
