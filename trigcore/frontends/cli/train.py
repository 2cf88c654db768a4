"""`trigcore train`: one command for each pipeline."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from trigcore.errors import SetupError
from trigcore.frontends.cli.common import say

app = typer.Typer(help="Train a model on your own labelled texts.", no_args_is_help=True)

Works = Annotated[Path, typer.Argument(help="Labelled texts: JSONL, gzipped or not.")]
Output = Annotated[Path, typer.Option(metavar="DIR", help="The new model's folder.")]
Licence = Annotated[str, typer.Option(help="The terms to record in the model, usually the data's.")]


@app.command()
def aspects(
    works: Works,
    output: Output,
    classifier: Annotated[
        Literal[
            "linear-svm",
            "naive-bayes",
            "ml-knn",
            "decision-tree",
            "random-forest",
            "gradient-boosting",
            "bagging",
        ],
        typer.Option(help="What finds the aspects."),
    ] = "linear-svm",
    features: Annotated[
        Literal["characters", "words", "stems"],
        typer.Option(help="characters: words, their pairs and their n-grams."),
    ] = "characters",
    slang: Annotated[
        Path | None, typer.Option(help="A UTF-8 CSV of slang spellings and their standard words.")
    ] = None,
    licence: Licence = "Not stated",
) -> None:
    """Dangerous speech in Indonesian posts: a hate gate and seven aspects."""
    _check_output(output)
    with _needs_extra("train"):
        from trigcore_export.aspects.posts import read_posts, read_slang
        from trigcore_export.aspects.training import Training

    training = Training(read_posts(works), features, read_slang(slang) if slang else {})
    bundle = training.write(output, classifier, name="aspects", licence=licence)
    for label, f1 in bundle.settings["cross_validated_f1"].items():
        say(f"{label:28}  cross-validated F1 {f1:.2f}")
    if bundle.not_assessed:
        say(f"Too few examples, so not assessed: {', '.join(bundle.not_assessed)}")
    say(f"Wrote {bundle.id} to {output}.")


def _check_output(output: Path) -> None:
    """Before the work is done, and so that no other model is lost."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise SetupError(f"{output} is not an empty folder. Remove it, or choose another --output.")


@contextmanager
def _needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f'Training needs the `{extra}` extra, for {error.name}: pip install ".[{extra}]"'
        ) from error
