"""Shares a long run of posts with worker processes.

Tagging a post is mostly Python, which threads cannot run side by side. A worker reads pickles on
its standard input: first a call that makes a `Tagger`, then batches. It answers each with a pickle.
"""

import gc
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import fields
from itertools import islice
from operator import attrgetter
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

from trigcore.batches import batches
from trigcore.document import Chapter, Document
from trigcore.readers import Loaded
from trigcore.result import Finding, Passage, Result, Verdict
from trigcore.runs.engine import Local
from trigcore.tagger import Tagger

# A shorter run would be over before a worker had started.
INPUTS_BEFORE_WORKERS = 1000
# Reading and writing stay in this process, and cannot keep more than these busy.
MOST_WORKERS = 3
# So that a worker has its next batch at hand while this process tags one of its own.
BATCHES_PER_WORKER = 4
MOST_PENDING_BATCHES = 16
# Room for a batch's results, so that a worker need not wait for them to be read.
PIPE_BYTES = 1 << 18
_WORKER_LOST = (OSError, EOFError, pickle.UnpicklingError)


class Processes(Local):
    """Tags here whatever no worker is free for, or a worker dies on. Results are the same."""

    def __init__(self, tagger: Tagger, make: Callable[[], Tagger], command: Sequence[str]) -> None:
        """`command` starts a process that runs `serve`, where `make` must give the same tagger."""
        super().__init__(tagger)
        self._make, self._command = make, command

    def tag(self, inputs: Iterable[Loaded]) -> Iterator[Result]:
        inputs = iter(inputs)
        yield from super().tag(islice(inputs, INPUTS_BEFORE_WORKERS))
        pending: deque[tuple[list[Loaded], Future[list[Result]]]] = deque()
        with ExitStack() as stack:
            workers: list[_Worker] | None = None
            for batch in batches(inputs):
                if workers is None:
                    workers = self._start_workers(stack)
                pending.append((batch, self._submit(batch, workers)))
                while pending and (pending[0][1].done() or len(pending) > MOST_PENDING_BATCHES):
                    yield from self._results(*pending.popleft())
            while pending:
                yield from self._results(*pending.popleft())

    def _start_workers(self, stack: ExitStack) -> list["_Worker"]:
        workers = []
        with suppress(OSError):  # the system allows no more processes
            for _ in range(min(self._tagger.threads - 1, MOST_WORKERS)):
                worker = _Worker(self._command, self._make, self.model_id)
                workers.append(stack.enter_context(closing(worker)))
        _collect_less_garbage()
        return workers

    def _submit(self, batch: list[Loaded], workers: list["_Worker"]) -> Future[list[Result]]:
        for worker in workers:
            if worker.is_free:
                return worker.submit(batch)
        done: Future[list[Result]] = Future()
        done.set_result(list(super().tag(batch)))
        return done

    def _results(self, batch: list[Loaded], future: Future[list[Result]]) -> Iterable[Result]:
        try:
            return future.result()
        except _WORKER_LOST:
            return super().tag(batch)


class _Worker:
    """Each pipe has a thread, so that a full one holds up neither process."""

    def __init__(self, command: Sequence[str], make: Callable[[], Tagger], model_id: str) -> None:
        # Its faults need no message: the batch is tagged again here, where they would show.
        self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, pipesize=PIPE_BYTES)
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._latest: deque[Future[Any]] = deque(maxlen=BATCHES_PER_WORKER)
        self._model_id = model_id
        self._loaded = self._ask(make)

    @property
    def is_free(self) -> bool:
        if not self._loaded.done() or self._process.poll() is not None or self._loaded.exception():
            return False
        has_room = len(self._latest) < BATCHES_PER_WORKER or self._latest[0].done()
        # The model's folder may have changed since this process read it.
        return has_room and self._loaded.result() == self._model_id

    def submit(self, batch: list[Loaded]) -> Future[list[Result]]:
        self._latest.append(self._ask(batch))
        return self._latest[-1]

    def close(self) -> None:
        self._process.kill()
        self._sender.shutdown(cancel_futures=True)
        self._receiver.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:  # closes the pipes, and waits for the process
            pass

    def _ask(self, request: object) -> Future[Any]:
        sent = self._sender.submit(_send, request, self._requests)

        def receive() -> Any:
            sent.result()
            return pickle.load(self._replies)

        return self._receiver.submit(receive)


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """A worker's life. It ends when the process that started it does, however that ends."""
    with suppress(EOFError):
        engine = Local(pickle.load(requests)())
        _send(engine.model_id, replies)
        _collect_less_garbage()
        while True:
            _send(list(engine.tag(pickle.load(requests))), replies)


def _collect_less_garbage() -> None:
    """A batch's objects form no cycles, and searching them for some takes a tenth of the time."""
    gc.set_threshold(100_000)


def _by_fields(kind: type[Any]) -> Callable[[Any], tuple[type[Any], tuple[Any, ...]]]:
    """Pickles a frozen dataclass several times faster than its own methods do."""
    values = attrgetter(*(field.name for field in fields(kind)))
    return lambda instance: (kind, values(instance))


_REDUCERS: dict[type, Callable[[Any], Any]] = {
    kind: _by_fields(kind) for kind in (Document, Chapter, Result, Finding, Passage, Verdict)
}


def _send(message: object, pipe: IO[bytes]) -> None:
    pickler = pickle.Pickler(pipe)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(message)
    pipe.flush()
