"""`--scheduler`: this process reads and writes, and a Dask cluster's workers tag.

The model and the texts are sent, so the workers need none of this machine's files.
"""

import logging
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TypeVar

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, Future, KilledWorker
from distributed.comm.addressing import get_address_host_port

from trigcore.batches import batches
from trigcore.document import Document, Unreadable
from trigcore.errors import InputError, SetupError
from trigcore.result import Result
from trigcore.runs.cluster.worker import Model, tag_batch
from trigcore.runtime.session import Device
from trigcore.runtime.workers import in_background
from trigcore.tagger import Tagger

Outcome = TypeVar("Outcome")
# Results leave in order, so workers need something to do while a novel holds up the queue.
BATCHES_PER_THREAD = 8
CHECK_EVERY_SECONDS = 1.0
_WORKER_DIED = InputError("worker-died", "Each worker given it died. They may need more memory.")


class Cluster:
    def __init__(self, client: Client, patience: float, tagger: Tagger, device: Device) -> None:
        self._client, self._patience = client, patience
        assert client.scheduler
        self._address = client.scheduler.address
        self._running_threads = client.scheduler.ncores_running
        self._tagger = tagger
        if len(tagger.bundles) > 1:
            raise SetupError("--scheduler takes one --model.")
        self.model = Model(tagger.bundle, device)
        self._threads = 0
        self._next_check = 0.0

    def send_model(self) -> None:
        self._wait_for(in_background(lambda: self._client.register_plugin(self.model)).result)

    def tag_documents(self, documents: Iterable[Document | Unreadable]) -> Iterator[Result]:
        """In input order, and never more than a few batches ahead."""
        pending: deque[tuple[Future[list[Result]], list[str]]] = deque()
        for batch in batches(documents):
            with self._explaining_faults():
                self._count_threads()
                task = (tag_batch, self.model.name, self._tagger.options, batch)
                pending.append(
                    (self._client.submit(*task, pure=False), [each.id for each in batch])
                )
            while pending and (
                len(pending) > BATCHES_PER_THREAD * self._threads or pending[0][0].done()
            ):
                yield from self._results(*pending.popleft())
        while pending:
            yield from self._results(*pending.popleft())

    def _results(self, future: Future[list[Result]], ids: list[str]) -> list[Result]:
        try:
            return list(map(self._tagger.question.answer, self._wait_for(future.result)))
        except KilledWorker:
            return [self._tagger.tag_document(Unreadable(id, _WORKER_DIED)) for id in ids]

    def _wait_for(self, outcome: Callable[[float], Outcome]) -> Outcome:
        """For as long as it takes, while the scheduler answers and has workers."""
        last_worker_seen = monotonic()
        while monotonic() - last_worker_seen < self._patience + CHECK_EVERY_SECONDS:
            with self._explaining_faults():
                with suppress(TimeoutError):
                    return outcome(CHECK_EVERY_SECONDS)
                self._count_threads()
            if self._threads:
                last_worker_seen = monotonic()
        raise ConnectionError(
            f"The scheduler at {self._address} has had no running worker for {self._patience:g} s."
        )

    def _count_threads(self) -> None:
        """Workers come and go. Asking also shows that the scheduler still answers."""
        if monotonic() >= self._next_check:
            by_worker = self._client.sync(self._running_threads, callback_timeout=self._patience)
            self._threads = sum(by_worker.values())
            self._next_check = monotonic() + CHECK_EVERY_SECONDS

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (SetupError, KilledWorker):
            raise
        except Exception as error:  # Dask hands on whatever was raised on another machine
            is_lost = isinstance(error, OSError | futures.CancelledError)
            if is_lost or self._client.status != "running":
                raise ConnectionError(f"Lost the scheduler at {self._address}.") from error
            raise SetupError(
                f"The cluster at {self._address} failed with {error!r}. Its scheduler and every "
                "worker need this version of trigcore, with the `cluster` extra."
            ) from error


@contextmanager
def connect(address: str, tagger: Tagger, device: Device) -> Iterator[Cluster]:
    """`tagger` is this machine's, with the model to send. `device` is the workers'."""
    # Dask would print tracebacks for faults that get a message here.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", "Sending large graph")
    patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    try:
        get_address_host_port(address)
    except ValueError as error:
        raise SetupError(f"{address!r} is not an address like tcp://127.0.0.1:8786.") from error
    try:
        client = in_background(lambda: Client(address, set_as_default=False)).result(patience)
    except Exception as error:  # which one depends on the address's protocol
        cause = str(error).rstrip(".") or f"no answer in {patience:g} s"
        raise SetupError(f"Cannot reach a Dask scheduler at {address}: {cause}.") from error
    try:
        cluster = Cluster(client, patience, tagger, device)
        cluster.send_model()
        yield cluster
    finally:
        futures.wait([in_background(client.close)], CHECK_EVERY_SECONDS)
