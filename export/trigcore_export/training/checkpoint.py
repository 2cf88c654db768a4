"""A training run's folder. Whatever is in it under its own name is whole."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from filelock import FileLock, Timeout

from trigcore.errors import SetupError
from trigcore_export.training.progress import note
from trigcore_export.training.saving import PARTIAL, made_once, writing
from trigcore_export.training.works import Works, scan_works

if TYPE_CHECKING:
    from trigcore_export.training.release import Exported

RESUMABLE = ("hierarchical", "topics")
_RECORD = "checkpoint.json"
_VALIDATION = "validation.jsonl"
_LOCK = "lock"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    pipeline: str
    settings: Mapping[str, Any]
    labels: tuple[str, ...]
    positives: tuple[int, ...]
    """For each label, the training works that have it."""

    def step(self, name: str, write: Callable[[Path], object]) -> Path:
        return made_once(self.folder / name, write)

    def writing(self, name: str) -> AbstractContextManager[Path]:
        return writing(self.folder / name)

    def finished(self, name: str) -> Path:
        if not (self.folder / name).exists():
            raise SetupError(
                f"The training in {self.folder} has not finished. Run its command again to resume."
            )
        return self.folder / name

    def validation(self) -> Works:
        """A copy of the validation works, so that export needs nothing but this folder."""
        return scan_works(self.finished(_VALIDATION), self.labels)


class Recipe(Protocol):
    """What `trigcore_export.<pipeline>.recipe` offers."""

    def train(self, checkpoint: Checkpoint, works: Works) -> None: ...

    def export(self, checkpoint: Checkpoint) -> "Exported": ...


def recipe_for(pipeline: str) -> Recipe:
    if pipeline not in RESUMABLE:
        raise SetupError(f"This trigcore cannot export the pipeline {pipeline!r}.")
    return cast(Recipe, import_module(f"trigcore_export.{pipeline}.recipe"))


def open_checkpoint(folder: Path) -> Checkpoint:
    record = _read_record(folder)
    labels, positives = tuple(record["labels"]), tuple(record["positives"])
    return Checkpoint(folder, record["pipeline"], record["settings"], labels, positives)


@contextmanager
def resume_or_start(
    folder: Path, pipeline: str, settings: Mapping[str, Any], works: Works
) -> Iterator[Checkpoint]:
    positives = works.truth[~works.is_validation].sum(axis=0)
    if not (works.truth[works.is_validation].any(axis=0) & (positives > 0)).any():
        raise SetupError("Too few works: no label has positives for both training and validation.")
    record = {
        "pipeline": pipeline,
        "settings": json.loads(json.dumps(settings)),
        "works": works.digest,
        "labels": works.labels,
        "positives": positives.tolist(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    # A run that failed before its first step, say on a misspelt option, has no claim on it.
    names = {path.name for path in folder.iterdir()} - {_LOCK, PARTIAL}
    if resumes := names - {_RECORD, _VALIDATION} if _RECORD in names else names:
        _refuse_another_run(folder, record)
        note(f"Resuming from {folder}.")
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise SetupError(f"Another run is training in {folder}.") from error
    with lock:
        checkpoint = Checkpoint(folder, pipeline, settings, works.labels, tuple(positives.tolist()))
        if not resumes:
            with checkpoint.writing(_RECORD) as path:
                path.write_text(json.dumps(record, indent=1))
            with checkpoint.writing(_VALIDATION) as path:
                _copy_validation(works, path)
        yield open_checkpoint(folder)


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise SetupError(f"{folder} is not a checkpoint: it has no readable {_RECORD}.") from error


def _refuse_another_run(folder: Path, record: Mapping[str, Any]) -> None:
    earlier = _read_record(folder)
    was, now = ({"pipeline": run["pipeline"], **run["settings"]} for run in (earlier, record))
    changed = [name for name in was | now if was.get(name) != now.get(name)]
    if changed:
        difference = f"{changed[0]} {was.get(changed[0])!r:.60}, not {now.get(changed[0])!r:.60}"
    elif earlier["works"] != record["works"]:
        difference = "other works or labels"
    else:
        return
    raise SetupError(
        f"The checkpoint in {folder} was made with {difference}. "
        "Remove it, or choose another --checkpoint."
    )


def _copy_validation(works: Works, path: Path) -> None:
    with path.open("w", encoding="utf-8") as copy:
        for work in compress(works, works.is_validation):
            labels = {"labels": sorted(work.labels), "unsure": sorted(work.unsure)}
            print(json.dumps({"text": work.document.text, **labels}), file=copy)
