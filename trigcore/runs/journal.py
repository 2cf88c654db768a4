"""Files of JSONL results that only grow, so that a crash can damage only their last line."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from trigcore.runs.output import Output


class LineFile:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.end = sum(len(line) for _, line in self.lines() if _is_whole(line))
        """The offset after the last whole line."""

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Each with its offset."""
        offset = self.file.seek(0)
        for line in self.file:
            yield offset, line
            offset += len(line)

    def read(self, offset: int) -> bytes:
        self.file.seek(offset)
        return self.file.readline()

    def append(self, line: bytes) -> int:
        """Returns its offset."""
        if self.file.seek(0, os.SEEK_END) > self.end:
            self.file.truncate(self.end)  # a line that was cut short
        if self.end and self.read(self.end - 1) != b"\n":
            self.end += self.file.write(b"\n")
        self.file.seek(self.end)
        self.file.write(line)
        self.file.flush()
        self.end += len(line)
        return self.end - len(line)


class Journal(LineFile):
    """New results wait here while the output must stay as it is."""

    def __init__(self, output: Output) -> None:
        super().__init__(output.open_scratch(output.journal, "a+b"))
        self._path, self._start = output.journal, self.end

    def undo(self) -> None:
        """Forget what this run added."""
        self.end = self.file.truncate(self._start)

    def close(self) -> None:
        self.file.close()
        if not self.end:
            self._path.unlink(missing_ok=True)


def encoded(line: dict[str, object]) -> bytes:
    return f"{json.dumps(line)}\n".encode()


def _is_whole(line: bytes) -> bool:
    """An editor may save the last line without its line break."""
    with suppress(ValueError, RecursionError):
        return line.endswith(b"\n") or bool(json.loads(line))
    return False
