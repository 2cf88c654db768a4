"""Files to documents."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from trigcore.document import Chapter, Document, Unreadable


@dataclass(frozen=True)
class Columns:
    text: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Listing:
    inputs: list[Path | Unreadable]
    passed_over: int


def list_inputs(paths: Iterable[str | os.PathLike[str]]) -> Listing:
    return Listing([Path(path) for path in paths], 0)


def read_bytes(content: bytes, name: str) -> Document | Unreadable:
    return Document(name, (Chapter(content.decode()),))


def read_input(source: Path | Unreadable, columns: Columns) -> Iterator[Document | Unreadable]:
    yield source if isinstance(source, Unreadable) else read_bytes(source.read_bytes(), str(source))


def read_paths(
    paths: Iterable[str | os.PathLike[str]], columns: Columns = Columns()
) -> Iterator[Document | Unreadable]:
    for path in paths:
        for source in list_inputs([path]).inputs:
            yield from read_input(source, columns)
