"""One run of `trigcore tag`, from its inputs to its output."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, TextIO

from trigcore.frontends.cli.common import progress_bar, say
from trigcore.readers import Columns, Listing, Loaded, load
from trigcore.reports import Format, write_report
from trigcore.result import Result
from trigcore.runs.engine import Engine
from trigcore.runs.output import claim_output, is_stream
from trigcore.runs.tally import Tally

if TYPE_CHECKING:
    from rich.progress import Progress

    from trigcore.runs.output import Output


@contextmanager
def importing_meanwhile(format: Format, output: Path | None) -> Iterator[None]:
    """Imports what a run will need while the model loads, which mostly leaves Python idle."""
    modules = ["trigcore.readers.story", f"trigcore.reports.{format}"]
    if output:
        modules += ["trigcore.runs.inputs", "filelock"]
    if sys.stderr.isatty():
        modules.append("rich.progress")
    with ThreadPoolExecutor(1, "trigcore-import") as pool:
        for module in modules:
            pool.submit(import_module, module)  # one that fails will fail again where it is used
        yield


@dataclass
class Run:
    paths: Sequence[str]
    columns: Columns
    format: Format
    engine: Engine
    tally: Tally = field(default_factory=Tally)
    _bar: "Progress | None" = None

    @cached_property
    def options(self) -> dict[str, str | bool]:
        """The flags that change a result, which is stored with them."""
        columns = {"text-column": self.columns.text, "id-column": self.columns.id}
        named = {flag: name for flag, name in columns.items() if name}
        return self.engine.question.options.as_flags() | named

    def write(self, path: Path | None, overwrite: bool) -> None:
        if path is None:
            self._write_stream(sys.stdout)
        elif is_stream(path):
            with path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
                self._write_stream(stream)
        else:
            from trigcore.runs.guard import Guard
            from trigcore.runs.inputs import check_ahead

            with self._claiming(path) as output:
                guard = Guard(output, self.format, overwrite)
                check_ahead(guard, self.paths, self.columns, output)
                with self._reading(output.status) as inputs:
                    guard.write(self._results(inputs))

    def resume(self, path: Path, overwrite: bool) -> None:
        from trigcore.runs.resume import Job, resume

        with self._claiming(path) as output, self._reading(output.status) as inputs:
            job = Job(self.engine.model_id, self.options)
            resume(output, job, inputs, self.engine, self._results, self.tally, overwrite)

    @contextmanager
    def _claiming(self, path: Path) -> Iterator["Output"]:
        from trigcore.runs.inputs import inputs_beside

        with self._explaining_stops(path), claim_output(path) as output:
            self.paths = inputs_beside(output, self.paths)
            yield output

    def _write_stream(self, stream: TextIO) -> None:
        status = None
        with suppress(OSError):  # a stream with no descriptor
            status = os.fstat(stream.fileno())
        is_file = status is not None and S_ISREG(status.st_mode)
        with self._reading(status if is_file else None) as inputs:
            results = self._results(inputs)
            if self._bar and stream.isatty():
                results = _between_bars(results, self._bar)
            write_report(self.format, results, stream)

    @contextmanager
    def _reading(self, output: os.stat_result | None) -> Iterator[Iterator[Loaded]]:
        listing = Listing(
            self.paths, output, lambda path, kind: say(f"Passed over {path}: {kind}.")
        )
        with progress_bar(None) as self._bar:
            if self._bar:
                total = sum(1 for _ in Listing(self.paths, output))
                self._bar.update(self._bar.task_ids[0], total=total)
            yield self._inputs(listing)
        self.tally.passed_over = listing.passed_over

    def _inputs(self, listing: Listing) -> Iterator[Loaded]:
        for source in listing:
            for loaded in load(source, self.columns):
                yield loaded
                self._show_count()  # a kept result is counted without being tagged
            if self._bar:
                self._bar.advance(self._bar.task_ids[0])

    def _results(self, inputs: Iterable[Loaded]) -> Iterator[Result]:
        for result in self.engine.tag(inputs):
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
    """Hides the progress bar while each result is printed."""
    for result in results:
        bar.stop()
        yield result
        bar.start()
