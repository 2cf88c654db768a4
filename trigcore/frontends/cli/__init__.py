"""The `trigcore` command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from trigcore import __version__
from trigcore.errors import SetupError
from trigcore.frontends.cli import (
    bench,
    evaluate,
    export,
    host,
    labels,
    mark,
    profile,
    report,
    serve,
    tag,
    text,
    train,
    words,
    worker,
)
from trigcore.frontends.cli.common import INCOMPLETE, WRONG_CALL, say

app = typer.Typer(
    help="On-device trigger warnings for stories: what a text holds, and where.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks would print a story's text
)
app.command("tag")(tag.tag)
app.command("mark")(mark.mark)
app.command("report")(report.report)
app.command("text")(text.text)
app.command("labels")(labels.labels)
app.command("words")(words.words)
app.command("eval")(evaluate.evaluate)
app.command("bench")(bench.bench)
app.command("export")(export.export)
app.command("serve")(serve.serve)
app.command("worker", hidden=True)(worker.worker)
app.add_typer(profile.app, name="profile")
app.add_typer(train.app, name="train")
app.add_typer(host.app, name="host")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"trigcore {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Nothing here multiplies large matrices in NumPy, and its idle threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # garbage collection at exit would take a tenth of a short run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        app(prog_name="trigcore")
    except SetupError as error:
        say(f"Error: {error}")
        sys.exit(WRONG_CALL)
    except OSError as error:
        say(f"Error: {error}")
        sys.exit(INCOMPLETE)
