"""Which earlier results have a counterpart in this run. In arrays, since there may be millions."""

import os
from array import array
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document, Unreadable
from trigcore.readers import Loaded
from trigcore.result import Result, Status

_RANKS: dict[Status, int] = {"ok": 2, "partial": 1, "error": 0}
_NO_KEY = 0


class Entry(NamedTuple):
    """One input, and how well it was assessed."""

    id: str
    status: Status
    digest: str = ""
    problem: str | None = None

    @classmethod
    def of(cls, result: Result) -> "Entry":
        problem = result.error.message if result.error else None
        # Results without a fingerprint are from a version whose digests cannot be compared.
        return cls(result.id, result.status, result.digest if result.fingerprint else "", problem)

    @classmethod
    def at_best(cls, loaded: Loaded) -> "Entry":
        """The best that tagging this input could give."""
        if isinstance(loaded, Unreadable):
            return cls(loaded.id, "error", problem=loaded.error.message)
        return cls(loaded.id, "ok", digest_of(loaded))


def digest_of(loaded: Loaded) -> str:
    """Empty if it has none."""
    with suppress(MemoryError):  # the tagger will report it
        return loaded.digest if isinstance(loaded, Document) else ""
    return ""


class Ledger:
    """`spell` turns an id into the form in which a report gives it back."""

    def __init__(self, entries: Iterable[Entry] = (), spell: Callable[[str], str] = str) -> None:
        self._spell = spell
        self._ids, self._digests, self._ranks = array("q"), array("q"), array("b")
        self.first_error: Entry | None = None
        for entry in entries:
            self.add(entry)

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, entry: Entry) -> None:
        # A file's relative and absolute paths are one id. `Path` would be several times slower.
        self._ids.append(hash(os.path.abspath(self._spell(entry.id))))  # noqa: PTH100
        self._digests.append(hash(entry.digest) if entry.digest else _NO_KEY)
        self._ranks.append(_RANKS[entry.status])
        if entry.status == "error" and not self.first_error:
            self.first_error = entry

    def left_out_by(self, run: "Ledger", id_at: Callable[[int], str]) -> list[int]:
        """The positions of the entries for which `run` has none that is as good.

        Each entry needs a counterpart of its own: the same input, or else the same text under a
        new name, or else a changed text under the same name. `id_at` gives an entry's id.
        """
        ids, digests, ranks = map(np.asarray, (self._ids, self._digests, self._ranks))
        new_ids, new_digests, new_ranks = map(np.asarray, (run._ids, run._digests, run._ranks))
        is_left, is_free = np.ones(len(self), bool), np.ones(len(run), bool)

        def pair_off(keys: NDArray[np.int64], new_keys: NDArray[np.int64]) -> None:
            for rank in _RANKS.values():
                old = np.flatnonzero(is_left & (ranks == rank) & (keys != _NO_KEY))
                new = np.flatnonzero(is_free & (new_ranks >= rank))
                is_left[old[_paired(keys[old], new_keys[new])]] = False
                is_free[new[_paired(new_keys[new], keys[old])]] = False

        pair_off(ids ^ digests, new_ids ^ new_digests)
        moved = np.where(is_left & np.isin(digests, new_digests[is_free]), digests, _NO_KEY)
        for position in np.flatnonzero(moved):
            if os.path.exists(id_at(int(position))):  # noqa: PTH110 (Path.exists can raise)
                moved[position] = _NO_KEY  # the file was copied, and still needs its result
        pair_off(moved, new_digests)
        # Results do not name their corpus, and two corpora may use the same ids. Rows count as
        # edited only if no fewer inputs are unchanged, and no id is both unchanged and left over.
        changed = np.flatnonzero(is_left & (digests != _NO_KEY) & np.isin(ids, new_ids[is_free]))
        rows = [int(position) for position in changed if not _names_a_file(id_at(int(position)))]
        if rows and (len(rows) > (~is_left).sum() or np.isin(ids[is_left], ids[~is_left]).any()):
            ids = ids.copy()
            ids[rows] = _NO_KEY
        pair_off(ids, new_ids)
        return np.flatnonzero(is_left).tolist()


def _names_a_file(id: str) -> bool:
    """Whether it is a book's path, or `FILE:N` for a row that has no id of its own."""
    return os.path.exists(id) or os.path.isfile(id.rpartition(":")[0])  # noqa: PTH110, PTH113


def _paired(keys: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.intp]:
    """The positions of the keys that find an equal among `others`, each of which is used once."""
    order, others = keys.argsort(kind="stable"), np.sort(others)
    keys = keys[order]
    repeats = np.arange(len(keys)) - keys.searchsorted(keys)
    return order[repeats < others.searchsorted(keys, "right") - others.searchsorted(keys)]
