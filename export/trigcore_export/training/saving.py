"""Files of a training run. Whatever lies under its own name is whole, however the run stopped."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = "partial"


def made_once(target: Path, write: Callable[[Path], object]) -> Path:
    """`write` makes that file or folder, unless an earlier run did."""
    if not target.exists():
        with writing(target) as path:
            write(path)
    return target


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """A path that becomes `target` if the block ends well. A file replaces the one before."""
    scratch = target.parent / PARTIAL / target.name
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    yield scratch / target.name
    for file in filter(Path.is_file, scratch.rglob("*")):
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    (scratch / target.name).replace(target)
    shutil.rmtree(scratch)
