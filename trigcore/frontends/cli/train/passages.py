"""`trigcore train passages`."""

from typing import Annotated

import typer

from trigcore.frontends.cli.common import IdColumn, TextColumn
from trigcore.frontends.cli.train.common import (
    CheckpointOption,
    Labels,
    Licence,
    Output,
    Seed,
    Threshold,
    Validation,
    Works,
    train_and_export,
)


def passages(
    works: Works,
    output: Output,
    start: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="The model whose weights it starts from.")
    ] = "default",
    labels: Labels = None,
    validation: Validation = None,
    threshold: Threshold = None,
    seed: Seed = 0,
    checkpoint: CheckpointOption = None,
    licence: Licence = "Not stated",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Your own labels, on the default model's weights. Try this first."""
    train_and_export(
        "passages",
        {"start": start},
        works=works,
        output=output,
        checkpoint=checkpoint,
        labels=labels,
        validation=validation,
        seed=seed,
        threshold=threshold,
        licence=licence,
        text_column=text_column,
        id_column=id_column,
    )
