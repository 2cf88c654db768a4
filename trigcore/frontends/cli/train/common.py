"""What the training commands share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from trigcore.errors import SetupError, needs_extra
from trigcore.frontends.cli.common import IdColumn, TextColumn, say, split_labels

if TYPE_CHECKING:
    from trigcore_export.training.release import Exported

Works = Annotated[Path, typer.Argument(help="Labelled works: JSONL or CSV, or a folder of them.")]
Output = Annotated[Path, typer.Option(metavar="DIR", help="The new model's folder.")]
Licence = Annotated[str, typer.Option(help="The terms to record in the model, usually the data's.")]
Threshold = Annotated[
    float | None,
    typer.Option(
        min=0, max=1, show_default="fitted on validation", help="Warn from this score on."
    ),
]


@dataclass
class Training:
    """What every pipeline that keeps a checkpoint is trained with."""

    works: Works
    output: Output
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", show_default="from the file", help="The labels, in vector order."
        ),
    ] = None
    validation: Annotated[
        Path | None,
        typer.Option(show_default="a tenth of the works", help="Works to choose thresholds on."),
    ] = None
    threshold: Threshold = None
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seeds every random choice.")] = 0
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            show_default="OUTPUT.checkpoint",
            help="Where training keeps its state. The same command resumes from it.",
        ),
    ] = None
    licence: Licence = "Not stated"
    text_column: TextColumn = None
    id_column: IdColumn = None


def check_output(output: Path) -> None:
    """Called before training, so that neither its time nor another model is lost."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise SetupError(f"{output} is not an empty folder. Remove it, or choose another --output.")


def train_and_export(pipeline: str, settings: Mapping[str, Any], training: Training) -> None:
    """`settings` is whatever the pipeline's training depends on, as JSON values."""
    works, validation, output = training.works, training.validation, training.output
    check_output(output)
    target = output.resolve()
    folder = training.checkpoint or target.with_name(f"{target.name}.checkpoint")
    if folder.resolve().is_relative_to(target):
        raise SetupError("The checkpoint must lie outside --output.")
    for source in filter(None, (works, validation)):
        if folder.resolve().is_relative_to(source.resolve()):
            raise SetupError(f"The checkpoint must lie outside {source}, or it is read as works.")
    with needs_extra("train", "Training"):
        from trigcore.readers import Columns
        from trigcore_export.training.checkpoint import resume_or_start
        from trigcore_export.training.recipes import recipe_for
        from trigcore_export.training.works import scan_works

        recipe = recipe_for(pipeline)
    columns = Columns(training.text_column, training.id_column)
    labels, seed = split_labels([training.labels or ""]), training.seed
    scanned = scan_works(works, labels, validation, seed, columns)
    say(
        f"{len(scanned):,} works, {scanned.is_validation.sum():,} of them for validation; "
        f"{len(scanned.labels)} labels. Checkpoint: {folder}"
    )
    with resume_or_start(folder, pipeline, {**settings, "seed": seed}, scanned) as state:
        recipe.train(state, scanned)
    export_checkpoint(folder, output, training.threshold, training.licence)


def export_checkpoint(folder: Path, output: Path, threshold: float | None, licence: str) -> None:
    with needs_extra("train", "Training"):
        from trigcore_export.training.checkpoint import open_checkpoint
        from trigcore_export.training.recipes import recipe_for

        checkpoint = open_checkpoint(folder)
        recipe = recipe_for(checkpoint.pipeline)
    write_model(recipe.export(checkpoint), output, licence, threshold)


def write_model(
    exported: "Exported", output: Path, licence: str, threshold: float | None = None
) -> None:
    from trigcore.evaluation import FEWEST_POSITIVES
    from trigcore_export.training.release import release

    if threshold is not None:
        normal = dict.fromkeys(exported.validation.labels, threshold)
        exported = replace(exported, fixed_thresholds={"normal": normal})
    bundle = release(exported, output, licence=licence)
    for name, figure in bundle.settings["verification"].items():
        say(f"{name.replace('_', ' '):28}  {figure:.4g}")
    if bundle.not_assessed:
        say(f"Too rare or not learnt, so not assessed: {', '.join(bundle.not_assessed)}")
    counts = zip(bundle.labels, exported.validation.positives, strict=True)
    if rough := [f"{a} ({n})" for a, n in counts if a in bundle.assessed and n < FEWEST_POSITIVES]:
        say(f"Checked on few positives, so do not rely on their silence: {', '.join(rough)}")
    say(f"Wrote {bundle.id} to {output}.")
