"""From a post to its words, and from a word to the terms that TF-IDF counts."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from trigcore.errors import needs_extra

Features = Literal["characters", "words", "stems"]
"""`stems` is the paper's, and `words` the same unstemmed. `characters` keeps the stop words, and
adds pairs of words and each word's character n-grams."""

GRAM_MARK, PAIR_MARK = ":", "+"
# Enough for a language's everyday words, in some tens of megabytes.
CACHED_WORDS = 50_000
# A longer run of letters is read as several words, which also bounds each cache entry.
_LONGEST_WORD = 40
_ACCENTS_AND_INVISIBLES = "\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff"
_TOKEN = re.compile(
    rf"""
    [ ]?                         # quicker than failing to match at each space
    (?: [Hh]ttps?:[!-~]+ | www\.[!-~]+ | @\w+ | &\#?\w+;
      | RT\b | USER\b | URL\b    # anonymised corpora stand USER and URL in for the real ones
      | \\x[0-9a-f]{{2}} | \\n   # and scraped ones spell out their bytes
      | (\#?\w[\w{_ACCENTS_AND_INVISIBLES}]{{0,{_LONGEST_WORD - 1}}})
    )
    """,
    re.VERBOSE,
)
_UNSPOKEN = re.compile(f"[#{_ACCENTS_AND_INVISIBLES}]")
_NOT_A_LETTER = re.compile(r"[\W\d_]")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
# In a short word or mid-word, a doubled letter is more likely English: `will`, `door`.
_DOUBLED_END = re.compile(r".{4,}(.)\1")
_CAPITALISED = re.compile(r"[A-Z][a-z]+")
_CLITICS = re.compile(r"^ku(?=\w{4})|(?<=\w{3})(?:ku|mu|nya|lah)$")
_STOP = re.compile(r"[,.!?:;\n]")
_GRAM_SIZES = (3, 4, 5)


def find_tokens(post: str) -> list[str]:
    """Words and hashtags as they were written, without mentions, links, RT or symbols."""
    return list(filter(None, _TOKEN.findall(post)))


def locate_tokens(post: str) -> list[tuple[int, int]]:
    """Where each of `find_tokens` starts and ends."""
    return [found.span(1) for found in _TOKEN.finditer(post) if found.lastindex]


def find_pauses(post: str) -> list[bool]:
    """Whether a stop parts each of `find_tokens` from the next."""
    gaps = pairwise(locate_tokens(post))
    return [bool(_STOP.search(post, end, start)) for (_, end), (start, _) in gaps] + [False]


def bare(word: str) -> str:
    """Without the pronouns and particles that Indonesian joins to a word."""
    return _CLITICS.sub("", word)


def respellings(token: str, spelling: str) -> Iterator[list[str]]:
    """The words that an unknown token may stand for: `bakarr`, `rumahnyaa`, `#BunuhMereka`."""
    if _DOUBLED_END.fullmatch(spelling):
        yield [spelling[:-1]]
    if token.startswith("#"):
        parts = [*map(str.lower, _CAPITALISED.findall(token))]
        if parts and "".join(parts) == spelling:
            yield parts


def fold(token: str) -> str:
    """Lower case, without accents, ornamental letter forms or a hashtag's mark."""
    if token.isascii():
        return token.lower().replace("#", "")
    return _UNSPOKEN.sub("", unicodedata.normalize("NFKD", token).lower())


@dataclass(frozen=True)
class Preprocessing:
    features: Features
    slang: Mapping[str, str]
    stop_words: Collection[str]

    def spell(self, token: str) -> str:
        """The token's plain letters. A number has none."""
        word = fold(token)
        if word in self.slang:  # which spells some words with digits
            return word
        letters = word if word.isalpha() else _NOT_A_LETTER.sub("", word)
        return _DRAWN_OUT.sub(r"\1", letters) if _DRAWN_OUT.search(letters) else letters

    def normalise(self, spelling: str) -> str:
        """The standard word, or words, that a spelling stands for."""
        return self.slang.get(spelling, spelling)

    def terms(self, normal: str) -> list[str]:
        words = normal.split()
        if self.features == "characters":
            return words + [
                GRAM_MARK + padded[span]
                for padded in [f"<{word}>" for word in words]
                for span in _gram_spans(len(padded))
            ]
        words = [word for word in words if word not in self.stop_words]
        if self.features == "stems":
            return [stem for stem in map(load_stemmer(), words) if stem]
        return words

    def pairs(self, normals: Iterable[str]) -> Iterable[str]:
        """The terms that span two tokens."""
        if self.features != "characters":
            return ()
        return map(PAIR_MARK.join, pairwise(filter(None, normals)))


@cache
def _gram_spans(length: int) -> list[slice]:
    return [slice(at, at + size) for size in _GRAM_SIZES for at in range(length - size + 1)]


@cache
def load_stemmer() -> Callable[[str], str]:
    with needs_extra("indonesian", "Stemming"):
        from Sastrawi.Stemmer.StemmerFactory import StemmerFactory
    # Sastrawi's own cache grows without limit.
    return lru_cache(CACHED_WORDS)(StemmerFactory().create_stemmer().delegatedStemmer.stem)
