"""An index of the results that earlier runs left, in arrays to keep it small."""

import json
import os
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from trigcore.document import DIGEST_LENGTH
from trigcore.errors import SetupError
from trigcore.result import SCHEMA
from trigcore.runs.resume.store import Place, Store


@dataclass(frozen=True)
class Job:
    """All that a result depends on, besides its input."""

    model: str
    options: Mapping[str, str | bool]

    def __str__(self) -> str:
        flags = [
            f"--{name}" if value is True else f"--{name} {value}"
            for name, value in self.options.items()
        ]
        return f"the model {self.model} with {' '.join(flags) or 'the default options'}"


class Earlier:
    """Failures are left out, and so are tried again."""

    def __init__(self, store: Store, job: Job) -> None:
        self._store = store
        digests, self._places, self._id_keys = bytearray(), array("q"), array("q")
        for place, id, digest in _usable_results(store, job):
            digests += digest
            self._places.append(place)
            if place >= 0:
                self._id_keys.append(id_key(id))
        self._digests = np.frombuffer(digests, f"S{DIGEST_LENGTH}")
        self._order = self._digests.argsort(kind="stable")
        self._is_taken = np.zeros(len(self._order), bool)

    def __len__(self) -> int:
        """Of those in the output."""
        return len(self._id_keys)

    def take(self, digest: str) -> Place | None:
        row = self._first_row(digest.encode())
        if row is None:
            return None
        self._is_taken[row] = True
        return Place(self._places[row])

    def not_among(self, id_keys: "array[int]") -> Iterator[tuple[int, str, bool]]:
        """The output's results for other ids: the row, the id, and whether its text was met."""
        met = np.frombuffer(id_keys, np.int64)
        met.sort()  # `isin` would take several times the memory
        is_absent = met.searchsorted(self._id_keys) == met.searchsorted(self._id_keys, "right")
        for row in map(int, np.flatnonzero(is_absent)):
            id = json.loads(self._store.read(self._places[row]))["id"]
            yield row, id, bool(self._is_taken[self._first_row(self._digests[row])])

    def _first_row(self, digest: bytes) -> int | None:
        rank = self._digests.searchsorted(digest, sorter=self._order)
        if rank < len(self._order) and self._digests[row := self._order[rank]] == digest:
            return int(row)
        return None


def id_key(id: str) -> int:
    """The same for a file's relative and absolute paths."""
    return hash(os.path.abspath(id))  # noqa: PTH100 (Path is several times slower)


def _usable_results(store: Store, job: Job) -> Iterator[tuple[Place, str, bytes]]:
    path = store.output.path
    for number, (place, stored) in enumerate(store.lines(), 1):
        try:
            line = json.loads(stored)
        except ValueError:
            continue  # a power cut can damage any line
        try:
            if line["schema"] == SCHEMA and line["status"] == "error":
                continue
            id, digest, made_by = _fields(line)
        except (LookupError, TypeError, ValueError) as error:
            if place < 0:
                continue
            raise SetupError(f"Line {number} of {path} is not a result to resume from.") from error
        if made_by == job:
            yield place, id, digest
        elif place >= 0:  # a journal can outlive the output that it was for
            raise SetupError(
                f"{path} was made by {made_by}, and this run would use {job}. "
                "Use the same, or choose another --output."
            )


def _fields(line: dict[str, Any]) -> tuple[str, bytes, Job]:
    digest = str.encode(line["digest"])
    if line["schema"] != SCHEMA or len(digest) != DIGEST_LENGTH:
        raise ValueError
    return str(line["id"]), digest, Job(line["model"], dict(line.get("options", {})))
