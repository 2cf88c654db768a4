"""Bounded queues, one for each size of text, so that a story never waits for a novel."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from trigcore.errors import InputError

Outcome = TypeVar("Outcome")

# The largest size of each lane: bytes to read, or characters to tag. One more lane takes the rest.
_LARGEST = (25_000, 100_000, 400_000)
_THREADS = 2


@dataclass
class Places:
    """Used from the event loop only, so its count needs no lock."""

    limit: int
    taken: int = 0

    @contextmanager
    def take(self) -> Iterator[None]:
        if self.taken >= self.limit:
            raise InputError("busy", "The server's queue is full. Try again shortly.")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class Threads:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS, "trigcore-request")
        # Work waits here: the pool's own queue would hold on to a cancelled request's text.
        self._turn = asyncio.Semaphore(_THREADS)

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        async with self._turn:
            return await asyncio.wrap_future(self._pool.submit(work))


@dataclass(frozen=True)
class Lane:
    places: Places
    reading: Threads
    tagging: Threads


class Lanes:
    def __init__(self, places: int) -> None:
        # A file's size says little of its text's, so it has a place here until it has been read.
        self.unread = Places(places)
        self._lanes = [Lane(Places(places), Threads(), Threads()) for _ in range(len(_LARGEST) + 1)]

    @property
    def pending(self) -> int:
        return self.unread.taken + sum(lane.places.taken for lane in self._lanes)

    def for_size(self, size: int) -> Lane:
        return self._lanes[bisect_left(_LARGEST, size)]
