"""Writing a report without losing what its file holds.

Unless the user says to overwrite, a file that trigcore did not write is never replaced, and its
own results only by results that cover the same inputs at least as well.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from trigcore.errors import SetupError
from trigcore.reports import Format, write_report
from trigcore.reports.terminal import counted
from trigcore.result import Result
from trigcore.runs.journal import Journal, encoded
from trigcore.runs.ledger import Entry, Ledger
from trigcore.runs.output import OVERWRITE_ADVICE, Inputs, Output, claim_output, is_stream
from trigcore.runs.reports import ForeignLine, format_of, read_entries, spelling


class WouldLoseResults(SetupError):
    """The new results do not cover the inputs of the old ones."""


class Guard:
    """Raises `SetupError` at once for a file that may not be replaced by any results."""

    def __init__(self, output: Output, format: Format, overwrite: bool) -> None:
        self._output, self._format = output, format
        self._old_format = format if overwrite else _own_format(output, format)
        self._spell = spelling(self._old_format)
        try:
            self._earlier = Ledger(() if overwrite else self._old_entries(), self._spell)
        except ForeignLine as error:
            raise not_written_by_trigcore(output.path, error.number) from error

    @property
    def has_results_to_lose(self) -> bool:
        return bool(self._earlier)

    def check(self, entries: Iterable[Entry]) -> None:
        """Raises `WouldLoseResults` if `write` would. This can be known before any tagging."""
        self._check(Ledger(entries, self._spell))

    def write(self, results: Iterable[Result]) -> None:
        """An empty file is filled as results come. Any other is replaced when all have come."""
        if self._output.status.st_size:
            self._replace(results)
        else:
            self._output.remove_scratch()
            _write(self._format, results, self._output.file)

    def _replace(self, results: Iterable[Result]) -> None:
        output, run = self._output, Ledger(spell=self._spell)
        with ExitStack() as stack:
            is_resumable = self._format == "jsonl"
            journal = stack.enter_context(closing(Journal(output))) if is_resumable else None

            def noted() -> Iterator[Result]:
                for result in results:
                    if self._earlier:
                        run.add(Entry.of(result))
                    if journal:
                        journal.append(encoded(result.to_dict()))
                    yield result

            try:
                with output.replacing() as draft:
                    _write(self._format, noted(), draft)
                    self._check(run)
            except WouldLoseResults:
                if journal:
                    journal.undo()
                raise
        output.remove_scratch()

    def _check(self, run: Ledger) -> None:
        if not (lost := self._earlier.left_out_by(run, lambda position: self._old_ids[position])):
            return
        example, error = self._spell(self._old_ids[lost[0]]), run.first_error
        cause = f"This run's first error is for {error.id}: {error.problem} " if error else ""
        can_resume = self._format == self._old_format == "jsonl"
        raise WouldLoseResults(
            f"{self._output.path} holds {counted(len(lost), 'result')} that this run would drop "
            f"or make worse, such as that for {example}. {cause}The file is unchanged. "
            f"{OVERWRITE_ADVICE}" + " With --resume, they are kept." * can_resume
        )

    @cached_property
    def _old_ids(self) -> list[str]:
        return [entry.id for entry in self._old_entries()]

    def _old_entries(self) -> Iterator[Entry]:
        return read_entries(self._output.file, self._old_format)


def write_results(
    path: Path, format: Format, results: Iterable[Result], *, inputs: Inputs, overwrite: bool
) -> None:
    """Write a report to a file, under the guard. `inputs` are never replaced."""
    if is_stream(path):
        with path.open("wb") as stream:
            _write(format, results, stream)
        return
    with claim_output(path) as output:
        output.refuse_if_among(inputs)
        Guard(output, format, overwrite).write(results)


def not_written_by_trigcore(path: Path, line: int = 1) -> SetupError:
    what = f"line {line:,} of {path}" if line > 1 else path
    return SetupError(f"trigcore did not write {what}, so it is left alone. {OVERWRITE_ADVICE}")


def _own_format(output: Output, new: Format) -> Format:
    old = format_of(output.file)
    # A file of true labels can look just like PAN's output, so nothing else may replace that.
    if old is None or (old == "pan" and new != "pan"):
        raise not_written_by_trigcore(output.path)
    return old


def _write(format: Format, results: Iterable[Result], file: BinaryIO) -> None:
    text = io.TextIOWrapper(file, "utf-8", "replace", "\n")
    try:
        write_report(format, results, text)
    finally:
        text.detach()
