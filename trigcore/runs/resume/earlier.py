"""An index of the results that earlier runs left, in arrays to keep it small."""

import json
from array import array
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from trigcore.document import DIGEST_LENGTH
from trigcore.errors import SetupError
from trigcore.result import Result
from trigcore.runs.guard import not_written_by_trigcore
from trigcore.runs.ledger import Entry, Ledger
from trigcore.runs.output import OVERWRITE_ADVICE
from trigcore.runs.reports import ForeignLine, read_result
from trigcore.runs.resume.store import Place, Store


@dataclass(frozen=True)
class Job:
    """All that a result depends on, besides its input."""

    model: str
    options: Mapping[str, str | bool]

    @classmethod
    def of(cls, result: Result) -> "Job":
        return cls(result.model, result.options)

    def __str__(self) -> str:
        flags = [
            f"--{name}" if value is True else f"--{name} {value}"
            for name, value in self.options.items()
        ]
        return f"the model {self.model} with {' '.join(flags) or 'the default options'}"


class Earlier:
    """Errors are left out, so their inputs are tried again.

    A line that this job cannot use stops the run, unless `overwrite` allows it to be dropped.
    """

    def __init__(self, store: Store, job: Job, overwrite: bool) -> None:
        self._store, self._job = store, job
        self._places, digests = array("q"), bytearray()
        self._in_output, self._in_journal = Ledger(), Ledger()
        self.of_other_jobs = 0
        """How many of the output's results were made with another model or other options."""
        for place, result in self._results(overwrite):
            self._places.append(place)
            digests += result.digest.encode().ljust(DIGEST_LENGTH)[:DIGEST_LENGTH]
            # Any assessment of a changed input takes its result's place, even a partial one.
            entry = Entry(result.id, "partial", result.digest)
            (self._in_journal if place < 0 else self._in_output).add(entry)
        self._digests = np.frombuffer(digests, f"S{DIGEST_LENGTH}")
        self._order = self._digests.argsort(kind="stable")

    def __len__(self) -> int:
        return len(self._places)

    def find(self, digest: str) -> Place | None:
        key = digest.encode()
        rank = self._digests.searchsorted(key, sorter=self._order)
        if rank < len(self) and self._digests[position := self._order[rank]] == key:
            return Place(self._places[position])
        return None

    def left_out_by(self, run: Ledger) -> Iterator[Place]:
        """The results without a counterpart in `run`.

        Add each to `run` as it comes, since the journal may hold a copy of it.
        """
        yield from self._left_out(self._in_output, 0, run)
        if self._store.output.status.st_size:  # or else the user removed it, to start afresh
            yield from self._left_out(self._in_journal, len(self._in_output), run)

    def _left_out(self, ledger: Ledger, first: int, run: Ledger) -> list[Place]:
        def id_at(position: int) -> str:
            return str(json.loads(self._store.read(self._places[first + position]))["id"])

        return [Place(self._places[first + each]) for each in ledger.left_out_by(run, id_at)]

    def _results(self, overwrite: bool) -> Iterator[tuple[Place, Result]]:
        path = self._store.output.path
        for number, (offset, line) in enumerate(self._store.lines.lines(), 1):
            try:
                result = read_result(line, number)
            except ForeignLine as error:
                if overwrite:
                    continue
                raise not_written_by_trigcore(path, number) from error
            if result is None or result.status == "error":
                continue
            if Job.of(result) == self._job:
                yield Place(offset), result
            elif overwrite:
                self.of_other_jobs += 1
            else:
                raise SetupError(
                    f"{path} was made by {Job.of(result)}, and this run would use {self._job}. "
                    f"{OVERWRITE_ADVICE}"
                )
        # The journal may be from a run with other options, which never finished.
        for offset, line in self._store.journal.lines() if self._store.journal else ():
            with suppress(ForeignLine):
                result = read_result(line, 1)
                if result and result.status != "error" and Job.of(result) == self._job:
                    yield Place(~offset), result
