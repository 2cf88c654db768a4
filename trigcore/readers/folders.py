"""Paths to the files to read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from stat import S_ISREG

from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.readers.failures import unreadable
from trigcore.readers.formats import is_book_name

STANDARD_INPUT = Path("-")
_HIDDEN = (".", "~$", "__MACOSX", "$RECYCLE.BIN")


class Listing:
    """Walks as it is iterated, so that a million files take no memory.

    `output` is the status of the file being written, which is left out of the folders.
    """

    def __init__(
        self, paths: Iterable[str | os.PathLike[str]], output: os.stat_result | None = None
    ) -> None:
        self._paths = paths
        self._output = output
        self.passed_over = 0
        """How many things in the folders were not books."""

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
        while levels:
            if (entry := next(levels[-1], None)) is None:
                levels.pop()
                continue
            path, is_folder = entry
            try:
                if is_folder:
                    levels.append(self._entries(path))
                # Opening a pipe or a device could wait for ever.
                elif not is_book_name(path.name) or not S_ISREG((status := path.stat()).st_mode):
                    self.passed_over += 1
                elif not (self._output and os.path.samestat(status, self._output)):
                    yield path
            except OSError as error:
                yield unreadable(str(path), error)

    def _entries(self, folder: Path) -> Iterator[tuple[Path, bool]]:
        names, folders = [], set()
        with os.scandir(folder) as scan:
            for entry in scan:
                if entry.name.startswith(_HIDDEN):
                    self.passed_over += 1
                    continue
                names.append(entry.name)
                if entry.is_dir(follow_symlinks=False):
                    folders.add(entry.name)
        names.sort()
        return ((folder / name, name in folders) for name in names)
