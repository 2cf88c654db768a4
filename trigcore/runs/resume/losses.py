"""An earlier result with no input: was the input removed, or is the call wrong?"""

import os
from array import array
from collections.abc import Sequence
from pathlib import Path

from trigcore.errors import SetupError
from trigcore.readers import Listing
from trigcore.readers.formats import is_book_name
from trigcore.runs.output import is_missing
from trigcore.runs.resume.earlier import Earlier, id_key

# More rows than this gone together look like a corpus that was left out or cut short.
LONGEST_GAP = 100


class Losses:
    def __init__(self, earlier: Earlier, paths: Sequence[str], output: os.stat_result) -> None:
        self._earlier = earlier
        self._paths = paths
        self._output = output
        self._id_keys = array("q")

    def note(self, id: str) -> None:
        if self._earlier:
            self._id_keys.append(id_key(id))

    def count_allowed(self) -> int:
        """How many results are dropped. Raises `SetupError` unless all their inputs are gone."""
        total = len(self._earlier)
        folders = [_absolute(path) for path in self._paths if os.path.isdir(path)]  # noqa: PTH112
        dropped, gap, previous = 0, 0, -1
        for row, id, is_renamed in self._earlier.not_among(self._id_keys):
            if _may_exist(id):
                raise SetupError(f"The result for {id} would be lost: this call leaves it out.")
            if is_renamed:
                continue
            dropped += 1
            if is_book_name(id) and any(map(_absolute(id).is_relative_to, folders)):
                continue
            gap, previous = gap + 1 if row == previous + 1 else 1, row
            is_cut_short = "-" in self._paths and row == total - 1
            if gap > min(LONGEST_GAP, total / 2) or is_cut_short:
                raise SetupError(f"Results such as {id} would be lost: they have no input.")
        for path in self._paths if dropped else ():
            if all(map(is_missing, Listing([path], self._output))):
                raise SetupError(f"There is nothing to tag at {path}, so results would be lost.")
        return dropped


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (it follows no links, like the ids)


def _may_exist(id: str) -> bool:
    try:
        return not Path(id).is_dir() and bool(Path(id).stat())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False
    except OSError:  # as in a folder that cannot be read today
        return is_book_name(id)
