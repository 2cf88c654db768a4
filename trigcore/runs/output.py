"""The file that --output names: never an input, and never two writers'."""

import io
import json
import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from trigcore.document import Unreadable
from trigcore.errors import SetupError
from trigcore.readers.folders import STANDARD_INPUT, Listing
from trigcore.result import SCHEMA

_OPENING = b'{"schema": %d, "id": ' % SCHEMA
_RESULT = re.compile(re.escape(_OPENING) + rb'".*?", "status": "(ok|partial|error)", ')


class Output:
    """Held under the system's lock, which ends with the process however that ends."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self.file = file
        self.status = os.fstat(file.fileno())
        self.target = path.resolve()
        # Hidden, so that a folder's walk passes them over.
        self.journal = self.target.with_name(f".{self.target.name}.new")
        """A resumed run's results that cannot simply be appended."""
        self.replacement = self.target.with_name(f".{self.target.name}.sorted")

    def holds_results(self) -> bool:
        """Whether it is empty, or begins like `--format jsonl`, however soon that was cut off."""
        self.file.seek(0)
        head = self.file.read(len(BOM_UTF8 + _OPENING)).removeprefix(BOM_UTF8)
        if not head.startswith(_OPENING):
            return _OPENING.startswith(head)
        line = head + self.file.readline()
        try:
            json.loads(line)
        except ValueError:
            return True
        return bool(_RESULT.match(line))

    def start_afresh(self) -> TextIO:
        self.remove_scratch()
        self.file.seek(0)
        self.file.truncate()
        return io.TextIOWrapper(self.file, "utf-8", "replace", "\n")

    def remove_scratch(self) -> None:
        for path in (self.journal, self.replacement):
            with suppress(OSError):
                path.unlink()


def is_stream(path: Path) -> bool:
    """Such as a pipe or /dev/null, which holds nothing that could be lost."""
    return path.is_fifo() or path.is_char_device()


@contextmanager
def claim_output(path: Path, paths: Sequence[str]) -> Iterator[Output]:
    """Leaves the content as it is."""
    try:
        file = path.open("a+b")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from error
    with file:
        output = Output(path, file)
        # A resumed run replaces the file as it ends, which would leave this lock on the old one.
        if not _lock(file) or not is_same_file(path, output.status):
            raise SetupError(f"Another run is writing {path}. Wait for it, or stop it.")
        _protect_content(output, paths)
        yield output


def _lock(file: BinaryIO) -> bool:
    from filelock import lock_descriptor

    try:
        return lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return True  # some network file systems have no locks, and must still be writable


def _protect_content(output: Output, paths: Sequence[str]) -> None:
    # Results in an input folder are not an input.
    for source in map(Path, paths) if output.holds_results() else Listing(paths):
        if isinstance(source, Path) and is_same_file(
            sys.stdin.fileno() if source == STANDARD_INPUT else source, output.status
        ):
            raise SetupError(f"{output.path} is one of the inputs. Choose another --output.")
    if output.status.st_size and all(map(is_missing, Listing(paths, output.status))):
        raise SetupError(f"There is nothing to tag at {paths[0]}. {output.path} is unchanged.")


def is_same_file(file: str | Path | int, status: os.stat_result) -> bool:
    """`file` is a path or a descriptor."""
    try:
        return os.path.samestat(os.stat(file), status)  # noqa: PTH116
    except OSError:
        return False


def is_missing(source: Path | Unreadable) -> bool:
    """As with a misspelt path, or the empty folder of a disk that is not mounted."""
    if isinstance(source, Unreadable):
        return True
    return source != STANDARD_INPUT and not os.path.exists(source)  # noqa: PTH110 (never raises)
