"""Labelled works, for scoring and training. Unlike in tagging, a bad row stops the run."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS
from trigcore.readers.corpora import corpus_format, read_corpus
from trigcore.readers.corpora.rows import USUAL_COLUMNS, Columns, Row, cell
from trigcore.readers.failures import unreadable
from trigcore.readers.folders import Listing, open_input
from trigcore.readers.formats import is_book_name, suffix_of

Parsed = TypeVar("Parsed")
PASSING_MENTION = 1
SPAN_LEVELS = (1, 2, 3)
_VECTOR = re.compile(r"\[?\s*[01](?:\.0?)?(?:[\s,;|]+[01](?:\.0?)?)*\s*\]?")


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled scene. `start` and `end` count code points in the work's text."""

    label: str
    level: int
    """1 is a passing mention, 2 moderate and 3 graphic."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class LabelledWork:
    document: Document
    labels: frozenset[str]
    unsure: frozenset[str] = frozenset()
    """Labels that count as neither present nor absent."""
    evidence: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For some labels, the offsets of a phrase that shows it."""
    spans: tuple[Span, ...] | None = None
    """None if the row does not say where its labels are."""


def read_labelled(
    path: Path, labels: Sequence[str], columns: Columns = USUAL_COLUMNS
) -> Iterator[LabelledWork]:
    """`path` is a corpus, a folder of them, or `-`. Spans of other labels are left out."""
    return _parse_rows(path, columns, lambda row: _work(row, labels))


def find_labels(path: Path, columns: Columns = USUAL_COLUMNS) -> tuple[str, ...]:
    """PAN's 32 if the file names no others, or else its own in alphabetical order."""
    names = {name for row in _parse_rows(path, columns, _names_in) for name in row}
    return tuple(PAN_LABELS if names <= PAN_LABELS.keys() else sorted(names))


def _parse_rows(path: Path, columns: Columns, parse: Callable[[Row], Parsed]) -> Iterator[Parsed]:
    for source in Listing([path]):
        for row in [source] if isinstance(source, Unreadable) else _rows(source, columns):
            if isinstance(row, Unreadable):
                message = row.error.message
                if message.startswith("Line "):
                    raise SetupError(f"{source}, line {message.removeprefix('Line ')}")
                raise SetupError(f"Cannot read labelled works from {row.id}. {message}")
            try:
                yield parse(row)
            except ValueError as error:
                raise SetupError(f"{source}, line {row.line}: {error}") from error


def _rows(source: Path, columns: Columns) -> Iterator[Row | Unreadable]:
    name = str(source)
    try:
        with open_input(source) as stream:
            format = corpus_format(stream, name)
            if format is None and is_book_name(name):
                kind = suffix_of(name)[1:].upper()
                raise SetupError(f"{name} is {kind}, which has no labels. Give JSON Lines or CSV.")
            yield from read_corpus(stream, format or "jsonl", name, columns)
    except SetupError:
        raise
    except Exception as error:
        yield unreadable(name, error)


def _names_in(row: Row) -> set[str]:
    given = [*(_listed(row, "labels") or ()), *(_listed(row, "unsure") or ())]
    given += [span.label for span in _spans(row) or ()]
    return {name for name in given if isinstance(name, str) and name.strip()}


def _work(row: Row, labels: Sequence[str]) -> LabelledWork:
    spans, given = _spans(row), _listed(row, "labels")
    unsure = _names(_listed(row, "unsure") or [], labels)
    if spans is not None:
        spans = tuple(span for span in spans if span.label in labels)
    if given is not None and (given or not spans or cell(row.cells, "labels") != ""):
        present = _names(given, labels)
        if _is_vector(given):
            unsure |= set(labels) - set(_vector_labels(given, labels))
    elif spans is not None:
        present = frozenset(span.label for span in spans if span.level > PASSING_MENTION)
        unsure = (unsure | {span.label for span in spans}) - present
    else:
        raise ValueError("the row has neither 'labels' nor 'spans'.")
    return LabelledWork(row.document, present, unsure, _evidence(row), spans)


def _listed(row: Row, column: str) -> list[Any] | None:
    """A list, or one as a CSV cell holds it: `a, b`, `a;b`, `["a"]`, `['a']` or `[0 1]`."""
    given = cell(row.cells, column)
    if given is None or isinstance(given, list):
        return given
    if not isinstance(given, str):
        raise ValueError(f"{column!r} must be a list.")
    if _VECTOR.fullmatch(given := given.strip()):
        return [float(value) for value in re.findall(r"[\d.]+", given)]
    if given.startswith('["'):
        return list(_from_json(given, column))
    names = (name.strip(" '\"") for name in re.split(r"[,;|\r\n]", given.strip("[]")))
    return [name for name in names if name]


def _is_vector(given: list[Any]) -> bool:
    return bool(given) and all(value in (0, 1) for value in given)


def _vector_labels(vector: list[Any], labels: Sequence[str]) -> Sequence[str]:
    """PAN's vectors keep their meaning for a model that has more labels than PAN's."""
    if len(vector) == len(labels):
        return labels
    if len(vector) == len(PAN_LABELS) and PAN_LABELS.keys() <= set(labels):
        return tuple(PAN_LABELS)
    raise ValueError(f"a vector of {len(vector)} values, for {len(labels)} labels.")


def _names(given: list[Any], labels: Sequence[str]) -> frozenset[str]:
    if _is_vector(given):
        pairs = zip(_vector_labels(given, labels), given, strict=True)
        return frozenset(label for label, value in pairs if value)
    if unknown := [name for name in given if name not in labels]:
        raise ValueError(f"{unknown[0]!r} is not one of the model's {len(labels)} labels.")
    return frozenset(given)


def _spans(row: Row) -> tuple[Span, ...] | None:
    if (given := _from_json(cell(row.cells, "spans"), "spans")) is None:
        return None
    try:
        spans = tuple(
            Span(str(each["label"]), int(each["level"]), int(each["start"]), int(each["end"]))
            for each in given
        )
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise ValueError("each span must have a label, a level, a start and an end.") from error
    length = len(row.document.text)
    for span in spans:
        if span.level not in SPAN_LEVELS:
            raise ValueError(f"a span's level must be 1, 2 or 3, and not {span.level}.")
        if not 0 <= span.start < span.end <= length:
            raise ValueError(f"no span {span.start}-{span.end} lies in {length} characters.")
    return spans


def _evidence(row: Row) -> dict[str, tuple[int, int]]:
    given = _from_json(cell(row.cells, "evidence"), "evidence") or {}
    try:
        return {label: (int(start), int(end)) for label, (start, end) in given.items()}
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise ValueError("'evidence' must give each label a start and an end.") from error


def _from_json(value: object, column: str) -> Any:
    """A CSV cell holds a list or an object as JSON."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value) if value.strip() else None
    except ValueError as error:
        raise ValueError(f"{column!r} is not valid JSON.") from error
