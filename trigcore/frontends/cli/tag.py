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
from trigcore.frontends.cli.words import warn_of_doubts
from trigcore.options import Options, Topic
from trigcore.reports import Format, format_of_file

if TYPE_CHECKING:
    from trigcore.profile import Profile
    from trigcore.runs.cluster import Cluster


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
        bool, typer.Option("--resume", help="Keep the JSONL results in --output; tag the rest.")
    ] = False,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite",
            help="Replace what --output holds. With --resume, drop the results that are left over.",
        ),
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
    from trigcore.runs.engine import Engine, Local
    from trigcore.tagger import Tagger

    format = format or format_of_file(output) or ("jsonl" if resume else "table")
    if resume:
        _check_resumable(output, format)
    own_topics = tuple(map(Topic, topics or ()))
    options = Options(sensitivity, tuple(split_labels(avoid or ())), own_topics, thorough, quotes)
    reader = load_profile(profile, no_profile)
    with ExitStack() as stack:
        engine: Engine
        if scheduler is None:
            tagger = Tagger(
                models or "default", **vars(options), profile=reader, threads=threads, device=device
            )
            engine, ran_on = Local(tagger), f" Ran on {tagger.device.upper()}."
        else:
            cluster = _connect(scheduler, models or ["default"], options, reader, device)
            engine, ran_on = stack.enter_context(cluster), ""
        warn_of_doubts(engine.question.options.topics)
        run = Run(paths, Columns(text_column, id_column), format, engine)
        if resume and output:
            run.resume(output, overwrite)
        else:
            run.write(output, overwrite)
    say(run.tally.summary() + ran_on * (device == "auto"))
    if not run.tally.is_complete:
        raise typer.Exit(INCOMPLETE)


def _check_resumable(output: Path | None, format: Format) -> None:
    from trigcore.runs.output import is_stream

    if output is None or is_stream(output):
        raise SetupError("--resume needs --output FILE, the file to continue.")
    if format != "jsonl":
        raise SetupError(f"--resume needs --format jsonl: a {format} report cannot be read back.")


def _connect(
    address: str, models: list[str], options: Options, profile: "Profile | None", device: str
) -> AbstractContextManager["Cluster"]:
    from trigcore.ensemble import Labels, open_bundles
    from trigcore.question import Question

    bundles = open_bundles(models)
    question = Question(options, Labels(bundles).names, profile)
    with needs_extra("cluster", "--scheduler"):
        from trigcore.runs.cluster import connect
    # Not `auto`, or a result would depend on which worker made it.
    return connect(address, bundles, question, "cuda" if device == "cuda" else "cpu")
