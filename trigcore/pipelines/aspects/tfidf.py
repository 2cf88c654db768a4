"""TF-IDF, for training and tagging alike."""

from array import array
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.aspects.words import CACHED_WORDS, Preprocessing, bare, respellings

_UNKNOWN = -1


class Word(NamedTuple):
    normal: str
    columns: bytes
    """Its terms' columns as int32, since bytes join far faster than arrays."""
    indonesian: int
    """1 if it is, -1 if it is not, and 0 for a number."""


class Matrix(NamedTuple):
    """Sparse rows of unit length, in order of row and then column. The graphs take these fields."""

    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: NDArray[np.float32]
    height: NDArray[np.int64]

    def inputs(self) -> dict[str, NDArray[Any]]:
        return self._asdict()

    def only(self, wanted: NDArray[np.bool_]) -> "Matrix":
        """The same, with the other rows emptied."""
        kept = np.flatnonzero(wanted[self.rows])
        return Matrix(self.rows[kept], self.columns[kept], self.values[kept], self.height)


class Vectoriser:
    """A term counts once in a text, so repeating harmless words cannot drown the others."""

    def __init__(
        self, preprocessing: Preprocessing, idf: Mapping[str, float], lexicon: Collection[str]
    ) -> None:
        self._preprocessing = preprocessing
        self._column_of = {term: column for column, term in enumerate(idf)}
        self._idf = np.array(list(idf.values()))
        self._lexicon = frozenset(lexicon)
        self.read = lru_cache(CACHED_WORDS)(self._read)

    def _read(self, token: str) -> Word:
        spelling = self._preprocessing.spell(token)
        spellings, known = [spelling], self._knows(spelling)
        if not known:
            for guess in respellings(token, spelling):
                if all(map(self._knows, guess)):
                    spellings, known = guess, True
        normal = " ".join(map(self._preprocessing.normalise, spellings))
        found = map(self._column_of.get, self._preprocessing.terms(normal))
        columns = array("i", [column for column in found if column is not None])
        indonesian = 1 if known else -1 if spelling else 0
        return Word(normal, columns.tobytes(), indonesian)

    def _knows(self, spelling: str) -> bool:
        return spelling in self._lexicon or bare(spelling) in self._lexicon

    def matrix(self, texts: Sequence[Sequence[Word]]) -> Matrix:
        """A row for each text. Every sum runs within a row, so its neighbours cannot move it."""
        packed = [b"".join([word.columns for word in text]) for text in texts]
        pairs: list[str] = []
        pair_ends = []
        for text in texts:
            if len(text) > 1:
                pairs += self._preprocessing.pairs([word.normal for word in text])
            pair_ends.append(len(pairs))
        paired = np.fromiter(map(self._column_of.get, pairs, repeat(_UNKNOWN)), np.int64)

        # A cell is its row in the high half and its column in the low, so one sort finds repeats.
        firsts = np.arange(len(texts), dtype=np.int64) << 32
        of_words = firsts.repeat([len(each) // 4 for each in packed])
        of_words += np.frombuffer(b"".join(packed), np.int32)
        of_pairs = firsts.repeat(np.diff([0, *pair_ends]).astype(np.intp)) + paired
        cells = np.concatenate([of_words, of_pairs[paired != _UNKNOWN]])
        cells.sort()
        cells = cells[np.diff(cells, prepend=-1) > 0]
        rows, columns = cells >> 32, cells & 0xFFFFFFFF
        values = self._idf[columns]
        values /= np.sqrt(np.bincount(rows, values * values))[rows]
        return Matrix(rows, columns, values.astype(np.float32), np.array([len(texts)], np.int64))
