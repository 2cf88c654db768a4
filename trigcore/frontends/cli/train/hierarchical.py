"""`trigcore train hierarchical`."""

from typing import Annotated

import typer

from trigcore.frontends.cli.groups import with_groups
from trigcore.frontends.cli.train.common import Training, train_and_export


@with_groups
def hierarchical(
    training: Training,
    encoder: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="A Hugging Face encoder, or its folder.")
    ] = "FacebookAI/roberta-base",
    epochs: Annotated[int, typer.Option(min=0, help="The encoder's epochs.")] = 3,
    learning_rate: Annotated[float, typer.Option(min=0, help="The encoder's peak rate.")] = 1e-5,
    dropout: Annotated[bool, typer.Option(help="In the encoder. It is slow on a CPU.")] = True,
    freeze_embeddings: Annotated[
        bool, typer.Option("--freeze-embeddings", help="Leave the encoder's word vectors alone.")
    ] = False,
    head_epochs: Annotated[int, typer.Option(min=1, help="The LSTMs' epochs.")] = 10,
) -> None:
    """Sahin et al. (2023): RoBERTa on windows, then an LSTM for each label."""
    settings = {
        "encoder": encoder,
        "epochs": epochs,
        "learning_rate": learning_rate,
        "dropout": dropout,
        "freeze_embeddings": freeze_embeddings,
        "head_epochs": head_epochs,
    }
    train_and_export("hierarchical", settings, training)
