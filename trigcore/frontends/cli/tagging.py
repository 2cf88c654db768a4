"""One run of `trigcore tag`, from its inputs to its output."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, TextIO

from trigcore.document import Document, Unreadable
from trigcore.frontends.cli.common import progress_bar, say
from trigcore.readers import Columns, Listing, load, parse
from trigcore.reports import Format, write_report
from trigcore.result import Result
from trigcore.runs.output import claim_output, is_same_file, is_stream
from trigcore.runs.tally import Tally

if TYPE_CHECKING:
    from rich.progress import Progress


@dataclass
class Run:
    paths: Sequence[str]
    columns: Columns
    format: Format
    options: dict[str, str | bool]
    tag_documents: Callable[[Iterable[Document | Unreadable]], Iterator[Result]]
    tally: Tally = field(default_factory=Tally)
    _bar: "Progress | None" = None

    def write(self, path: Path | None) -> None:
        if path is None:
            self._write_stream(sys.stdout)
        elif is_stream(path):
            with path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
                self._write_stream(stream)
        else:
            with (
                self._explaining_stops(path),
                claim_output(path, self.paths) as output,
                self._reading(output.status) as documents,
            ):
                results = self._results(documents)
                # Only a first result shows that the call works, and that the old content can go.
                first = list(islice(results, 1))
                with output.start_afresh() as stream:
                    write_report(self.format, chain(first, results), stream)

    def resume(self, path: Path, model: str) -> None:
        from trigcore.runs.resume import Job, resume

        with suppress(OSError):  # `library/*` matches an output that lies there
            status = path.stat()
            self.paths = [
                each for each in self.paths if not is_same_file(each, status)
            ] or self.paths
        with (
            self._explaining_stops(path),
            claim_output(path, self.paths) as output,
            self._reading(output.status) as documents,
        ):
            job = Job(model, self.options)
            resume(output, job, self.paths, documents, self._results, self.tally)

    def _write_stream(self, stream: TextIO) -> None:
        status = None
        with suppress(OSError):  # a stream with no descriptor
            status = os.fstat(stream.fileno())
        is_file = status is not None and S_ISREG(status.st_mode)
        with self._reading(status if is_file else None) as documents:
            results = self._results(documents)
            if self._bar and stream.isatty():
                results = _between_bars(results, self._bar)
            write_report(self.format, results, stream)

    @contextmanager
    def _reading(self, output: os.stat_result | None) -> Iterator[Iterator[Document | Unreadable]]:
        listing = Listing(self.paths, output)
        with progress_bar(None) as self._bar:
            if self._bar:
                self._bar.update(self._bar.task_ids[0], total=sum(1 for _ in listing))
            yield self._documents(listing)
        self.tally.passed_over = listing.passed_over

    def _documents(self, listing: Listing) -> Iterator[Document | Unreadable]:
        for source in listing:
            for document in map(parse, load(source, self.columns)):
                yield document
                self._show_count()  # a kept result is counted without being tagged
            if self._bar:
                self._bar.advance(self._bar.task_ids[0])

    def _results(self, documents: Iterable[Document | Unreadable]) -> Iterator[Result]:
        for result in self.tag_documents(documents):
            self.tally.add(result)
            if result.error and self.format == "pan":
                say(f"{result.id}: {result.error.message}")
            self._show_count()
            yield replace(result, options=self.options) if self.options else result

    def _show_count(self) -> None:
        if self._bar:
            done = self.tally.statuses.total()
            self._bar.update(self._bar.task_ids[0], description=f"{done:,} done")

    @contextmanager
    def _explaining_stops(self, path: Path) -> Iterator[None]:
        advice = " Add --resume to the same command to go on." * (self.format == "jsonl")
        try:
            yield
        except KeyboardInterrupt:
            say(f"Stopped before {path} was finished.{advice}")
            raise
        except OSError as error:
            cause = f"Cannot write {path}: {error.strerror}." if error.strerror else error
            raise OSError(f"{cause}{advice}") from error


def _between_bars(results: Iterable[Result], bar: "Progress") -> Iterator[Result]:
    for result in results:
        bar.stop()
        yield result
        bar.start()
