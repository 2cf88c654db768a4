"""The paper's preprocessing: from cleaned words to the lemmas that carry meaning."""

import re
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from trigcore.errors import needs_extra
from trigcore.text import Words, clean
from trigcore.text.links import LINK_PATTERN

NUMBER = "number"
CACHED_WORDS = 100_000

_WORD = re.compile(r"""[^ .,!?;:"'()-][^ ]*""")
_NUMBER = re.compile(r"\d+(?:st|nd|rd|th|'?s)?")
# Links, and character references that cleaning does not know.
_NOT_PROSE = re.compile(rf"\b{LINK_PATTERN}|&#?\w+;", re.ASCII | re.IGNORECASE)
# The endings of contractions are stop words, so only the word before them is kept.
_CLITICS = re.compile(r"(?:n't|'ll|'re|'ve|'d|'m|'s)+$")
_IRREGULAR = {
    "ain't": "be",
    "can't": "can",
    "cannot": "can",
    "dunno": "know",
    "gimme": "give",
    "gonna": "go",
    "gotta": "get",
    "lemme": "let",
    "shan't": "shall",
    "wanna": "want",
    "won't": "will",
    "y'all": "you",
}


class Lemmatiser:
    def __init__(self, stop_words: Collection[str]) -> None:
        with needs_extra("topics", "A topics model"):
            from simplemma import Lemmatizer
        self._dictionary = Lemmatizer(cache_max_size=0)
        self._stop_words = frozenset(stop_words)
        self._lemma = lru_cache(CACHED_WORDS)(self._look_up)

    def read(self, source: str, words: Words) -> tuple[list[str], NDArray[np.intp]]:
        """The lemmas of `words`, which is `clean(source)`, and the word that each came from."""
        lemmas = list(map(self._lemma, _WORD.findall(words.text())))
        kept = np.fromiter(map(bool, lemmas), bool, len(lemmas))
        if spans := [found.span() for found in _NOT_PROSE.finditer(source)]:
            for first, stop in words.table["start"].searchsorted(spans):
                kept[first:stop] = False
        origins = np.flatnonzero(kept)
        return [lemmas[origin] for origin in origins.tolist()], origins

    def lemmas(self, text: str) -> list[str]:
        return self.read(text, clean(text))[0]

    def _look_up(self, word: str) -> str:
        """Empty for a word that is dropped. Otherwise one word, which cleaning leaves as it is."""
        if _NUMBER.fullmatch(word):
            return NUMBER
        word = _IRREGULAR.get(word) or _CLITICS.sub("", word)
        if not word or word in self._stop_words:
            return ""
        for lemma in (self._dictionary.lemmatize(word, "en").lower(), word):
            again = clean(lemma)
            if len(again) == 1 and again.text() == lemma and _WORD.fullmatch(lemma):
                return "" if lemma in self._stop_words else lemma
        return ""
