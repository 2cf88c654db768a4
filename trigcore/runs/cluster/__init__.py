"""`--scheduler`: this process reads files and writes results. A Dask cluster parses and tags.

The model and the files' contents are sent, so the workers need no access to this machine's disk.
"""

import logging
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from time import monotonic
from typing import TypeVar

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, Future, KilledWorker
from distributed.comm.addressing import get_address_host_port

from trigcore.batches import batches
from trigcore.document import Document, Unreadable
from trigcore.errors import InputError, SetupError
from trigcore.question import Question
from trigcore.readers import Loaded, Unparsed, parse
from trigcore.result import Result
from trigcore.runs.cluster.worker import Model, has_model, parse_batch, tag_batch
from trigcore.runtime.bundle import Bundle
from trigcore.runtime.session import Device
from trigcore.runtime.workers import in_background

Outcome = TypeVar("Outcome")
# Results leave in order, so workers need something to do while a novel holds up the queue.
BATCHES_PER_THREAD = 8
CHECK_EVERY_SECONDS = 1.0
MOST_SENDINGS = 5
_WORKER_DIED = InputError("worker-died", "Every worker that tried it died. Give them more memory.")


class Cluster:
    def __init__(self, client: Client, patience: float, model: Model, question: Question) -> None:
        self._client, self._patience = client, patience
        assert client.scheduler
        self._address = client.scheduler.address
        self._running_threads = client.scheduler.ncores_running
        self._model, self.model_id, self.question = model, model.id, question
        self._threads = 0
        self._next_check = 0.0

    def send_model(self, bundles: Sequence[Bundle]) -> None:
        """Unless an earlier run has sent it."""
        asking = in_background(lambda: self._client.run_on_scheduler(has_model, self._model.name))
        if self._wait_for(asking.result):
            return
        self._model.pack(bundles)
        for _ in range(MOST_SENDINGS):
            if self._wait_for(in_background(self._try_sending).result):
                return
            # Dask gives the same error for a lost worker as for a lost scheduler.
            self._next_check = 0.0
            with self._explaining_faults():
                self._count_threads()
            self._model.idempotent = False  # or the scheduler would take it as sent already
        raise ConnectionError(
            f"Workers of {self._address} died {MOST_SENDINGS} times while the model was being sent."
        )

    def tag(self, inputs: Iterable[Loaded]) -> Iterator[Result]:
        task = partial(tag_batch, self._model.name, self.question.options)
        # The reader's levels and corrections are not sent, so they are applied here.
        return map(self.question.answer, self._map(task, inputs, self._failure))

    def parse(self, inputs: Iterable[Loaded]) -> Iterator[Document | Unreadable]:
        """For `--resume`, which needs a file's text to know whether to tag it."""
        for kind, group in groupby(inputs, type):
            if kind is Unparsed:
                yield from self._map(parse_batch, group, lambda id: Unreadable(id, _WORKER_DIED))
            else:
                yield from map(parse, group)

    def _try_sending(self) -> bool:
        with suppress(OSError):
            self._client.register_plugin(self._model)
            return True
        return False

    def _failure(self, id: str) -> Result:
        return self.question.failure(id, _WORKER_DIED)

    def _map(
        self,
        task: Callable[[list[Loaded]], list[Outcome]],
        inputs: Iterable[Loaded],
        if_fatal: Callable[[str], Outcome],
    ) -> Iterator[Outcome]:
        """In input order, and never more than a few batches ahead.

        `if_fatal` gives the outcome for each id in a batch that keeps killing workers.
        """
        pending: deque[tuple[Future[list[Outcome]], list[str]]] = deque()

        def oldest() -> Iterable[Outcome]:
            future, ids = pending.popleft()
            try:
                return self._wait_for(future.result)
            except KilledWorker:
                return map(if_fatal, ids)

        for batch in batches(inputs):
            with self._explaining_faults():
                self._count_threads()
                future = self._client.submit(task, batch, pure=False)
            pending.append((future, [each.id for each in batch]))
            while pending and (
                len(pending) > BATCHES_PER_THREAD * self._threads or pending[0][0].done()
            ):
                yield from oldest()
        while pending:
            yield from oldest()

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
def connect(
    address: str, bundles: Sequence[Bundle], question: Question, device: Device
) -> Iterator[Cluster]:
    """`device` is the workers'. No model is loaded here."""
    model = Model(bundles, device)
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
        cluster = Cluster(client, patience, model, question)
        cluster.send_model(bundles)
        yield cluster
    finally:
        futures.wait([in_background(client.close)], CHECK_EVERY_SECONDS)
