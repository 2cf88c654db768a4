"""What runs on a Dask worker."""

import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import cast

from distributed import Scheduler, Worker, WorkerPlugin, get_worker

from trigcore.document import Document, Unreadable
from trigcore.ensemble import model_id
from trigcore.errors import SetupError
from trigcore.options import Options
from trigcore.readers import Loaded, parse
from trigcore.result import Result
from trigcore.runtime.bundle import MANIFEST, Bundle
from trigcore.runtime.session import Device
from trigcore.tagger import Tagger


class Model(WorkerPlugin):
    """The client's model files. The scheduler hands them to every worker, even a late one."""

    idempotent = True

    def __init__(self, bundles: Sequence[Bundle], device: Device) -> None:
        self.id = model_id(bundle.in_float() if device == "cuda" else bundle for bundle in bundles)
        self._version = version("trigcore")
        self.name = f"trigcore-{self._version}-{self.id}"
        self._device = device
        self._files: list[dict[str, bytes]] = []

    def pack(self, bundles: Sequence[Bundle]) -> None:
        """Call it before sending."""
        self._files = [_files_of(bundle) for bundle in bundles]

    def setup(self, worker: Worker) -> None:
        # Loading here would hold up the worker's heartbeat, so the first task does it.
        self._lock = Lock()
        self._tagger: Tagger | None = None

    def tagger(self, worker: Worker) -> Tagger:
        with self._lock:
            if self._tagger is None:
                self._tagger = self._load(worker)
                self._files.clear()
            return self._tagger

    def _load(self, worker: Worker) -> Tagger:
        if (installed := version("trigcore")) != self._version:
            raise SetupError(f"It has trigcore {installed}, and this is {self._version}.")
        folders = [_written(files, worker) for files in self._files]
        tagger = Tagger(folders, threads=worker.state.nthreads, device=self._device)
        if tagger.model_id != self.id:
            raise SetupError(f"It loaded the model {tagger.model_id}, and not {self.id}.")
        return tagger


def has_model(name: str, dask_scheduler: Scheduler) -> bool:
    """Runs on the scheduler."""
    return name in dask_scheduler.worker_plugins


def parse_batch(batch: list[Loaded]) -> list[Document | Unreadable]:
    return [parse(each) for each in batch]


def tag_batch(model_name: str, options: Options, batch: list[Loaded]) -> list[Result]:
    worker = get_worker()
    try:
        tagger = cast(Model, worker.plugins[model_name]).tagger(worker)
    except (SetupError, OSError) as error:
        raise SetupError(f"The worker at {worker.address} cannot be used. {error}") from error
    return list(tagger.with_options(**vars(options)).tag_documents(map(parse, batch)))


def _files_of(bundle: Bundle) -> dict[str, bytes]:
    # Only names that are found in the folder, so that no manifest can reach outside it.
    found = (path.relative_to(bundle.folder).as_posix() for path in bundle.folder.rglob("*"))
    files = {name: bundle.read(name) for name in found if name in bundle.hashes}
    return files | {MANIFEST: (bundle.folder / MANIFEST).read_bytes()}


def _written(files: dict[str, bytes], worker: Worker) -> Path:
    folder = Path(tempfile.mkdtemp(dir=worker.local_directory))  # removed with the worker
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
