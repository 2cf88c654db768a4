"""Ordered, bounded work on threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from threading import Event, Thread
from typing import TypeVar

from trigcore.errors import Cancelled

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Progress = Callable[[int, int], None]
"""Called with the steps done, which only rise, and the steps in all, which never change."""
Stage = Callable[[str], None]
"""Called with each stage's name as it begins, so that it can be timed."""

PROGRESS_STEPS = 1000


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


def map_documents(
    function: Callable[..., Outcome], documents: Iterable[object], threads: int
) -> Iterator[Outcome]:
    """Several at a time, so that the model has work while one is being parsed or summed up.

    `function` also gets `cancel`, an event that is set when nobody waits for its outcome any more.
    """
    abandoned = Event()
    with ThreadPoolExecutor(threads, "trigcore-document") as pool:
        try:
            yield from ordered_map(
                partial(function, cancel=abandoned), documents, pool, ahead=threads + 1
            )
        finally:
            abandoned.set()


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


class Meter:
    """Reports one call's progress, and only when it has risen."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._done = progress, 0

    def reach(self, fraction: float) -> None:
        if (done := int(fraction * PROGRESS_STEPS)) > self._done:
            self._done = done
            self._progress(done, PROGRESS_STEPS)


@dataclass(frozen=True)
class Workers:
    """One call's access to the threads, with its progress and its cancelling."""

    pool: Executor
    threads: int
    meter: Meter | None = None
    cancel: Event | None = None
    begin: Stage = untimed
    span: tuple[float, float] = (0.0, 1.0)
    """The part of the call's progress that `map` and `track` move through."""

    def split(self, *weights: float) -> list["Workers"]:
        """One for each stage of the work. A stage moves the progress by its share of `weights`."""
        if self.meter is None:
            return [self] * len(weights)
        (start, end), total = self.span, sum(weights) or 1
        edges = (start + (end - start) * upto / total for upto in accumulate(weights, initial=0.0))
        return [replace(self, span=span) for span in pairwise(edges)]

    def map(self, function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """Runs `function` on the threads."""
        # Few tasks are queued at a time, so that other texts' tasks get their turns.
        outcomes = ordered_map(function, items, self.pool, ahead=3 * self.threads)
        return list(self._counted(outcomes, len(items)))

    def track(self, items: Sequence[Item]) -> Iterator[Item]:
        """For a loop on the caller's own thread."""
        return self._counted(items, len(items))

    def check_cancelled(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise Cancelled

    def _counted(self, items: Iterable[Item], total: int) -> Iterator[Item]:
        start, end = self.span
        self.check_cancelled()
        for done, item in enumerate(items, 1):
            yield item
            if self.meter:
                self.meter.reach(start + (end - start) * done / total)
            self.check_cancelled()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
