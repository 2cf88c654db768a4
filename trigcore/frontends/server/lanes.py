"""Bounded queues, one for each size of text, so that a story never waits for a novel."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from trigcore.errors import InputError

Outcome = TypeVar("Outcome")

# The largest size of each lane: bytes to read, or characters to tag. One more lane takes the rest.
_LARGEST = (25_000, 100_000, 400_000)
_THREADS = 2


def busy() -> InputError:
    return InputError("busy", "The server's queue is full. Try again shortly.")


class _Lane:
    """Used from the event loop only, so its count needs no lock."""

    def __init__(self, places: int) -> None:
        self._places, self.pending = places, 0
        self._pool = ThreadPoolExecutor(_THREADS, "trigcore-request")
        # Work waits here: the pool's own queue would hold on to a cancelled request's text.
        self._turn = asyncio.Semaphore(_THREADS)

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        if self.pending >= self._places:
            raise busy()
        self.pending += 1
        try:
            async with self._turn:
                return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self.pending -= 1


class Lanes:
    """The queues of one step of the work."""

    def __init__(self, places: int) -> None:
        self._lanes = [_Lane(places) for _ in range(len(_LARGEST) + 1)]

    @property
    def pending(self) -> int:
        return sum(lane.pending for lane in self._lanes)

    async def run(self, size: int, work: Callable[[], Outcome]) -> Outcome:
        return await self._lanes[bisect_left(_LARGEST, size)].run(work)
