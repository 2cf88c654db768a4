"""What a user trains on: labelled posts and a slang table."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from trigcore.errors import SetupError
from trigcore.labels import HATE
from trigcore.pipelines.aspects.words import fold
from trigcore.readers.corpora.labelled import read_labelled
from trigcore.readers.corpora.rows import USUAL_COLUMNS, Columns
from trigcore_export.aspects.scheme import ASPECTS


@dataclass(frozen=True)
class Post:
    text: str = field(repr=False)
    hate: bool | None
    aspects: frozenset[str] | None
    call: bool | None = None
    """Whether it is a call to violence. Each of the three is None where it is not known."""


def read_posts(path: Path, columns: Columns = USUAL_COLUMNS) -> list[Post]:
    """Any aspect implies `hate`. A post that is unsure of being hateful teaches nothing."""
    return [
        Post(
            work.document.text,
            bool(work.labels),
            work.labels - {HATE} if work.labels and not work.unsure else None,
        )
        for work in read_labelled(path, [*ASPECTS, HATE], columns)
        if work.labels or not work.unsure
    ]


def read_slang(path: Path) -> dict[str, str]:
    try:
        return parse_slang(path.read_text(encoding="utf-8-sig").splitlines())
    except (OSError, ValueError, csv.Error) as error:
        raise SetupError(f"Cannot read {path} as two columns of UTF-8 CSV: {error}") from error


def parse_slang(lines: Iterable[str]) -> dict[str, str]:
    """Two columns and no header: a slang spelling, and the standard words for it."""
    pairs = filter(None, csv.reader(lines))
    return {fold(slang.strip()): fold(standard.strip()) for slang, standard in pairs}
