"""The output of a resumed run, which a crash at any moment leaves with all that it had.

While the run's lines agree with the file's, nothing is written, and past its end they are
appended. Once one differs, the file is left alone: new lines go to a journal, which a later run
can use too, and the finished file takes the old one's place in one step.
"""

import os
import shutil
from array import array
from collections.abc import Iterator
from typing import BinaryIO, NewType

from trigcore.runs.output import Output

Place = NewType("Place", int)
"""A line's offset in the output, or the complement of its offset in the journal."""


class Store:
    def __init__(self, output: Output) -> None:
        self.output = output
        self._journal = output.journal.open("a+b") if output.journal.exists() else None
        self._journal_start = self._journal_end = _end_of_lines(self._journal)
        self._end = _end_of_lines(output.file)
        self._agreed = 0
        """How many of the output's bytes this run would have written too."""
        self._rest = array("q")
        """The place of each line after those."""

    def lines(self) -> Iterator[tuple[Place, bytes]]:
        """The output's, then the journal's, without a torn last one."""
        for file in filter(None, (self.output.file, self._journal)):
            offset = file.seek(0)
            for line in file:
                if line.endswith(b"\n"):
                    yield Place(~offset if file is self._journal else offset), line
                offset += len(line)

    def read(self, place: int) -> bytes:
        file = self._open_journal() if place < 0 else self.output.file
        file.seek(max(place, ~place))
        return file.readline()

    def write(self, line: bytes, place: Place | None = None) -> None:
        """The next line. `place` is where it is stored already, if it is."""
        if not self._rest and self._agreed == self._end:
            self._agreed = self._end = _append(self.output.file, self._end, line)
        elif not self._rest and self.read(self._agreed) == line:
            self._agreed += len(line)
        elif place is None:
            self._rest.append(~self._journal_end)
            self._journal_end = _append(self._open_journal(), self._journal_end, line)
        else:
            self._rest.append(place)

    def finish(self) -> None:
        if self._rest:
            self._replace()
        else:
            self.output.file.truncate(self._agreed)
            os.fsync(self.output.file.fileno())
        self.close()
        self.output.remove_scratch()

    def undo(self) -> None:
        """Forget what this run added to the journal."""
        if self._journal:
            self._journal.truncate(self._journal_start)
            self.close()
        if not self._journal_start:
            self.output.remove_scratch()

    def close(self) -> None:
        if self._journal:
            self._journal.close()

    def _open_journal(self) -> BinaryIO:
        if self._journal is None:
            self._journal = self.output.journal.open("a+b")
            shutil.copymode(self.output.target, self.output.journal)  # results can be private
        return self._journal

    def _replace(self) -> None:
        output = self.output
        try:
            with output.replacement.open("wb") as finished:
                shutil.copymode(output.target, output.replacement)
                output.file.seek(0)
                while finished.tell() < self._agreed:
                    finished.write(output.file.readline())
                finished.writelines(map(self.read, self._rest))
                finished.flush()
                os.fsync(finished.fileno())
            if os.name == "nt":
                output.file.close()  # Windows replaces no file that is open
            output.replacement.replace(output.target)
        finally:
            output.replacement.unlink(missing_ok=True)


def _end_of_lines(file: BinaryIO | None) -> int:
    if file is None:
        return 0
    file.seek(0)
    return sum(len(line) for line in file if line.endswith(b"\n"))


def _append(file: BinaryIO, end: int, line: bytes) -> int:
    if file.seek(0, os.SEEK_END) > end:
        file.truncate(end)  # a torn line
        file.seek(end)
    file.write(line)
    file.flush()
    return end + len(line)
