"""`trigcore export`."""

from pathlib import Path
from typing import Annotated

import typer

from trigcore.frontends.cli.train.common import (
    Licence,
    Output,
    Threshold,
    check_output,
    export_checkpoint,
)


def export(
    checkpoint: Annotated[Path, typer.Argument(help="The folder that `trigcore train` kept.")],
    output: Output,
    threshold: Threshold = None,
    licence: Licence = "Not stated",
) -> None:
    """Turn a checkpoint into a model, and verify it against the trained weights."""
    check_output(output)
    export_checkpoint(checkpoint, output, threshold, licence)
