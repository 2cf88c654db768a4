"""An English model finds nothing in French. That must not pass for a clean result."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.text import WeightTable, Windows, Words, clean

LEAST_COMMON_SHARE = 0.5
# Foreign text shorter than this is a song or an exchange of dialogue; longer, it may be a scene.
LONGEST_ASIDE = 1500
_WINDOW = 80, 0


class LanguageCheck:
    def __init__(self, common_words: str, language: str = "the training works' language") -> None:
        self._language = language
        keys = clean(common_words).keys.copy()
        self._common = WeightTable(keys, np.ones((len(keys), 1), dtype=np.int8))

    def is_foreign(self, words: Words, windows: Windows) -> NDArray[np.bool_]:
        common = self._common.sum_windows(words.keys, windows)[:, 0]
        return common < LEAST_COMMON_SHARE * (windows[:, 1] - windows[:, 0])

    def judge(self, document: Document, chapters: Sequence[Words]) -> InputError | None:
        """`chapters` are the document's, cleaned. Raises if the model can judge none of it."""
        cut = [(words, words.windows(*_WINDOW)) for words in chapters if words]
        if not cut:
            raise InputError("no-text", "There are no words to assess.")
        return judge_language(
            np.concatenate([self.is_foreign(*each) for each in cut]),
            np.concatenate([words.cleaned_lengths(windows) for words, windows in cut]),
            self._language,
        )


def judge_language(
    foreign: NDArray[np.bool_], lengths: NDArray[np.int64], language: str = "English"
) -> InputError | None:
    """Raise if the windows are mostly foreign; return the error if a long stretch is."""
    if 2 * lengths[foreign].sum() > lengths.sum():
        raise InputError("language", f"The text is not in {language}, the model's only language.")
    stretches = np.bincount(np.cumsum(~foreign), weights=lengths * foreign)
    if stretches.max() > LONGEST_ASIDE:
        return InputError("language", f"Part of the text is not in {language} and was not judged.")
    return None
