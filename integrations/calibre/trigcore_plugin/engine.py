"""The `trigcore` command, as a process: Calibre's Python cannot import the package."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

SCHEMA = 1
WRONG_CALL = 2
# These point at Calibre's own Python and libraries, which would break trigcore's.
CALIBRE_VARIABLES = (
    *("CALIBRE_", "PYTHON", "QT_", "QTWEBENGINE", "LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_"),
    *("FONTCONFIG_", "OPENSSL_", "SSL_CERT_"),
)

Result = dict[str, Any]


class EngineError(Exception):
    """No book can be assessed until the settings or the installation change."""


@dataclass(frozen=True)
class Engine:
    command: str = "trigcore"
    model: str = "default"
    sensitivity: str = "normal"
    thorough: bool = False

    def tag(self, paths: list[str], abort: Event) -> Iterator[tuple[str, Result]]:
        """Each path with its result, until `abort` is set."""
        unanswered = dict.fromkeys(paths)
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as messages:
            with self._start(
                ["tag", "--format", "jsonl"], paths, messages.fileno(), abort
            ) as process:
                try:
                    for result in self._results(process):
                        del unanswered[result["id"]]
                        yield result["id"], result
                except BaseException:
                    process.kill()
                    raise
            messages.seek(0)
            complaint = messages.read().strip()
        if abort.is_set() or not unanswered:
            return
        if process.returncode == WRONG_CALL:
            raise EngineError(complaint or f"{self.command} refused the call.")
        if len(paths) == 1:
            last_line = complaint.rpartition("\n")[2]
            message = f"trigcore gave no answer (exit status {process.returncode}). {last_line}"
            yield paths[0], failure(message.strip())
            return
        # One book may have crashed it. Alone, it cannot take the others with it.
        for path in unanswered:
            if not abort.is_set():
                yield from self.tag([path], abort)

    def mark(self, path: str, copy: Path, abort: Event) -> str | None:
        """Writes the copy, if it can. Returns the reason if the book was not read whole."""
        with self._start(["mark", f"--output={copy}"], [path], subprocess.STDOUT, abort) as process:
            said = process.communicate()[0].decode(errors="replace").strip()
        if process.returncode == WRONG_CALL:
            raise EngineError(said or f"{self.command} refused the call.")
        if not process.returncode and copy.exists():
            return None
        # The user never sees the temporary files that the message names.
        said = " ".join(said.replace(f"{path}: ", "").replace(str(copy), "the copy").split())
        return said or f"trigcore gave no answer (exit status {process.returncode})."

    def _start(
        self, action: list[str], paths: list[str], messages: int, abort: Event
    ) -> subprocess.Popen[bytes]:
        options = [f"--model={Path(self.model).expanduser()}", f"--sensitivity={self.sensitivity}"]
        if self.thorough:
            options.append("--thorough")
        try:
            process = subprocess.Popen(
                [self._program(), *action, *options, *paths],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=messages,
                env={k: v for k, v in os.environ.items() if not k.startswith(CALIBRE_VARIABLES)},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise EngineError(f"{self.command} could not be started: {error.strerror}.") from error
        Thread(target=_kill_on, args=(abort, process), daemon=True).start()
        return process

    def _program(self) -> str:
        # A desktop launcher's PATH often lacks the folder that pipx and uv install to.
        folders = os.pathsep.join([*os.get_exec_path(), str(Path.home() / ".local" / "bin")])
        if program := shutil.which(str(Path(self.command).expanduser()), path=folders):
            return program
        raise EngineError(
            f"The command {self.command} was not found. Install trigcore, then give the"
            " command's full path in the plugin's settings."
        )

    def _results(self, process: subprocess.Popen[bytes]) -> Iterator[Result]:
        for line in process.stdout or ():
            if not line.endswith(b"\n"):  # it died while writing
                return
            try:
                result = json.loads(line)
                schema = result["schema"]
            except (ValueError, LookupError, TypeError):
                raise EngineError(f"{self.command} does not answer as trigcore does.") from None
            if schema != SCHEMA:
                raise EngineError("This trigcore needs a newer version of the plugin.")
            yield result


def failure(message: str) -> Result:
    return {"status": "error", "error": {"message": message}}


def _kill_on(abort: Event, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        if abort.wait(0.2):
            process.kill()
            return
