"""Paths to the files to read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.readers.failures import unreadable
from trigcore.readers.formats import is_book_name

STANDARD_INPUT = Path("-")
_HIDDEN = (".", "~$", "__MACOSX", "$RECYCLE.BIN")


@dataclass(frozen=True)
class Listing:
    inputs: list[Path | Unreadable]
    passed_over: int
    """How many things in the folders are not books."""


def list_inputs(paths: Iterable[str | os.PathLike[str]]) -> Listing:
    inputs: list[Path | Unreadable] = []
    passed_over = 0
    for given in (os.fspath(path) for path in paths):
        path = Path(given)
        if given == "-" or not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir can raise)
            inputs.append(path.absolute() if path == STANDARD_INPUT and given != "-" else path)
            continue
        found = list(_walk(path))
        books = [source for source in found if source]
        passed_over += len(found) - len(books)
        nothing = InputError("empty-folder", "The folder holds nothing to tag.")
        inputs += books or [Unreadable(str(path), nothing)]
    return Listing(inputs, passed_over)


def _walk(root: Path) -> Iterator[Path | Unreadable | None]:
    """In sorted order, with None for each thing passed over. Links to folders are not followed."""
    waiting = [(root, True)]
    while waiting:
        path, is_folder = waiting.pop()
        try:
            if is_folder:
                with os.scandir(path) as scan:
                    entries = sorted(scan, key=lambda entry: entry.name, reverse=True)
                shown = [entry for entry in entries if not entry.name.startswith(_HIDDEN)]
                yield from [None] * (len(entries) - len(shown))
                waiting += [(path / e.name, e.is_dir(follow_symlinks=False)) for e in shown]
            else:
                # Opening a pipe or a device could wait for ever.
                yield path if is_book_name(path.name) and S_ISREG(path.stat().st_mode) else None
        except OSError as error:
            yield unreadable(str(path), error)
