"""`trigcore train`: one command for each pipeline."""

import typer

from trigcore.frontends.cli.train import aspects, hierarchical, passages, topics

app = typer.Typer(help="Train a model on your own labelled texts.", no_args_is_help=True)
app.command("passages")(passages.passages)
app.command("hierarchical")(hierarchical.hierarchical)
app.command("topics")(topics.topics)
app.command("aspects")(aspects.aspects)
