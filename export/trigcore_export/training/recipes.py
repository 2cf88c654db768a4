"""The pipelines that train in a checkpoint, each imported only when it is used."""

from importlib import import_module
from typing import Protocol, cast

from trigcore.errors import SetupError
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.release import Exported
from trigcore_export.training.works import Works

RESUMABLE = ("passages", "hierarchical", "topics")


class Recipe(Protocol):
    """What `trigcore_export.<pipeline>.recipe` offers."""

    def train(self, checkpoint: Checkpoint, works: Works) -> None: ...

    def export(self, checkpoint: Checkpoint) -> Exported: ...


def recipe_for(pipeline: str) -> Recipe:
    if pipeline not in RESUMABLE:
        raise SetupError(f"This trigcore cannot export the pipeline {pipeline!r}.")
    return cast(Recipe, import_module(f"trigcore_export.{pipeline}.recipe"))
