"""Labelled works, for scoring and training. Unlike in tagging, a bad row stops the run."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trigcore.document import Chapter, Document
from trigcore.errors import SetupError


@dataclass(frozen=True, slots=True)
class LabelledWork:
    document: Document
    labels: frozenset[str]
    unsure: frozenset[str] = frozenset()
    """Left out of scoring."""
    evidence: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For some labels, the offsets of a telling phrase."""


def read_labelled(path: Path, labels: Sequence[str]) -> Iterator[LabelledWork]:
    """A row's `labels` is a list of names, or a 0/1 vector in the order of `labels`."""
    number = works = 0
    try:
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    works += 1
                    yield _work(json.loads(line), labels, number)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise SetupError(f"Cannot read {path} as UTF-8 JSON Lines: {error}") from error
    except KeyError as error:
        raise SetupError(f"{path}, line {number}: the row has no {error}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise SetupError(f"{path}, line {number}: {error}") from error
    if not works:
        raise SetupError(f"{path} holds no works.")


def _work(row: dict[str, Any], labels: Sequence[str], number: int) -> LabelledWork:
    if not isinstance(row, dict) or not isinstance(row["text"], str):
        raise ValueError("the row must be an object whose `text` is a string.")
    return LabelledWork(
        Document(str(row.get("work_id", number)), (Chapter(row["text"]),)),
        _names(row["labels"], labels),
        _names(row.get("unsure", []), labels),
        {label: (int(start), int(end)) for label, (start, end) in row.get("evidence", {}).items()},
    )


def _names(given: list[Any], labels: Sequence[str]) -> frozenset[str]:
    if not isinstance(given, list):
        raise ValueError("labels must be given as a list.")
    if len(given) == len(labels) and all(value in (0, 1) for value in given):
        return frozenset(label for label, value in zip(labels, given, strict=True) if value)
    if unknown := [name for name in given if name not in labels]:
        raise ValueError(f"{unknown[0]!r} is not one of the model's {len(labels)} labels.")
    return frozenset(given)
