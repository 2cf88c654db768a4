"""`trigcore serve`."""

import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from trigcore.frontends.cli.common import Models, Threads, say


def serve(
    host: Annotated[
        Literal["127.0.0.1", "localhost", "::1"], typer.Option(help="A loopback address.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8744,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="A web page or extension to let in. Repeatable."),
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, metavar="MIB", help="The largest request.")] = 32,
    queue: Annotated[int, typer.Option(min=1, help="Requests held for each size of text.")] = 32,
    profile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use this reader's profile.")
    ] = None,
    models: Models = None,
    threads: Threads = None,
) -> None:
    """Answer HTTP requests from programs on this machine."""
    from trigcore.frontends.requests import Engine
    from trigcore.frontends.server.app import build_server, listen
    from trigcore.frontends.server.routes import Service
    from trigcore.profile import Profile
    from trigcore.tagger import Tagger

    load = partial(Profile.load, profile) if profile else None
    tagger = Tagger(models or "default", threads=threads)
    if load:
        tagger.with_profile(load())  # a wrong profile stops the server before it starts
    service = Service(Engine(tagger, load), max_body, queue)
    # A story hands over the interpreter lock at every window. While another thread parses a large
    # file, it would wait the default 5 ms each time to get it back.
    sys.setswitchinterval(0.0005)
    server = build_server(service, allow_origin or ())
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"[{host}]" if ":" in host else host
        say(f"Listening on http://{address}:{listener.getsockname()[1]}")
        server.run([listener])
