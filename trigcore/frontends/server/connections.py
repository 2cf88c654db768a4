"""Closes connections that send nothing. Each holds a file descriptor, of which there are few."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

TICK_SECONDS = 1.0
HEADER_TICKS = 10
# With more connections than this, one that stalls is closed at its second tick.
CROWDED = 128
_CROWDED_TICKS = 2


class ImpatientProtocol(H11Protocol):
    """Uvicorn itself waits for ever for the rest of a request's headers."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._quiet_ticks = 0
        self._timer = self.loop.call_later(TICK_SECONDS, self._tick)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.conn.their_state is not h11.IDLE:  # a part of the headers does not count
            self._quiet_ticks = 0

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _tick(self) -> None:
        state = self.conn.their_state
        self._quiet_ticks = self._quiet_ticks + 1 if state in (h11.IDLE, h11.SEND_BODY) else 0
        crowds_others = len(self.connections) > CROWDED and self._quiet_ticks >= _CROWDED_TICKS
        if crowds_others or (state is h11.IDLE and self._quiet_ticks >= HEADER_TICKS):
            self.transport.close()
        else:
            self._timer = self.loop.call_later(TICK_SECONDS, self._tick)
