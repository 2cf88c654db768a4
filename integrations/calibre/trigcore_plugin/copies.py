"""Marked copies. Each is a book of its own in the library, so the user's file is never replaced."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from calibre.ebooks.metadata.book.base import Metadata
from calibre.ptempfile import TemporaryDirectory

from .books import NoFile, copy_out, readable_formats
from .engine import Engine
from .marks import book_data

# Calibre's per-book plugin data: on an original, its copy's id and the hash of the EPUB we added;
COPY = "trigcore-copy"
# and on a copy, its original's id.
ORIGINAL = "trigcore-original"


@dataclass
class Marking:
    book_id: int
    status: str = "error"
    problems: list[str] = field(default_factory=list)
    copy_id: int | None = None


def originals(db: Any, book_ids: list[int]) -> list[int]:
    """A copy stands for its original, if the library still has that."""
    pairs = ((book_data(db, ORIGINAL, book_id), book_id) for book_id in book_ids)
    return list(dict.fromkeys(first if db.has_id(first) else own for first, own in pairs))


def mark_books(db: Any, book_ids: list[int], engine: Engine, abort: Event) -> Iterator[Marking]:
    for book_id in book_ids:
        marking = Marking(book_id)
        try:
            with TemporaryDirectory("-trigcore") as folder:
                _mark(db, marking, Path(folder), engine, abort)
        except NoFile as error:
            marking.problems.append(str(error))
        if abort.is_set() and marking.copy_id is None:
            return
        yield marking


def _mark(db: Any, marking: Marking, folder: Path, engine: Engine, abort: Event) -> None:
    if book_data(db, ORIGINAL, marking.book_id):
        raise NoFile("It is a marked copy, and its original is gone.")
    copy = folder / "marked.epub"
    for format in readable_formats(db, marking.book_id):
        try:
            path = copy_out(db, marking.book_id, format, folder)
        except NoFile as error:
            marking.problems.append(f"{format}: {error}")
            continue
        problem = engine.mark(path, copy, abort)
        if abort.is_set():
            return
        if problem:
            marking.problems.append(f"{format}: {problem}")
        if copy.exists():
            marking.status = "partial" if problem else "ok"
            marking.copy_id = _add_copy(db, marking.book_id, copy)
            return


def _add_copy(db: Any, book_id: int, path: Path) -> int:
    copy_id: int = _unchanged_copy(db, book_id) or _new_entry(db, book_id)
    db.add_format(copy_id, "EPUB", str(path), run_hooks=False)
    db.add_custom_book_data(COPY, {book_id: [copy_id, db.format_hash(copy_id, "EPUB")]})
    return copy_id


def _unchanged_copy(db: Any, book_id: int) -> int | None:
    """An EPUB that she has edited, bookmarked or replaced is hers, and stays."""
    copy_id, written = book_data(db, COPY, book_id) or (None, None)
    is_there = db.has_id(copy_id) and db.has_format(copy_id, "EPUB")
    return copy_id if is_there and db.format_hash(copy_id, "EPUB") == written else None


def _new_entry(db: Any, book_id: int) -> int:
    original = db.get_metadata(book_id, get_cover=True, cover_as_data=True)
    entry = Metadata(f"{original.title} (marked)", original.authors)
    for name in ("author_sort", "series", "series_index", "languages", "cover_data"):
        setattr(entry, name, getattr(original, name))
    copy_id: int = db.create_book_entry(entry)
    db.add_custom_book_data(ORIGINAL, {copy_id: book_id})
    return copy_id
