"""Ordered, bounded work on threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from threading import Event, Thread
from typing import TypeVar

from trigcore.errors import Cancelled

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all."""
Stage = Callable[[str], None]
"""Called with each stage's name as it begins, so that it can be timed."""


def untimed(stage: str) -> None:
    pass


def ordered_map(
    function: Callable[[Item], Outcome], items: Iterable[Item], pool: Executor, ahead: int
) -> Generator[Outcome, None, None]:
    """Like `pool.map`, but it takes at most `ahead` items more than it has yielded."""
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) >= ahead or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def in_background(call: Callable[[], Outcome]) -> Future[Outcome]:
    """For a call that may never return, and cannot be stopped. A pool would block the exit."""
    future: Future[Outcome] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


@dataclass(frozen=True)
class Workers:
    """One document's share of the threads."""

    pool: Executor
    threads: int
    progress: Progress | None = None
    cancel: Event | None = None
    begin: Stage = untimed

    def map(self, function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        outcomes = []
        # A short queue lets a story's work slip in between a novel's.
        for outcome in ordered_map(function, items, self.pool, ahead=3 * self.threads):
            outcomes.append(outcome)
            if self.progress:
                self.progress(len(outcomes), len(items))
            if self.cancel and self.cancel.is_set():
                raise Cancelled
        return outcomes
