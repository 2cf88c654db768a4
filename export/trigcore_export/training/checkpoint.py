"""A training run's folder, which only a run with the same works and settings may resume."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from trigcore.errors import SetupError
from trigcore_export.training.progress import note
from trigcore_export.training.saving import PARTIAL, fingerprint, made_once, writing
from trigcore_export.training.thresholds import Validation
from trigcore_export.training.works import Works, scan_works

_RECORD = "checkpoint.json"
_VALIDATION = "validation.jsonl"
_LOCK = "lock"
_INPUT = "fingerprint-{}.txt"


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

    def depend_on(self, name: str, *inputs: object) -> None:
        """Refuse to go on if inputs besides the works and settings differ from the first run's."""
        now = fingerprint(*inputs)
        if self.step(_INPUT.format(name), lambda path: path.write_text(now)).read_text() != now:
            raise _made_with(self.folder, f"another {name}")

    @cached_property
    def validation_works(self) -> Works:
        """Read from a stored copy, so that export needs nothing but this folder."""
        return scan_works(self.finished(_VALIDATION), self.labels)

    @property
    def validation(self) -> Validation:
        works = self.validation_works
        return Validation(self.labels, works.truth, works.known, self.positives)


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
    # A run that failed before its first step, say on a misspelt option, is started afresh.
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
        name = changed[0]
        raise _made_with(folder, f"{name} {was.get(name)!r:.60}, not {now.get(name)!r:.60}")
    if earlier["works"] != record["works"]:
        raise _made_with(folder, "other works or labels")


def _made_with(folder: Path, difference: str) -> SetupError:
    return SetupError(
        f"The checkpoint in {folder} was made with {difference}. "
        "Remove it, or choose another --checkpoint."
    )


def _copy_validation(works: Works, path: Path) -> None:
    with path.open("w", encoding="utf-8") as copy:
        for work in compress(works, works.is_validation):
            row = {
                "text": work.document.text,
                "labels": sorted(work.labels),
                "unsure": sorted(work.unsure),
                "spans": work.spans and [*map(asdict, work.spans)],
            }
            print(json.dumps(row), file=copy)
