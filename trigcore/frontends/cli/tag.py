"""`trigcore tag`."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.errors import SetupError, needs_extra
from trigcore.frontends.cli.common import (
    INCOMPLETE,
    Avoid,
    DeviceOption,
    IdColumn,
    Models,
    NoProfile,
    ProfileFile,
    Quotes,
    SensitivityOption,
    TextColumn,
    Thorough,
    Threads,
    Topics,
    load_profile,
    say,
    split_labels,
)
from trigcore.reports import Format

if TYPE_CHECKING:
    from trigcore.runs.cluster import Cluster
    from trigcore.tagger import Tagger

_FORMAT_OF_SUFFIX: dict[str, Format] = {".jsonl": "jsonl", ".csv": "csv", ".html": "html"}


def tag(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders, corpora, or - for standard input."),
    ],
    format: Annotated[
        Format | None,
        typer.Option(show_default="as --output ends, or table", help="How to write the results."),
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep the JSONL results in --output that still hold.")
    ] = False,
    avoid: Avoid = None,
    topics: Topics = None,
    sensitivity: SensitivityOption = "normal",
    quotes: Quotes = False,
    thorough: Thorough = False,
    profile: ProfileFile = None,
    no_profile: NoProfile = False,
    models: Models = None,
    threads: Threads = None,
    device: DeviceOption = "auto",
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Send the texts to this Dask cluster to be tagged."),
    ] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Find each story's warnings, and where they are."""
    from trigcore.frontends.cli.tagging import Run
    from trigcore.readers import Columns
    from trigcore.tagger import Tagger

    if format is None:
        named = _FORMAT_OF_SUFFIX.get(output.suffix.lower()) if output else None
        format = named or ("jsonl" if resume else "table")
    if resume:
        _check_resumable(output, format)
    columns = Columns(text_column, id_column)
    is_local = scheduler is None
    tagger = Tagger(
        models or "default",
        sensitivity=sensitivity,
        avoid=split_labels(avoid or ()),
        topics=topics or (),
        thorough=thorough,
        quotes=quotes,
        profile=load_profile(profile, no_profile),
        threads=threads,
        device=device if is_local else "cpu",
    )
    named_columns = {"text-column": text_column, "id-column": id_column}
    flags = tagger.options.as_flags() | {flag: name for flag, name in named_columns.items() if name}
    run = Run(paths, columns, format, flags, tagger.tag_documents)
    model_id = tagger.model_id
    with ExitStack() as stack:
        if scheduler is not None:
            cluster = stack.enter_context(_connect(scheduler, tagger, device))
            run.tag_documents, model_id = cluster.tag_documents, cluster.model.id
        if resume and output:
            run.resume(output, model_id)
        else:
            run.write(output)
    ran_on = f" Ran on {tagger.device.upper()}." * (device == "auto" and is_local)
    say(run.tally.summary() + ran_on)
    if not run.tally.is_complete:
        raise typer.Exit(INCOMPLETE)


def _check_resumable(output: Path | None, format: Format) -> None:
    from trigcore.runs.output import is_stream

    if output is None or is_stream(output):
        raise SetupError("--resume needs --output FILE, the file to continue.")
    if format != "jsonl":
        raise SetupError(f"--resume needs --format jsonl: a {format} report cannot be read back.")


def _connect(address: str, tagger: "Tagger", device: str) -> AbstractContextManager["Cluster"]:
    with needs_extra("cluster", "--scheduler"):
        from trigcore.runs.cluster import connect
    # Not `auto`, or a result would depend on which worker made it.
    return connect(address, tagger, "cuda" if device == "cuda" else "cpu")
