"""`trigcore host`."""

import re
import sys
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from trigcore.errors import SetupError
from trigcore.frontends.cli.common import Models, Threads, say
from trigcore.frontends.host import manifest

# Chrome adds an origin and a window; Firefox, the manifest's path and then an extension id.
_FROM_BROWSER = re.compile(r"chrome-extension://.*|--parent-window=.*|.*\.json")

BrowserArgument = Annotated[manifest.Browser, typer.Argument(help="The browser.")]
Profile = Annotated[Path | None, typer.Option(metavar="DIR", help="The browser's --user-data-dir.")]


class _IgnoresBrowserArguments(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ours = takewhile(lambda argument: not _FROM_BROWSER.fullmatch(argument), args)
        return super().parse_args(ctx, list(ours))


app = typer.Typer(cls=_IgnoresBrowserArguments)


@app.callback(invoke_without_command=True)
def host(context: typer.Context, models: Models = None, threads: Threads = None) -> None:
    """Answer a browser extension's native messages. The browser starts this itself."""
    if context.invoked_subcommand:
        if models or threads:
            raise SetupError(f"Give the options after `{context.invoked_subcommand}`.")
        return
    if sys.stdin.isatty():
        raise SetupError("A browser starts the host. Set it up with `trigcore host install`.")
    from trigcore.frontends.host import protocol

    protocol.run(models or ["default"], threads, sys.stdin.buffer, sys.stdout.buffer)


@app.command()
def install(
    browser: BrowserArgument,
    extension_id: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", show_default="trigcore's own", help="An extension to allow. Repeatable."
        ),
    ] = None,
    profile: Profile = None,
    models: Models = None,
    threads: Threads = None,
) -> None:
    """Let a browser's extension start the host."""
    from trigcore.runtime.bundle import BUNDLED, open_bundle

    options = []
    for model in models or ["default"]:
        folder = open_bundle(model).folder
        options += ["--model", model if folder.parent == BUNDLED else str(folder.absolute())]
    if threads:
        options += ["--threads", str(threads)]
    location = manifest.locate(browser, profile)
    manifest.install(browser, location, extension_id or (), options)
    say(f"Installed {location.manifest}")


@app.command()
def uninstall(browser: BrowserArgument, profile: Profile = None) -> None:
    """Remove what `install` wrote."""
    location = manifest.locate(browser, profile)
    removed = manifest.uninstall(location)
    say(f"Removed {location.manifest}" if removed else f"Nothing at {location.manifest}")
