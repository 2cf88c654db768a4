"""From a library's books to what trigcore makes of each one's best readable format."""

from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Any

from calibre.db.errors import NoSuchFormat
from calibre.ptempfile import TemporaryDirectory

from .engine import Engine, Result, failure
from .outcome import Outcome

# Best first: the early ones keep chapters and the author's tags, and PDF keeps least.
FORMATS = (
    *("EPUB", "KEPUB", "AZW3", "MOBI", "AZW", "PRC", "FB2", "DOCX", "ODT", "HTML", "XHTML", "HTM"),
    *("RTF", "MD", "MARKDOWN", "TXT", "TEXT", "PDF"),
)
# Enough to repay loading the model, and few enough for any system's command line.
BOOKS_PER_PROCESS = 25


class NoFile(Exception):
    """The message tells the user why the book cannot be given to trigcore."""


def readable_formats(db: Any, book_id: int) -> list[str]:
    held = db.formats(book_id, verify_formats=False)
    if formats := [format for format in FORMATS if format in held]:
        return formats
    raise NoFile(
        f"Convert it to EPUB: it is only {', '.join(held)}." if held else "It has no file."
    )


def copy_out(db: Any, book_id: int, format: str, folder: Path) -> str:
    """A copy, because Calibre moves a book's files when its title or author is edited."""
    path = str(folder / f"{book_id}.{format.lower()}")
    try:
        if db.copy_format_to(book_id, format, path):
            return path
    except (NoSuchFormat, OSError) as error:
        raise NoFile(f"The file could not be copied: {error}") from error
    raise NoFile("The file is missing from the library's folder.")


def assess_books(db: Any, book_ids: list[int], engine: Engine, abort: Event) -> Iterator[Outcome]:
    for start in range(0, len(book_ids), BOOKS_PER_PROCESS):
        if abort.is_set():
            return
        yield from _assess_batch(db, book_ids[start : start + BOOKS_PER_PROCESS], engine, abort)


def _assess_batch(db: Any, book_ids: list[int], engine: Engine, abort: Event) -> Iterator[Outcome]:
    waiting: list[tuple[Outcome, list[str]]] = []
    for book_id in book_ids:
        try:
            waiting.append((Outcome(book_id), readable_formats(db, book_id)))
        except NoFile as error:
            yield Outcome(book_id, problems=[str(error)])

    while waiting and not abort.is_set():
        tried, waiting = waiting, []
        files = [(outcome.book_id, formats[0]) for outcome, formats in tried]
        for index, result in _tag_copies(db, files, engine, abort):
            outcome, (format, *others) = tried[index]
            outcome.add(format, result)
            if outcome.status == "error" and others:
                waiting.append((outcome, others))
            else:
                yield outcome


def _tag_copies(
    db: Any, files: list[tuple[int, str]], engine: Engine, abort: Event
) -> Iterator[tuple[int, Result]]:
    with TemporaryDirectory("-trigcore") as folder:
        index_of: dict[str, int] = {}
        for index, (book_id, format) in enumerate(files):
            try:
                index_of[copy_out(db, book_id, format, Path(folder))] = index
            except NoFile as error:
                yield index, failure(str(error))
        if index_of:
            for path, result in engine.tag(list(index_of), abort):
                yield index_of[path], result
