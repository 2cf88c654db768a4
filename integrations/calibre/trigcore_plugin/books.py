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


def assess_books(db: Any, book_ids: list[int], engine: Engine, abort: Event) -> Iterator[Outcome]:
    for start in range(0, len(book_ids), BOOKS_PER_PROCESS):
        if abort.is_set():
            return
        yield from _assess_batch(db, book_ids[start : start + BOOKS_PER_PROCESS], engine, abort)


def _assess_batch(db: Any, book_ids: list[int], engine: Engine, abort: Event) -> Iterator[Outcome]:
    waiting: list[tuple[Outcome, list[str]]] = []
    for book_id in book_ids:
        held = db.formats(book_id, verify_formats=False)
        if formats := [format for format in FORMATS if format in held]:
            waiting.append((Outcome(book_id), formats))
        elif held:
            yield Outcome(book_id, problems=[f"Convert it to EPUB: it is only {', '.join(held)}."])
        else:
            yield Outcome(book_id, problems=["It has no file."])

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
    """Copies, because Calibre moves a book's files when its title or author is edited."""
    with TemporaryDirectory("-trigcore") as folder:
        index_of: dict[str, int] = {}
        for index, (book_id, format) in enumerate(files):
            path = str(Path(folder, f"{book_id}.{format.lower()}"))
            try:
                if db.copy_format_to(book_id, format, path):
                    index_of[path] = index
                else:
                    yield index, failure("The file is missing from the library's folder.")
            except (NoSuchFormat, OSError) as error:
                yield index, failure(f"The file could not be copied: {error}")
        if index_of:
            for path, result in engine.tag(list(index_of), abort):
                yield index_of[path], result
