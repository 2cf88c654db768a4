"""From the paths that were given to the files to read."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import cast

from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.readers.epub_folders import book_files, is_unpacked_epub
from trigcore.readers.failures import unreadable
from trigcore.readers.file_names import MEDIA, METADATA, PICTURES
from trigcore.readers.formats import is_book_name, suffix_of

STANDARD_INPUT = Path("-")
# `.config` is hidden, but not `...And Then` or `.hack Stories`.
_HIDDEN = re.compile(r"\.\w[\w.-]*")
_COVER = re.compile(r"(?<![a-z])(cover|thumbnail|folder)(?![a-z])", re.IGNORECASE)


def open_input(source: Path) -> AbstractContextManager[io.BufferedReader]:
    if source == STANDARD_INPUT:
        return nullcontext(cast(io.BufferedReader, sys.stdin.buffer))
    return source.open("rb")


class Listing:
    """Walks as it is iterated, so that a million files take no memory.

    `output` is the status of the file being written, which is left out of the folders.
    `on_skip` is told the path and the kind of whatever is passed over, but for covers and metadata.
    """

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        output: os.stat_result | None = None,
        on_skip: Callable[[Path, str], None] = lambda path, kind: None,
    ) -> None:
        self._paths = paths
        self._output = output
        self._on_skip = on_skip
        self.passed_over = 0
        """How many things in the folders were not read."""

    def __iter__(self) -> Iterator[Path | Unreadable]:
        self.passed_over = 0
        for given in (os.fspath(path) for path in self._paths):
            path = Path(given)
            if given == "-":
                yield STANDARD_INPUT
            elif os.path.isdir(given):  # noqa: PTH112 (Path.is_dir can raise)
                source = None
                for source in self._walk(path):
                    yield source
                if source is None:
                    nothing = InputError("empty-folder", "The folder holds nothing to tag.")
                    yield Unreadable(str(path), nothing)
            else:
                yield path.absolute() if path == STANDARD_INPUT else path

    def _walk(self, root: Path) -> Iterator[Path | Unreadable]:
        """In sorted order. Links to folders are not followed."""
        levels: list[Iterator[tuple[Path, bool]]] = [iter([(root, True)])]
        in_books: set[Path] = set()
        while levels:
            if (entry := next(levels[-1], None)) is None:
                levels.pop()
                continue
            path, is_folder = entry
            try:
                if is_folder:
                    if is_unpacked_epub(path):
                        in_books.update(book_files(path))
                        yield path
                    # A book may have been unpacked among other stories, so the walk goes on.
                    levels.append(self._entries(path, in_books))
                elif self._is_to_read(path):
                    yield path
            except OSError as error:
                yield unreadable(str(path), error)

    def _entries(self, folder: Path, in_books: set[Path]) -> Iterator[tuple[Path, bool]]:
        names, folders = [], set()
        with os.scandir(folder) as scan:
            for entry in scan:
                if in_books and folder / entry.name in in_books:
                    in_books.remove(folder / entry.name)
                    continue
                names.append(entry.name)
                if entry.is_dir(follow_symlinks=False):
                    folders.add(entry.name)
        names.sort()
        return self._worth_opening(folder, names, folders)

    def _worth_opening(
        self, folder: Path, names: list[str], folders: set[str]
    ) -> Iterator[tuple[Path, bool]]:
        # Browsers keep a saved page's pictures and scripts in such a folder.
        is_of_page = folder.name.endswith("_files") and any(
            folder.with_name(folder.name.removesuffix("_files") + suffix).exists()
            for suffix in (".html", ".htm")
        )
        has_pictures = any(suffix_of(name) in PICTURES for name in names)
        book_stems = {Path(name).stem for name in names if has_pictures and is_book_name(name)}
        for name in names:
            path, suffix = folder / name, suffix_of(name)
            if METADATA.fullmatch(name):
                self._skip(path)
            elif name in folders and _HIDDEN.fullmatch(name):
                self._skip(path, "a hidden folder")
            elif name in folders or is_book_name(name):
                yield path, name in folders
            elif is_of_page:
                self._skip(path)
            elif _HIDDEN.fullmatch(name):
                self._skip(path, "a hidden file")
            elif suffix in PICTURES:
                is_cover = _COVER.search(name) or path.stem in book_stems
                self._skip(path, None if is_cover else "a picture")
            elif suffix in MEDIA:
                self._skip(path, "not a text")
            else:
                yield path, False

    def _is_to_read(self, path: Path) -> bool:
        status = path.stat()
        if not S_ISREG(status.st_mode):  # opening a pipe or a device could wait for ever
            self._skip(path, "a link to a folder" if S_ISDIR(status.st_mode) else "not a file")
            return False
        return not (self._output and os.path.samestat(status, self._output))

    def _skip(self, path: Path, kind: str | None = None) -> None:
        self.passed_over += 1
        if kind:
            self._on_skip(path, kind)
