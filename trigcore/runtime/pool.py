"""The model's threads, on which a short text's work overtakes a long one's."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from queue import PriorityQueue
from typing import Any

# A text's task lets one later task pass it for each of these characters, but no more than
# MOST_OVERTAKEN, so that a stream of stories slows a novel without stopping it.
CHARACTERS_PER_TURN = 4000
MOST_OVERTAKEN = 128


class Pool:
    def __init__(self, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, "trigcore-model")
        self._waiting: PriorityQueue[tuple[int, int, Future[Any], Callable[[], Any]]]
        self._waiting = PriorityQueue()
        self._turns = count()

    def for_text(self, characters: int) -> Executor:
        return _Entrance(self, min(characters // CHARACTERS_PER_TURN, MOST_OVERTAKEN))

    def submit(self, task: Callable[[], Any], overtaken: int) -> Future[Any]:
        future: Future[Any] = Future()
        turn = next(self._turns)
        self._waiting.put((turn + overtaken, turn, future, task))
        self._threads.submit(self._run_first)
        return future

    def _run_first(self) -> None:
        *_, future, task = self._waiting.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:  # raised again in the thread that waits for it
                future.set_exception(error)


@dataclass
class _Entrance(Executor):
    pool: Pool
    overtaken: int

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self.pool.submit(partial(fn, *args, **kwargs), self.overtaken)
