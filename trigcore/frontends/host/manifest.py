"""Tells a browser where the host is, and which extensions may start it."""

import json
import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from trigcore.errors import SetupError
from trigcore.frontends.program import own_command

NAME = "org.trigcore.host"
# Chrome derives this id from the `key` in the extension's manifest.
CHROME_EXTENSION_ID = "kcnpcdjghejcideagbfjggfdclihalhb"
FIREFOX_EXTENSION_ID = "trigcore@extension.trigcore"

Browser = Literal["chrome", "chromium", "edge", "brave", "firefox"]

_LINUX_FOLDERS = {
    "chrome": "google-chrome",
    "chromium": "chromium",
    "edge": "microsoft-edge",
    "brave": "BraveSoftware/Brave-Browser",
}
_MACOS_FOLDERS = {
    "chrome": "Google/Chrome",
    "chromium": "Chromium",
    "edge": "Microsoft Edge",
    "firefox": "Mozilla",
}
_WINDOWS_KEYS = {
    "chrome": r"Google\Chrome",
    "chromium": "Chromium",
    "edge": r"Microsoft\Edge",
    "firefox": "Mozilla",
}


@dataclass(frozen=True)
class Location:
    manifest: Path
    launcher: Path
    """A script that starts the host: a manifest's `path` takes no arguments."""
    registry_key: str | None = None
    """Under HKEY_CURRENT_USER, on Windows."""


def locate(browser: Browser, profile: Path | None, platform: str = sys.platform) -> Location:
    """`profile` is the folder given to the browser as --user-data-dir."""
    if browser == "brave" and platform in ("darwin", "win32"):
        browser, profile = "chrome", None  # there Brave always looks where Chrome does
    if profile and (browser == "firefox" or platform == "win32"):
        raise SetupError("Here one manifest serves all the browser's profiles. Omit --profile.")
    home = Path.home()
    if platform == "win32":
        folder = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "trigcore", browser)
        key = rf"Software\{_WINDOWS_KEYS[browser]}\NativeMessagingHosts\{NAME}"
        return Location(folder / f"{NAME}.json", folder / f"{NAME}.bat", key)
    if profile:
        folder = profile.absolute() / "NativeMessagingHosts"
    elif platform == "darwin":
        support = home / "Library/Application Support"
        folder = support / _MACOS_FOLDERS[browser] / "NativeMessagingHosts"
    elif browser == "firefox":
        folder = home / ".mozilla/native-messaging-hosts"
    else:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
        folder = config / _LINUX_FOLDERS[browser] / "NativeMessagingHosts"
    return Location(folder / f"{NAME}.json", folder / f"{NAME}.sh")


def install(
    browser: Browser, location: Location, extension_ids: Sequence[str], options: Sequence[str]
) -> None:
    """`options` are passed to `trigcore host` each time that the browser starts it."""
    manifest = {
        "name": NAME,
        "description": "trigcore: on-device trigger warnings",
        "path": str(location.launcher),
        "type": "stdio",
    } | _allowed(browser, extension_ids)
    command = [*own_command(), "host", *options]
    location.manifest.parent.mkdir(parents=True, exist_ok=True)
    location.launcher.write_bytes(os.fsencode(launcher_script(command)))
    location.launcher.chmod(0o755)
    location.manifest.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    if sys.platform == "win32" and location.registry_key:
        import winreg

        user = winreg.HKEY_CURRENT_USER
        winreg.SetValue(user, location.registry_key, winreg.REG_SZ, str(location.manifest))


def uninstall(location: Location) -> bool:
    """Whether the host was installed."""
    installed = location.manifest.exists()
    for path in (location.manifest, location.launcher):
        with suppress(FileNotFoundError):
            path.unlink()
    if sys.platform == "win32" and location.registry_key:
        import winreg

        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, location.registry_key)
    return installed


def launcher_script(command: Sequence[str], platform: str = sys.platform) -> str:
    if platform == "win32":
        quoted = " ".join(f'"{word}"' for word in command).replace("%", "%%")
        # Code page 65001 makes cmd read the paths below as UTF-8.
        return f"@echo off\r\nchcp 65001 <nul >nul\r\n{quoted}\r\n"
    return f"#!/bin/sh\nexec {shlex.join(command)}\n"


def _allowed(browser: Browser, extension_ids: Sequence[str]) -> dict[str, list[str]]:
    if browser == "firefox":
        _check_ids(extension_ids, r"[\w.-]*@[\w.-]+|\{[0-9A-Fa-f-]{36}\}", "name@domain or {UUID}")
        return {"allowed_extensions": list(extension_ids) or [FIREFOX_EXTENSION_ID]}
    _check_ids(extension_ids, "[a-p]{32}", "32 letters from a to p")
    ids = extension_ids or [CHROME_EXTENSION_ID]
    return {"allowed_origins": [f"chrome-extension://{id}/" for id in ids]}


def _check_ids(extension_ids: Sequence[str], pattern: str, form: str) -> None:
    for id in extension_ids:
        if not re.fullmatch(pattern, id):
            raise SetupError(f"{id!r} is not an extension id for this browser: expected {form}.")
