"""`trigcore tag`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.frontends.cli.common import (
    INCOMPLETE,
    DeviceOption,
    IdColumn,
    Model,
    SensitivityOption,
    TextColumn,
    Thorough,
    Threads,
    progress_bar,
    say,
    split_labels,
)
from trigcore.reports import Format, write_report
from trigcore.reports.terminal import counted
from trigcore.result import Result

if TYPE_CHECKING:
    from rich.progress import Progress


def tag(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders, corpora, or - for standard input."),
    ],
    format: Annotated[Format, typer.Option(help="How to write the results.")] = "table",
    output: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
    avoid: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Your topics: each is found, not found or unknown."),
    ] = None,
    sensitivity: SensitivityOption = "normal",
    quotes: Annotated[bool, typer.Option("--quotes", help="Show the passages' text.")] = False,
    thorough: Thorough = False,
    model: Model = "default",
    threads: Threads = None,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Find each story's warnings, and where they are."""
    from trigcore.readers import Columns, list_inputs, read_input
    from trigcore.tagger import Tagger

    tagger = Tagger(
        model,
        sensitivity=sensitivity,
        avoid=split_labels(avoid or ()),
        thorough=thorough,
        quotes=quotes,
        threads=threads,
        device=device,
    )
    listing = list_inputs(paths)
    tally: Counter[str] = Counter()
    with _open_output(output, listing.inputs) as stream, progress_bar(len(listing.inputs)) as bar:

        def documents() -> Iterator[Document | Unreadable]:
            for source in listing.inputs:
                yield from read_input(source, Columns(text_column, id_column))
                if bar:
                    bar.advance(bar.task_ids[0])

        results = _tallied(tagger.tag_documents(documents()), tally, name_failures=format == "pan")
        write_report(format, _shown(results, bar, stream) if bar else results, stream)
    ran_on = f" Ran on {tagger.device.upper()}." * (device == "auto")
    say(_summary(tally, listing.passed_over) + ran_on)
    if tally["error"] or tally["partial"]:
        raise typer.Exit(INCOMPLETE)


def _open_output(output: Path | None, inputs: Iterable[object]) -> AbstractContextManager[TextIO]:
    if output is None:
        return nullcontext(sys.stdout)
    try:
        if output.exists() and any(
            isinstance(source, Path) and source.exists() and source.samefile(output)
            for source in inputs
        ):
            raise SetupError(f"{output} is one of the inputs. Choose another --output.")
        return output.open("w", encoding="utf-8", errors="replace", newline="\n")
    except OSError as error:
        raise SetupError(f"Cannot write {output}: {error.strerror}.") from error


def _tallied(
    results: Iterable[Result], tally: Counter[str], name_failures: bool
) -> Iterator[Result]:
    for result in results:
        tally[result.status] += 1
        tally["warned"] += bool(result.warnings) or result.is_hateful
        if result.error and name_failures:
            say(f"{result.id}: {result.error.message}")
        yield result


def _shown(results: Iterable[Result], bar: "Progress", stream: TextIO) -> Iterator[Result]:
    shares_terminal = stream.isatty()
    for done, result in enumerate(results, 1):
        bar.update(bar.task_ids[0], description=f"{done:,} done")
        if shares_terminal:
            bar.stop()
        yield result
        bar.start()


def _summary(tally: Counter[str], passed_over: int) -> str:
    parts = [f"{counted(tally['ok'], 'text')} assessed"]
    if tally["partial"]:
        parts.append(f"{tally['partial']:,} assessed only in part")
    parts.append(f"{tally['warned']:,} with warnings")
    if tally["error"]:
        parts.append(f"{tally['error']:,} NOT assessed")
    if passed_over:
        parts.append(f"{counted(passed_over, 'other file')} passed over")
    return ", ".join(parts) + "."
