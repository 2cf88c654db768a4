"""`trigcore train aspects`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from trigcore.errors import needs_extra
from trigcore.frontends.cli.common import IdColumn, TextColumn, say
from trigcore.frontends.cli.train.common import Licence, Output, Works, check_output, write_model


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
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Dangerous speech in Indonesian posts: a hate gate and seven aspects."""
    check_output(output)
    with needs_extra("train", "Training"):
        from trigcore.readers import Columns
        from trigcore_export.aspects.posts import read_posts, read_slang
        from trigcore_export.aspects.recipe import export, train

    posts = read_posts(works, Columns(text_column, id_column))
    trained = train(posts, features, read_slang(slang) if slang else {}, classifier)
    exported = export(trained)
    for label, f1 in exported.settings["cross_validated_f1"].items():
        say(f"{label:28}  cross-validated F1 {f1:.2f}")
    write_model(exported, output, licence)
