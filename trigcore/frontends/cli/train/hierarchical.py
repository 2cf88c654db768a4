"""`trigcore train hierarchical`."""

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


def hierarchical(
    works: Works,
    output: Output,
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
    labels: Labels = None,
    validation: Validation = None,
    threshold: Threshold = None,
    seed: Seed = 0,
    checkpoint: CheckpointOption = None,
    licence: Licence = "Not stated",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Sahin et al. (2023): RoBERTa on windows, then an LSTM for each label."""
    train_and_export(
        "hierarchical",
        {
            "encoder": encoder,
            "epochs": epochs,
            "learning_rate": learning_rate,
            "dropout": dropout,
            "freeze_embeddings": freeze_embeddings,
            "head_epochs": head_epochs,
        },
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
