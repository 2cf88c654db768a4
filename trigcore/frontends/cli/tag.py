"""`trigcore tag`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.errors import SetupError, needs_extra
from trigcore.frontends.cli.common import (
    INCOMPLETE,
    IdColumn,
    Quotes,
    ReportFile,
    ReportFormat,
    TextColumn,
    say,
)
from trigcore.frontends.cli.groups import with_groups
from trigcore.frontends.cli.reading import ReadingOptions
from trigcore.frontends.cli.words import warn_of_doubts
from trigcore.reports import Format, format_of_file

if TYPE_CHECKING:
    from trigcore.runs.cluster import Cluster
    from trigcore.runs.engine import Engine
    from trigcore.tagger import Tagger


@with_groups
def tag(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders, corpora, or - for standard input."),
    ],
    reading: ReadingOptions,
    format: ReportFormat = None,
    output: ReportFile = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep the JSONL results in --output; tag the rest.")
    ] = False,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help="Replace what --output holds. With --resume, drop the results that are left over.",
        ),
    ] = False,
    quotes: Quotes = False,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Send the texts to this Dask cluster to be tagged."),
    ] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Find each story's warnings, and where they are."""
    from trigcore.frontends.cli.tagging import Run, importing_meanwhile
    from trigcore.readers import Columns

    format = format or format_of_file(output) or ("jsonl" if resume else "table")
    if resume:
        _check_resumable(output, format)
    with ExitStack() as stack:
        engine: Engine
        if scheduler is None:
            with importing_meanwhile(format, output):
                make = reading.tagger_maker(quotes)
                tagger = make()
            engine, ran_on = _local(tagger, make, paths), f" Ran on {tagger.device.upper()}."
        else:
            engine, ran_on = stack.enter_context(_connect(scheduler, reading, quotes)), ""
        warn_of_doubts(engine.question.options.topics)
        run = Run(paths, Columns(text_column, id_column), format, engine)
        if resume and output:
            run.resume(output, overwrite)
        else:
            run.write(output, overwrite)
    say(run.tally.summary() + ran_on * (reading.device == "auto"))
    if not run.tally.is_complete:
        raise typer.Exit(INCOMPLETE)


def _check_resumable(output: Path | None, format: Format) -> None:
    from trigcore.runs.output import is_stream

    if output is None or is_stream(output):
        raise SetupError("--resume needs --output FILE, the file to continue.")
    if format != "jsonl":
        raise SetupError(f"--resume needs --format jsonl: a {format} report cannot be read back.")


def _local(tagger: "Tagger", make: Callable[..., "Tagger"], paths: list[str]) -> "Engine":
    from trigcore.runs.engine import Local

    if any(bundle.pipeline != "aspects" for bundle in tagger.bundles):
        return Local(tagger)

    from trigcore.frontends.program import own_command
    from trigcore.runs.inputs import can_be_read_only_once
    from trigcore.runs.processes import Processes

    if any(map(can_be_read_only_once, paths)):  # a live feed's results must not wait in workers
        return Local(tagger)
    in_worker = partial(make, threads=1, device=tagger.device)
    return Processes(tagger, in_worker, [*own_command(), "worker"])


def _connect(
    address: str, reading: ReadingOptions, quotes: bool
) -> AbstractContextManager["Cluster"]:
    from trigcore.ensemble import Labels, open_bundles
    from trigcore.question import Question

    bundles = open_bundles(reading.models or "default")
    question = Question(reading.options(quotes), Labels(bundles).names, reading.load_profile())
    with needs_extra("cluster", "--scheduler"):
        from trigcore.runs.cluster import connect
    # Not `auto`, or a result would depend on which worker made it.
    return connect(address, bundles, question, "cuda" if reading.device == "cuda" else "cpu")
