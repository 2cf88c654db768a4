"""The output of a resumed run. A crash at any moment leaves it with all that it had.

While the run's lines agree with the file's, nothing is written, and past its end they are
appended. Once one differs, the file is left alone: new lines go to a journal, which a later run
can use too, and the finished file takes the old one's place in one step.
"""

import os
from array import array
from typing import NewType

from trigcore.runs.journal import Journal, LineFile
from trigcore.runs.output import Output

Place = NewType("Place", int)
"""A line's offset in the output, or the bitwise complement of its offset in the journal."""


class Store:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.lines = LineFile(output.file)
        self.journal = Journal(output) if output.journal.exists() else None
        self._agreed = 0
        """How many bytes at the output's start this run would have written too."""
        self._rest = array("q")
        """The place of each of this run's lines after those bytes."""

    def read(self, place: int) -> bytes:
        return self._open_journal().read(~place) if place < 0 else self.lines.read(place)

    def write(self, line: bytes, place: Place | None = None) -> None:
        """The next line. `place` is where it is stored already, if it is."""
        if not self._rest and self._agreed == self.lines.end:
            self.lines.append(line)
            self._agreed = self.lines.end
        elif not self._rest and self.read(self._agreed) == line:
            self._agreed += len(line)
        else:
            self._rest.append(~self._open_journal().append(line) if place is None else place)

    def finish(self) -> None:
        file = self.output.file
        if self._rest:
            with self.output.replacing() as finished:
                file.seek(0)
                while finished.tell() < self._agreed:
                    finished.write(file.readline())
                finished.writelines(map(self.read, self._rest))
        else:
            file.truncate(self._agreed)
            os.fsync(file.fileno())
        self.close()
        self.output.remove_scratch()

    def close(self) -> None:
        if self.journal:
            self.journal.close()

    def _open_journal(self) -> Journal:
        if self.journal is None:
            self.journal = Journal(self.output)
        return self.journal
