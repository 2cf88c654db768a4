"""`trigcore eval`."""

import json
import sys
from collections import deque
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from trigcore.document import Document
from trigcore.errors import SetupError, needs_extra
from trigcore.frontends.cli.common import (
    INCOMPLETE,
    DeviceOption,
    IdColumn,
    Models,
    SensitivityOption,
    TableOrJson,
    TextColumn,
    Thorough,
    Threads,
    progress_bar,
    say,
)


def evaluate(
    works: Annotated[Path, typer.Argument(help="Labelled works: JSONL or CSV.")],
    format: TableOrJson = "table",
    plot: Annotated[
        Path | None, typer.Option(help="Draw precision against recall in this PNG or SVG file.")
    ] = None,
    sensitivity: SensitivityOption = "normal",
    thorough: Thorough = False,
    models: Models = None,
    threads: Threads = None,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Score a model against labelled works."""
    from trigcore.evaluation import Evaluation
    from trigcore.readers import Columns
    from trigcore.readers.corpora.labelled import LabelledWork, read_labelled
    from trigcore.reports.scorecard import draw_curves, write_scorecard
    from trigcore.tagger import Tagger

    if plot:
        with needs_extra("plot", "--plot"):
            import_module("matplotlib")
    if plot and plot.suffix.lower() not in (".png", ".svg"):
        raise SetupError("--plot takes a file name that ends in .png or .svg.")
    if models and len(models) > 1:
        raise SetupError("Score one model at a time: give --model once.")
    tagger = Tagger(
        models or "default",
        sensitivity=sensitivity,
        thorough=thorough,
        threads=threads,
        device=device,
    )
    evaluation = Evaluation(tagger.bundle)
    waiting: deque[LabelledWork] = deque()

    def documents() -> Iterator[Document]:
        for work in read_labelled(works, evaluation.labels, Columns(text_column, id_column)):
            waiting.append(work)
            yield work.document

    problems = []
    with progress_bar(None) as bar:
        for done, result in enumerate(tagger.tag_documents(documents()), 1):
            evaluation.add(waiting.popleft(), result)
            if result.error:
                problems.append(f"{result.id}: {result.error.message}")
            if bar:
                bar.update(bar.task_ids[0], description=f"{done:,} done")
    if format == "json":
        print(json.dumps(evaluation.summary(), indent=1))
    else:
        write_scorecard(evaluation, sys.stdout)
    if plot:
        draw_curves(evaluation, plot)
    for problem in problems:
        say(problem)
    if problems:
        raise typer.Exit(INCOMPLETE)
