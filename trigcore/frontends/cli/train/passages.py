"""`trigcore train passages`."""

from typing import Annotated

import typer

from trigcore.frontends.cli.groups import with_groups
from trigcore.frontends.cli.train.common import Training, train_and_export


@with_groups
def passages(
    training: Training,
    start: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="The model whose weights it starts from.")
    ] = "default",
) -> None:
    """Your own labels, on the default model's weights. Try this first."""
    train_and_export("passages", {"start": start}, training)
