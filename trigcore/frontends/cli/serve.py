"""`trigcore serve`."""

from contextlib import suppress
from typing import Annotated, Literal

import typer

from trigcore.frontends.cli.common import Model, Threads, say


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
    model: Model = "default",
    threads: Threads = None,
) -> None:
    """Answer HTTP requests from programs on this machine."""
    from trigcore.frontends.server.app import build_server, listen
    from trigcore.frontends.server.routes import Service
    from trigcore.tagger import Tagger

    service = Service(Tagger(model, threads=threads), max_body, queue)
    server = build_server(service, allow_origin or ())
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"[{host}]" if ":" in host else host
        say(f"Listening on http://{address}:{listener.getsockname()[1]}")
        server.run([listener])
