"""`trigcore mark`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.document import Unreadable
from trigcore.errors import SetupError
from trigcore.frontends.cli.common import INCOMPLETE, progress_bar, say
from trigcore.frontends.cli.groups import with_groups
from trigcore.frontends.cli.reading import ReadingOptions
from trigcore.frontends.cli.words import warn_of_doubts
from trigcore.reports.terminal import counted

if TYPE_CHECKING:
    from trigcore.runs.marking import MarkedBook


@with_groups
def mark(
    book: Annotated[Path, typer.Argument(metavar="BOOK", help="A book, or a folder of books.")],
    output: Annotated[Path, typer.Option(help="The EPUB to write, or a folder for the copies.")],
    reading: ReadingOptions,
    cut: Annotated[bool, typer.Option("--cut", help="Leave the scenes out.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a file that is no copy of the same book.")
    ] = False,
) -> None:
    """Copy a book as an EPUB with a notice before each scene of your topics."""
    from trigcore.readers.epub_folders import is_unpacked_epub
    from trigcore.runs.marking import mark_book

    tagger = reading.load_tagger()
    warn_of_doubts(tagger.options.topics)
    mark_one = partial(mark_book, tagger, cut=cut, overwrite=overwrite)
    if book.is_dir() and not is_unpacked_epub(book):
        is_complete = _mark_folder(book, output, mark_one, cut, tagger.threads)
    else:
        with progress_bar(1) as bar:

            def show(done: int, total: int) -> None:
                if bar:
                    bar.update(bar.task_ids[0], completed=done / total)

            copy = output / f"{book.stem}.epub" if output.is_dir() else output
            marked = mark_one(book, copy, progress=show)
        say(_outcome(marked, cut))
        is_complete = marked.result.status == "ok"
    if not is_complete:
        raise typer.Exit(INCOMPLETE)


def _mark_folder(
    folder: Path, output: Path, mark_one: Callable[..., "MarkedBook"], cut: bool, threads: int
) -> bool:
    """One book's fault, or a file in the way of its copy, does not stop the others."""
    from trigcore.readers import Listing
    from trigcore.runs.marking import plan_folder
    from trigcore.runtime.workers import map_documents

    def attempt(job: tuple[Path, Path] | Unreadable, cancel: Event) -> tuple[str, bool]:
        if isinstance(job, Unreadable):
            return f"{job.id}: NOT marked. {job.error}", False
        book, copy = job
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            marked = mark_one(book, copy, cancel=cancel)
        except SetupError as error:
            return f"{book}: NOT marked. {error}", False
        return _outcome(marked, cut), marked.result.status == "ok"

    listing = Listing([folder], on_skip=lambda path, kind: say(f"Passed over {path}: {kind}."))
    plan, whole = plan_folder(listing, folder, output), 0
    with progress_bar(len(plan)) as bar:
        for message, is_whole in map_documents(attempt, plan, threads):
            say(message)
            whole += is_whole
            if bar:
                bar.advance(bar.task_ids[0])
    say(f"{whole:,} of {counted(len(plan), 'book')} checked in full and copied to {output}.")
    return whole == len(plan)


def _outcome(marked: "MarkedBook", cut: bool) -> str:
    result = marked.result
    if not marked.path:
        return f"{result.id}: NOT marked. {result.error and result.error.message}"
    scenes = f"{counted(marked.scenes, 'scene')} {'left out' if cut else 'marked'}"
    sentences = [f"Wrote {marked.path}: {scenes}."]
    if result.error:
        sentences.append(f"ONLY PARTLY checked. {result.error.message}")
    if marked.lost_layout:
        sentences.append(
            "A scene is in a frame or a picture, so the copy has only the book's words."
        )
    return " ".join(sentences)
