"""What happens to every request, whatever its route."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trigcore.errors import InputError
from trigcore.frontends.server.replies import refusal

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_LINGER_SECONDS = 5


@dataclass(frozen=True)
class KeepOutWebPages:
    """Refuses other sites' requests. CORS alone would do their work, and only hide the answer."""

    app: ASGIApp
    origins: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        app = self.app
        # A page can point its own domain at this machine, but then Host names that domain.
        if not _LOOPBACK.fullmatch(headers.get("host", "")):
            app = refusal(InputError("forbidden", "Use 127.0.0.1 or localhost as the host name."))
        elif any(origin not in self.origins for origin in headers.getlist("origin")):
            app = refusal(InputError("forbidden", "This origin needs --allow-origin."))
        await app(scope, receive, send)


@dataclass(frozen=True)
class Linger:
    """Reads and discards the rest of a refused upload.

    If the connection were closed at once, a client that is still sending would miss the refusal.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        uploading = True

        async def watched_receive() -> Message:
            nonlocal uploading
            message = await receive()
            uploading = message.get("more_body", False)
            return message

        async def lingering_send(message: Message) -> None:
            if uploading and message["type"] == "http.response.body":
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while uploading:
                            await watched_receive()
                message = {"type": "http.response.body"}
            await send(message)

        await self.app(scope, watched_receive, lingering_send)
