"""An English model finds nothing in French. That must not pass for a clean result."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.pipelines.asides import Asides
from trigcore.text import WeightTable, Words, clean, unmask
from trigcore.text.links import LINK_PATTERN

# The text is cut into blocks. One is foreign if too few words are common ones in it and in the
# blocks within reach on either side.
BLOCK_WORDS = 8
LEAST_COMMON_SHARE = 0.5
_WIDE_REACH = 4
# Fewer words give a less certain share, so a single paragraph must fall further.
_LEAST_NARROW_SHARE = 0.3
_NARROW_REACH = 1
# A script without spaces gives whole clauses as words, so a long unknown word counts as several.
_WORD_BYTES = 8

# Lengths are in bytes of cleaned text, which hold about as much meaning in any script.
# A foreign stretch shorter than this is a song or a little dialogue; a longer one may be a scene.
SCENE_BYTES = 500
# A text is only partly judged if it passes any of these three limits.
LONGEST_STRETCH = 1500
MOST_IN_SCENES = 2500
MOST_FOREIGN_SHARE = 0.05
# In a text so short that `SCENE_BYTES` is much of it, this share is the limit.
MOST_OF_SHORT_TEXT = 1 / 3

# Quoted markup and web addresses are in no language.
_CODE = re.compile(rf'</?[\w:-]++(?:\s++[\w:-]++="[^"<>]*+")*+ ?/?>|{LINK_PATTERN}', re.A | re.I)


class LanguageCheck:
    def __init__(self, common_words: str, language: str = "the training works' language") -> None:
        self._language = language
        keys = clean(common_words).keys.copy()
        self._common = WeightTable(keys, np.ones((len(keys), 1), dtype=np.int8))

    def judge(self, document: Document, chapters: Sequence[Words]) -> InputError | None:
        """`chapters` are the document's, cleaned.

        Raises if the model can judge little or none of it. Returns the error if a part is foreign.
        """
        if not any(chapters):
            raise InputError("no-text", "There are no words to assess.")
        if isinstance(document, Asides):
            return None  # an English note among foreign menus must still be read
        stretches, total = self._foreign_stretches(chapters)
        if _is_too_foreign(stretches, total):  # rare, so only then is the text cleaned again
            text, removed = _CODE.subn(" ", document.text)
            if removed and (words := clean(unmask(text))):
                stretches, total = self._foreign_stretches([words])
        if 2 * stretches.sum() > total:
            message = f"The text is not in {self._language}, the model's only language."
            raise InputError("language", message)
        if _is_too_foreign(stretches, total):
            message = f"Part of the text is not in {self._language} and was not judged."
            return InputError("language", message)
        return None

    def _foreign_stretches(self, chapters: Sequence[Words]) -> tuple[NDArray[np.float64], float]:
        """The length of each run of foreign blocks, and of the whole text."""
        common, words, lengths = np.hstack([self._blocks(each) for each in chapters if each])

        def common_share(reach: int) -> NDArray[np.float64]:
            around = np.ones(2 * reach + 1)
            shares: NDArray[np.float64] = np.convolve(common, around) / np.convolve(words, around)
            return shares[reach:-reach]

        foreign = common_share(_WIDE_REACH) < LEAST_COMMON_SHARE
        foreign |= common_share(_NARROW_REACH) < _LEAST_NARROW_SHARE
        stretches = np.bincount(np.cumsum(~foreign)[foreign], weights=lengths[foreign])
        return stretches[stretches > 0].astype(np.float64), float(lengths.sum())

    def _blocks(self, words: Words) -> NDArray[np.int64]:
        """Three rows, with each block's common words, words and length."""
        bounds = np.arange(len(words) + 1)
        each_word = np.column_stack([bounds[:-1], bounds[1:]])
        common = self._common.sum_windows(words.keys, each_word)[:, 0]
        lengths = words.cleaned_lengths(each_word) + 1
        counts = np.where(common, 1, np.maximum(lengths // _WORD_BYTES, 1))
        firsts = bounds[:-1:BLOCK_WORDS]
        return np.array([np.add.reduceat(row, firsts) for row in (common, counts, lengths)])


def _is_too_foreign(stretches: NDArray[np.float64], total: float) -> bool:
    allowed = max(min(SCENE_BYTES, MOST_OF_SHORT_TEXT * total), MOST_FOREIGN_SHARE * total)
    return bool(
        stretches.max(initial=0) > LONGEST_STRETCH
        or stretches[stretches >= SCENE_BYTES].sum() > MOST_IN_SCENES
        or stretches.sum() > allowed
    )
