"""Options, exit codes and messages that several commands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trigcore.errors import SetupError
from trigcore.options import Sensitivity, description_of
from trigcore.reports import Format
from trigcore.reports.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from trigcore.profile import Profile

INCOMPLETE = 1
WRONG_CALL = 2

Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="NAME|DIR",
        show_default="default",
        help="A bundled model, or a folder. Repeat it to run several together.",
    ),
]
ProfileFile = Annotated[
    Path | None,
    typer.Option("--profile", metavar="FILE", show_default="yours", help="A reader's profile."),
]
NoProfile = Annotated[bool, typer.Option("--no-profile", help="Leave your profile out.")]
Threads = Annotated[
    int | None, typer.Option(min=1, show_default="all cores", help="Threads to use.")
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto: CUDA if it works, or else the CPU.")
]
Thorough = Annotated[bool, typer.Option("--thorough", help=description_of("thorough"))]
Quotes = Annotated[bool, typer.Option("--quotes", help=description_of("quotes"))]
SensitivityOption = Annotated[Sensitivity, typer.Option(help=description_of("sensitivity"))]
Avoid = Annotated[list[str] | None, typer.Option(metavar="A,B", help=description_of("avoid"))]
TableOrJson = Annotated[Literal["table", "json"], typer.Option(help="How to print.")]
ReportFormat = Annotated[
    Format | None,
    typer.Option(show_default="as --output ends, or table", help="How to write the results."),
]
ReportFile = Annotated[Path | None, typer.Option(help="Write to this file.")]
TextColumn = Annotated[str | None, typer.Option(help="The corpus column that holds the text.")]
IdColumn = Annotated[str | None, typer.Option(help="The corpus column that names each row.")]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def load_profile(path: Path | None, is_off: bool) -> "Profile | None":
    """From --profile and --no-profile."""
    from trigcore.profile import Profile

    if path and is_off:
        raise SetupError("Give --profile or --no-profile, but not both.")
    return None if is_off else Profile.load(path)


def split_labels(lists: Iterable[str]) -> list[str]:
    return [name.strip() for names in lists for name in names.split(",") if name.strip()]


@contextmanager
def progress_bar(total: int | None) -> Iterator["Progress | None"]:
    """A bar with one task, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        bar.add_task("", total=total)
        yield bar
