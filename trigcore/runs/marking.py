"""Marks a book, or each book of a folder. No source is ever written to."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from trigcore.document import Unreadable
from trigcore.errors import InputError, SetupError
from trigcore.readers import Listing, Unparsed, load
from trigcore.readers.corpora.rows import USUAL_COLUMNS
from trigcore.readers.epub_folders import is_unpacked_epub
from trigcore.readers.failures import unreadable
from trigcore.readers.formats import BOOKS, suffix_of
from trigcore.reports.marked import Copy, Source, is_copy, make_copy, read_source
from trigcore.result import Result
from trigcore.runs.output import write_file
from trigcore.runtime.workers import Progress
from trigcore.tagger import Tagger


@dataclass(frozen=True)
class MarkedBook:
    """What came of marking one book."""

    result: Result
    path: Path | None = None
    """The copy. None if `result.status` is "error"."""
    scenes: int = 0
    lost_layout: bool = False
    """The source is an EPUB, but a scene could be marked only in a simple one."""


def mark_book(
    tagger: Tagger,
    book: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    cut: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> MarkedBook:
    """Writes an EPUB that marks the tagger's topics, or every warning if it has none.

    Without `overwrite`, only an earlier copy of the same book is replaced. Raises `SetupError` if
    `output` cannot be written or replaced.
    """
    book, output = Path(book), Path(output)
    if is_unpacked_epub(book) and output.resolve().is_relative_to(book.resolve()):
        raise SetupError(f"{output} is inside the book. Choose another --output.")
    if isinstance(source := _read(book), Unreadable):
        return MarkedBook(tagger.tag_document(source))
    document = source.document
    try:
        with write_file(
            output,
            inputs=[book],
            overwrite=overwrite,
            may_replace=lambda old: is_copy(old, document),
        ) as file:
            result = tagger.tag_document(document, progress=progress, cancel=cancel)
            result = replace(result, options=tagger.options.as_flags())  # names her own topics
            copy = _copy(source, result, cut)
            file.write(copy.content)
    except InputError as error:
        return MarkedBook(tagger.question.failure(document.id, error, document.tags))
    return MarkedBook(result, output, copy.scenes, copy.lost_layout)


def plan_folder(
    listing: Listing, folder: Path, output: Path
) -> list[tuple[Path, Path] | Unreadable]:
    """Each book of `folder` with the path of its copy, at the same place under `output`."""
    if output.resolve() == folder.resolve():
        raise SetupError("The copies need a folder of their own. Choose another --output.")
    if output.exists() and not output.is_dir():
        raise SetupError(f"{output} is a file, but a folder of books needs a folder as --output.")
    found = [each for each in listing if not _is_earlier_copy(each, output)]
    books = [each for each in found if isinstance(each, Path)]
    copies = dict(zip(books, _names([book.relative_to(folder) for book in books]), strict=True))
    sources = {book.resolve() for book in books}
    for name in copies.values():
        path = (output / name).resolve()
        if sources & {path, *path.parents}:
            raise SetupError(
                f"{output / name} would change one of the books. Choose another --output."
            )
    return [(each, output / copies[each]) if isinstance(each, Path) else each for each in found]


def _read(book: Path) -> Source | Unreadable:
    loaded = next(load(book, USUAL_COLUMNS), None)
    if isinstance(loaded, Unparsed):
        return read_source(loaded.content, loaded.id)
    if isinstance(loaded, Unreadable) and loaded.id == str(book):
        return loaded
    error = InputError("unsupported", "A corpus holds many works. Only a book can be marked.")
    return Unreadable(str(book), error)


def _copy(source: Source, result: Result, cut: bool) -> Copy:
    if result.status == "error" and result.error:
        raise InputError(result.error.code, result.error.message)
    try:
        return make_copy(source, result, cut)
    except Exception as error:  # such as a damaged picture, which reading the story never opened
        raise unreadable(result.id, error).error from error


def _is_earlier_copy(path: Path | Unreadable, output: Path) -> bool:
    if isinstance(path, Unreadable) or not path.resolve().is_relative_to(output.resolve()):
        return False
    try:
        with path.open("rb") as file:
            return is_copy(file)
    except OSError:
        return False


def _names(books: list[Path]) -> Iterator[Path]:
    """`Emma.txt` gives `Emma.epub`, but `Emma.txt.epub` if another book would take that name."""

    def short(book: Path) -> Path:
        return book.with_suffix(".epub") if suffix_of(book.name) in BOOKS else Path(f"{book}.epub")

    wanted = Counter(str(short(book)).casefold() for book in books)
    taken: set[str] = set()
    for book in books:
        is_free = wanted[str(short(book)).casefold()] == 1 or short(book) == book
        name = short(book) if is_free else Path(f"{book}.epub")
        while str(name).casefold() in taken:
            name = Path(f"{name}.epub")
        taken.add(str(name).casefold())
        yield name
