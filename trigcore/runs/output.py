"""The file that --output names: never an input, never two writers', and replaced in one step."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from trigcore.errors import SetupError
from trigcore.readers.folders import STANDARD_INPUT

Inputs = Iterable[str | os.PathLike[str]]
OVERWRITE_ADVICE = "Choose another --output, or add --overwrite to replace it."


class Output:
    """Held under the system's lock, which ends with the process however that ends."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self.file = file
        self.status = os.fstat(file.fileno())
        self.target = path.resolve()
        # Hidden, so that a folder's walk passes them over.
        self.journal = self.target.with_name(f".{self.target.name}.new")
        """New JSONL results that are not in the file yet. `--resume` can use them."""
        self.replacement = self.target.with_name(f".{self.target.name}.sorted")

    def refuse_if_among(self, inputs: Inputs) -> None:
        for source in map(Path, inputs):
            is_piped = source == STANDARD_INPUT
            if is_same_file(sys.stdin.fileno() if is_piped else source, self.status):
                raise SetupError(f"{self.path} is one of the inputs. Choose another --output.")

    def open_scratch(self, path: Path, mode: str) -> BinaryIO:
        path.touch()
        shutil.copymode(self.target, path)  # results can be private
        return path.open(mode)  # type: ignore[return-value]

    @contextmanager
    def replacing(self) -> Iterator[BinaryIO]:
        """What is written takes the file's place if the block ends without an exception."""
        try:
            with self.open_scratch(self.replacement, "w+b") as draft:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
            if os.name == "nt":
                self.file.close()  # Windows replaces no file that is open
            self.replacement.replace(self.target)
        finally:
            self.replacement.unlink(missing_ok=True)

    def remove_scratch(self) -> None:
        for path in (self.journal, self.replacement):
            with suppress(OSError):
                path.unlink()


@contextmanager
def write_file(
    path: Path,
    *,
    inputs: Inputs,
    overwrite: bool,
    may_replace: Callable[[BinaryIO], bool] = lambda old: False,
) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, and never in an input's place.

    Without `overwrite`, an existing file is replaced only if `may_replace` says so of its content.
    """
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    with claim_output(path) as output:
        output.refuse_if_among(inputs)
        output.file.seek(0)
        if output.status.st_size and not overwrite and not may_replace(output.file):
            raise SetupError(f"{path} exists already. {OVERWRITE_ADVICE}")
        with output.replacing() as draft:
            yield draft


@contextmanager
def claim_output(path: Path) -> Iterator[Output]:
    """Leaves the content as it is."""
    is_new = not os.path.exists(path)  # noqa: PTH110 (Path.exists can raise)
    try:
        file = path.open("a+b")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from error
    with file:
        output = Output(path, file)
        # A run may replace the file as it ends, which would leave this lock on the old one.
        if not _lock(file) or not is_same_file(path, output.status):
            raise SetupError(f"Another run is writing {path}. Wait for it, or stop it.")
        try:
            yield output
        except BaseException:
            with suppress(OSError):
                if is_new and not output.target.stat().st_size:
                    file.close()
                    output.target.unlink()
            raise


def is_stream(path: Path) -> bool:
    """Such as a pipe or /dev/null, which holds nothing that could be lost."""
    return path.is_fifo() or path.is_char_device()


def is_same_file(file: str | Path | int, status: os.stat_result) -> bool:
    """`file` is a path or a descriptor."""
    try:
        return os.path.samestat(os.stat(file), status)  # noqa: PTH116
    except OSError:
        return False


def _lock(file: BinaryIO) -> bool:
    from filelock import lock_descriptor

    try:
        return lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return True  # some network file systems have no locks, and must still be writable
