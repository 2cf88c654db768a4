"""Lets a caller stop a reading, without every parser having to pass the event along."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from trigcore.errors import Cancelled

_CANCEL: ContextVar[Event | None] = ContextVar("cancel", default=None)


@contextmanager
def cancelled_by(cancel: Event | None) -> Iterator[None]:
    token = _CANCEL.set(cancel)
    try:
        check_cancelled()
        yield
    finally:
        _CANCEL.reset(token)


def check_cancelled() -> None:
    if (cancel := _CANCEL.get()) and cancel.is_set():
        raise Cancelled
