"""Labelled works, for scoring and training. Unlike in tagging, a bad row stops the run."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from trigcore.document import Chapter, Document
from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS

Parsed = TypeVar("Parsed")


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
    return _parse_rows(path, lambda row, number: _work(row, labels, number))


def find_labels(path: Path) -> tuple[str, ...]:
    """PAN's 32 if the file names no others, or else its own in alphabetical order."""
    rows = _parse_rows(path, lambda row, _: _listed(row["labels"]) + _listed(row.get("unsure", [])))
    names = {name for row in rows for name in row if isinstance(name, str) and name.strip()}
    return tuple(PAN_LABELS if names <= PAN_LABELS.keys() else sorted(names))


def _parse_rows(path: Path, parse: Callable[[dict[str, Any], int], Parsed]) -> Iterator[Parsed]:
    number = works = 0
    try:
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rb") as lines:
            for number, raw in enumerate(lines, 1):
                if line := raw.decode("utf-8-sig").strip():
                    works += 1
                    row = json.loads(line, strict=False)
                    if not isinstance(row, dict) or not isinstance(row["text"], str):
                        raise ValueError("the row must be an object whose `text` is a string.")
                    yield parse(row, number)
    except (OSError, EOFError, zlib.error) as error:
        raise SetupError(f"Cannot read {path} as UTF-8 JSON Lines: {error}") from error
    except UnicodeError as error:
        raise SetupError(f"{path}, line {number}: not UTF-8. Save the file as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise SetupError(f"{path}, line {number}: not valid JSON ({error.msg}).") from error
    except KeyError as error:
        raise SetupError(f"{path}, line {number}: the row has no {error}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise SetupError(f"{path}, line {number}: {error}") from error
    if not works:
        raise SetupError(f"{path} holds no works.")


def _work(row: dict[str, Any], labels: Sequence[str], number: int) -> LabelledWork:
    return LabelledWork(
        Document(str(row.get("work_id", number)), (Chapter(row["text"]),)),
        _names(row["labels"], labels),
        _names(row.get("unsure", []), labels),
        {label: (int(start), int(end)) for label, (start, end) in row.get("evidence", {}).items()},
    )


def _listed(given: object) -> list[Any]:
    if not isinstance(given, list):
        raise ValueError("labels must be given as a list.")
    return given


def _names(given: list[Any], labels: Sequence[str]) -> frozenset[str]:
    if _listed(given) and all(value in (0, 1) for value in given):
        if len(given) != len(labels):
            raise ValueError(f"a vector of {len(given)} values, for {len(labels)} labels.")
        return frozenset(label for label, value in zip(labels, given, strict=True) if value)
    if unknown := [name for name in given if name not in labels]:
        raise ValueError(f"{unknown[0]!r} is not one of the model's {len(labels)} labels.")
    return frozenset(given)
