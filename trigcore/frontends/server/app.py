"""The routes behind their guards, on a loopback socket."""

import re
import socket
from collections.abc import Sequence

import uvicorn
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from trigcore.errors import InputError, SetupError
from trigcore.frontends.server.connections import ImpatientProtocol
from trigcore.frontends.server.middleware import KeepOutWebPages, Linger
from trigcore.frontends.server.replies import refusal
from trigcore.frontends.server.routes import Service

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[a-z0-9.:\[\]_-]+")
_SHUTDOWN_SECONDS = 5


def build_server(service: Service, allowed_origins: Sequence[str]) -> uvicorn.Server:
    origins = [_normal_origin(origin) for origin in allowed_origins]
    app: ASGIApp = Starlette(
        routes=service.routes(), exception_handlers={404: _no_route, 405: _no_route}
    )
    app = CORSMiddleware(
        app,
        allow_origins=origins,
        allow_methods=["GET", "POST"],
        allow_private_network=True,
        expose_headers=["Retry-After"],
    )
    config = uvicorn.Config(
        Linger(KeepOutWebPages(app, origins)),
        access_log=False,  # a URL holds a book's name and a reader's topics
        log_level="warning",
        http=ImpatientProtocol,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise SetupError(f"Cannot listen on port {port}: {error.strerror}.") from error
    # asyncio leaves Nagle's delay on for a socket made this way; connections inherit the fix.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _normal_origin(origin: str) -> str:
    normal = origin.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(normal):
        raise SetupError(f"{origin!r} is not one origin, such as http://localhost:3000.")
    return normal


async def _no_route(request: Request, error: Exception) -> Response:
    return refusal(InputError("not-found", "No such route and method. See /openapi.json."))
