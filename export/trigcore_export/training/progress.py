"""Progress on standard error: a live bar in a terminal, a line now and then in a log."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

SECONDS_BETWEEN_LOG_LINES = 30


def track(
    items: Iterable[Item], what: str, total: int | None = None, done: int = 0
) -> Iterator[Item]:
    """`done` of the `total` were finished by an earlier run, and are not among the items."""
    pause = 0.2 if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES
    yield from tqdm(
        items, what, total, initial=done, unit="", mininterval=pause, maxinterval=2 * pause
    )


def note(message: str) -> None:
    tqdm.write(message, sys.stderr)
