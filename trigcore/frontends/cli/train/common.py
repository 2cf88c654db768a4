"""What the training commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from trigcore.errors import SetupError

Works = Annotated[Path, typer.Argument(help="Labelled texts: JSONL, gzipped or not.")]
Output = Annotated[Path, typer.Option(metavar="DIR", help="The new model's folder.")]
Licence = Annotated[str, typer.Option(help="The terms to record in the model, usually the data's.")]


def check_output(output: Path) -> None:
    """Before the work is done, and so that no other model is lost."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise SetupError(f"{output} is not an empty folder. Remove it, or choose another --output.")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f'Training needs the `{extra}` extra, for {error.name}: pip install ".[{extra}]"'
        ) from error
