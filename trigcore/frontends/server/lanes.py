"""Bounded queues, one for each size of text, so that a story never waits for a novel."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from trigcore.errors import InputError

Outcome = TypeVar("Outcome")

# The longest text of each lane, in characters. One more lane takes the rest.
_LONGEST = (25_000, 100_000, 400_000)


class Lane:
    """Used from the event loop only, so its count needs no lock."""

    def __init__(self, threads: int, places: int) -> None:
        self.taken = 0
        self._places = places
        self._pool = ThreadPoolExecutor(threads, "trigcore-request")
        # Work waits here: the pool's own queue would hold on to a cancelled request's text.
        self._turn = asyncio.Semaphore(threads)

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.taken >= self._places:
            raise InputError("busy", "The server's queue is full. Try again shortly.")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        async with self._turn:
            return await asyncio.wrap_future(self._pool.submit(work))


class Lanes:
    def __init__(self, places: int) -> None:
        # A file's size says little of its text's, so reading comes before the choice of lane.
        self.reading = Lane(4, places)
        self._tagging = [Lane(2, places) for _ in range(len(_LONGEST) + 1)]

    @property
    def pending(self) -> int:
        return sum(lane.taken for lane in (self.reading, *self._tagging))

    def for_length(self, characters: int) -> Lane:
        return self._tagging[bisect_left(_LONGEST, characters)]
