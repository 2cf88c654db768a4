"""`trigcore train topics`."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import typer

from trigcore.errors import SetupError
from trigcore.frontends.cli.groups import with_groups
from trigcore.frontends.cli.train.common import Training, train_and_export


@with_groups
def topics(
    training: Training,
    variant: Annotated[
        Literal["s", "e1", "e2", "tuned"],
        typer.Option(
            help="s: one stage. e1, e2: two stages, with lambda 1 or 2. tuned: lambda by label."
        ),
    ] = "e1",
    coarse: Annotated[
        Literal["mlp", "random-forest"], typer.Option(help="What scores the groups of labels.")
    ] = "mlp",
    groups: Annotated[
        Path | None, typer.Option(help='TOML lines such as: harm = ["violence", "blood"]')
    ] = None,
    seeds: Annotated[
        Path | None, typer.Option(help='TOML lines such as: harm = ["broken nose", "pool blood"]')
    ] = None,
    iterations: Annotated[int, typer.Option(min=1, help="The topic model's sweeps.")] = 500,
    vector_epochs: Annotated[
        int | None, typer.Option(min=1, show_default="5 to 50, by size", help="fastText's epochs.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="The networks' epochs.")] = 10,
    threads: Annotated[
        int, typer.Option(min=1, help="For fastText and the forest. With more, runs differ.")
    ] = 1,
    reuse: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take the vectors and topics from this checkpoint."),
    ] = None,
) -> None:
    """Felser et al.'s system: word vectors and seeded topics, then a network for each label."""
    if variant == "s" and coarse != "mlp":
        raise SetupError("--variant s has no coarse classifier.")
    settings = {
        "variant": variant,
        "coarse": coarse,
        "groups": _read_lists(groups),
        "seeds": _read_lists(seeds),
        "iterations": iterations,
        "vector_epochs": vector_epochs,
        "epochs": epochs,
        "threads": threads,
        "reuse": reuse and str(reuse),
    }
    train_and_export("topics", settings, training)


def _read_lists(path: Path | None) -> dict[str, list[str]]:
    if not path:
        return {}
    try:
        lists = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read {path} as UTF-8 TOML: {error}") from error
    for name, entries in lists.items():
        if not isinstance(entries, list) or not all(isinstance(each, str) for each in entries):
            raise SetupError(f"{path}: {name!r} must be a list of strings.")
    return lists
