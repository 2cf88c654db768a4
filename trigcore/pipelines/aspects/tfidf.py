"""TF-IDF, for training and tagging alike."""

from array import array
from collections.abc import Collection, Mapping, Sequence, Sized
from functools import lru_cache
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.aspects.words import (
    CACHED_WORDS,
    PAIR_MARK,
    Preprocessing,
    bare,
    respellings,
)

Ints = NDArray[np.int64]
# A pair reaches across a token with no letters, which is skipped.
_UNKNOWN, _SKIPPED = -1, -2


class Word(NamedTuple):
    normal: str
    columns: bytes
    """Its terms' columns as int32, since bytes join far faster than arrays."""
    indonesian: int
    """1 if it is, -1 if it is not, and 0 for a number."""
    pairing: int = _UNKNOWN
    """Its number among the words that the model knows in pairs."""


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


class _Pairs:
    """Finds the terms of `Preprocessing.pairs` by number, for a whole batch at once."""

    def __init__(self, column_of: Mapping[str, int]) -> None:
        self._numbers: dict[str, int] = {}
        self._columns: dict[int, int] = {}
        for term, column in column_of.items():
            if PAIR_MARK in term:
                first, _, second = term.partition(PAIR_MARK)
                self._columns[self._add(first) << 32 | self._add(second)] = column

    def number(self, normal: str) -> int:
        return self._numbers.get(normal, _UNKNOWN) if normal else _SKIPPED

    def find(self, words: Sequence[Word], rows: Ints) -> tuple[Ints, Ints]:
        """The row and column of each known pair, given each word's row."""
        numbers = np.fromiter(map(attrgetter("pairing"), words), np.int64, len(words))
        kept = numbers != _SKIPPED
        rows, numbers = rows[kept], numbers[kept]
        keys = numbers[:-1] << 32 | numbers[1:]  # negative if either is unknown
        asked = np.flatnonzero((keys >= 0) & (rows[:-1] == rows[1:]))
        found = map(self._columns.get, keys[asked].tolist(), repeat(_UNKNOWN))
        columns = np.fromiter(found, np.int64, len(asked))
        return rows[asked[columns >= 0]], columns[columns >= 0]

    def _add(self, normal: str) -> int:
        return self._numbers.setdefault(normal, len(self._numbers))


class Vectoriser:
    """A term counts once in a text, so repeating harmless words cannot drown the others."""

    def __init__(
        self, preprocessing: Preprocessing, idf: Mapping[str, float], lexicon: Collection[str]
    ) -> None:
        self._preprocessing = preprocessing
        self._column_of = {term: column for column, term in enumerate(idf)}
        self._idf = np.array(list(idf.values()))
        self._lexicon = frozenset(lexicon)
        self._pairs = _Pairs(self._column_of)
        self._word = lru_cache(CACHED_WORDS)(self._look_up)  # many spellings share one
        self.read = lru_cache(CACHED_WORDS)(self._read)

    def _read(self, token: str) -> Word:
        spelling = self._preprocessing.spell(token)
        spellings, known = [spelling], self._knows(spelling)
        if not known:
            for guess in respellings(token, spelling):
                if all(map(self._knows, guess)):
                    spellings, known = guess, True
        normal = " ".join(map(self._preprocessing.normalise, spellings))
        return self._word(normal, 1 if known else -1 if spelling else 0)

    def _look_up(self, normal: str, indonesian: int) -> Word:
        found = map(self._column_of.get, self._preprocessing.terms(normal))
        columns = array("i", [column for column in found if column is not None])
        return Word(normal, columns.tobytes(), indonesian, self._pairs.number(normal))

    def _knows(self, spelling: str) -> bool:
        return spelling in self._lexicon or bare(spelling) in self._lexicon

    def matrix(self, texts: Sequence[Sequence[Word]]) -> Matrix:
        """A row for each text. Every sum runs within a row, so its neighbours cannot move it."""
        words = list(chain.from_iterable(texts))
        word_rows = np.arange(len(texts), dtype=np.int64).repeat(_lengths(texts))
        pair_rows, pair_columns = self._pairs.find(words, word_rows)
        packed = list(map(attrgetter("columns"), words))

        # A cell is its row in the high bits and its column in the low, so one sort finds repeats.
        bits = len(self._idf).bit_length()
        narrow = np.int32 if len(texts) << bits < 1 << 31 else np.int64  # sorts twice as fast
        of_words: NDArray[Any] = (word_rows << bits).astype(narrow).repeat(_lengths(packed) // 4)
        of_words += np.frombuffer(b"".join(packed), np.int32)
        cells = np.concatenate([of_words, (pair_rows << bits | pair_columns).astype(narrow)])
        cells.sort()
        cells = cells.compress(np.diff(cells, prepend=narrow(-1)) > 0).astype(np.int64)
        rows, columns = cells >> bits, cells & (1 << bits) - 1
        values = self._idf[columns]
        values /= np.sqrt(np.bincount(rows, values * values))[rows]
        return Matrix(rows, columns, values.astype(np.float32), np.array([len(texts)], np.int64))


def _lengths(items: Sequence[Sized]) -> NDArray[np.intp]:
    return np.fromiter(map(len, items), np.intp, len(items))
