"""`trigcore train`: one command for each pipeline."""

import typer

from trigcore.frontends.cli.train import aspects, hierarchical, topics

app = typer.Typer(help="Train a model on your own labelled texts.", no_args_is_help=True)
app.command("hierarchical")(hierarchical.hierarchical)
app.command("topics")(topics.topics)
app.command("aspects")(aspects.aspects)
