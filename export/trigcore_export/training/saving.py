"""Atomic writes for a training run: a file that exists is complete, however the run stopped."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

PARTIAL = "partial"


def fingerprint(*inputs: object) -> str:
    """A digest of JSON values, arrays, bytes and paths. A folder counts as its own files."""
    return hashlib.sha256(json.dumps(inputs, default=_content).encode()).hexdigest()[:16]


def _content(value: object) -> object:
    match value:
        case Path() if value.is_dir():
            files = (file for file in sorted(value.iterdir()) if file.is_file())
            return {file.name: file for file in files if not file.name.startswith(".")}
        case Path():
            with value.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        case np.ndarray():
            return value.dtype.str, value.shape, value.tobytes()
        case bytes():
            return hashlib.sha256(value).hexdigest()
    raise TypeError(f"Cannot fingerprint a {type(value).__name__}.")


def made_once(target: Path, write: Callable[[Path], object]) -> Path:
    """Calls `write` to make a file or folder, unless an earlier run made it."""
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
