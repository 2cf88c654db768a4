"""Receives requests' bodies. They are limited by their bytes, so a stalled one blocks nobody."""

import asyncio

from starlette.requests import Request

from trigcore.errors import InputError
from trigcore.frontends.server.lanes import busy

UPLOAD_SECONDS = 30
# A body of up to this size is let in however much else is arriving.
SMALL_BYTES = 400_000


class Uploads:
    """Holds as many bytes as `most` bodies of the largest size. Used from the event loop only."""

    def __init__(self, max_body_mib: int, most: int) -> None:
        self._max_body_mib = max_body_mib
        self._free_bytes = most * max_body_mib * 2**20

    async def receive(self, request: Request) -> bytes:
        self._check_size(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    size += len(chunk)
                    self._free_bytes -= len(chunk)
                    self._check_size(size)
                    if self._free_bytes < 0 and size > SMALL_BYTES:
                        raise busy()
                    chunks.append(chunk)
        except TimeoutError:
            raise InputError("timeout", f"The body took over {UPLOAD_SECONDS} s to come.") from None
        finally:
            self._free_bytes += size
        return b"".join(chunks)

    def _check_size(self, size: int) -> None:
        if size > self._max_body_mib * 2**20:
            raise InputError("too-large", f"The body is over --max-body, {self._max_body_mib} MiB.")
