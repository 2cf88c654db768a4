"""What runs on a Dask worker."""

import tempfile
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import cast

from distributed import Worker, WorkerPlugin, get_worker

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.options import Options
from trigcore.result import Result
from trigcore.runtime.bundle import MANIFEST, Bundle
from trigcore.runtime.session import Device
from trigcore.tagger import Tagger


class Model(WorkerPlugin):
    """The client's model. The scheduler hands it to every worker, even one that joins later."""

    idempotent = True

    def __init__(self, bundle: Bundle, device: Device) -> None:
        self.id = (bundle.in_float() if device == "cuda" else bundle).id
        self._version = version("trigcore")
        self.name = f"trigcore-{self._version}-{self.id}"
        self._device = device
        # Named by what is in the folder, so that no manifest can reach outside it.
        found = (path.relative_to(bundle.folder).as_posix() for path in bundle.folder.rglob("*"))
        self._files = {name: bundle.read(name) for name in found if name in bundle.hashes}
        self._files[MANIFEST] = (bundle.folder / MANIFEST).read_bytes()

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
        folder = Path(tempfile.mkdtemp(dir=worker.local_directory))  # removed with the worker
        for name, content in self._files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        tagger = Tagger(folder, threads=worker.state.nthreads, device=self._device)
        if tagger.bundle.id != self.id:
            raise SetupError(f"It loaded the model {tagger.bundle.id}, and not {self.id}.")
        return tagger


def tag_batch(
    model_name: str, options: Options, batch: list[Document | Unreadable]
) -> list[Result]:
    worker = get_worker()
    try:
        tagger = cast(Model, worker.plugins[model_name]).tagger(worker)
    except (SetupError, OSError) as error:
        raise SetupError(f"The worker at {worker.address} cannot be used. {error}") from error
    return list(tagger.with_options(**vars(options)).tag_documents(batch))
