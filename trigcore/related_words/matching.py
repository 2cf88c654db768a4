"""Where in a text a set of terms occurs. A term is a word or a phrase."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trigcore.related_words.vocabulary import ARTICLE, PRONOUN, Keys, Vocabulary, keys_of
from trigcore.text import find_rows

Indices = NDArray[np.intp]

_ARTICLE_KEY, _PRONOUN_KEY = keys_of([ARTICLE, PRONOUN])
_MIXER = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Hits:
    """Each occurrence's term, first word and last word; ordered by term, then by place."""

    terms: Indices
    firsts: Indices
    lasts: Indices

    def where(self, kept: NDArray[np.bool_]) -> "Hits":
        return Hits(self.terms[kept], self.firsts[kept], self.lasts[kept])

    def within(self, others: "Hits") -> NDArray[np.bool_]:
        """Which lie wholly within one of `others`."""
        order = others.firsts.argsort()
        reached = np.append(-1, np.maximum.accumulate(others.lasts[order]))
        before = others.firsts[order].searchsorted(self.firsts, "right")
        covered: NDArray[np.bool_] = reached[before] >= self.lasts
        return covered


def pattern_of(term: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """What a term matches. Terms with one pattern are the same term."""
    words = term.split()
    if len(words) == 1:
        return (term,)
    return tuple(lemma for lemma in map(vocabulary.lemma, words) if lemma != ARTICLE)


class Matcher:
    """A word matches itself, and every word that it is the lemma of.

    A phrase matches in any inflection, and across articles and pronouns: "break leg" is in "broke
    her leg". A pronoun in the phrase stands for any: "hit him" is in "hits me".
    """

    def __init__(self, terms: Sequence[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        patterns = [pattern_of(term, vocabulary) for term in terms]
        distinct = {pattern: n for n, pattern in enumerate(dict.fromkeys(patterns))}
        self.numbers = {t: distinct[pattern] for t, pattern in zip(terms, patterns, strict=True)}
        """What `Hits.terms` holds for each term."""
        self.size = len(distinct)
        shapes: dict[tuple[int, bool], list[tuple[str, ...]]] = {}
        for pattern in filter(None, distinct):
            shapes.setdefault((len(pattern), PRONOUN in pattern), []).append(pattern)
        self._tables = {}
        for (length, has_pronoun), alike in shapes.items():
            keys = _run_keys(keys_of([word for each in alike for word in each]), length)[::length]
            order = keys.argsort()
            numbers = np.array([distinct[pattern] for pattern in alike])
            self._tables[length, has_pronoun] = keys[order], numbers[order]

    def find(self, keys: Keys) -> Hits:
        """`keys` are those of the text's words."""
        lemmas = self._vocabulary.lemma_keys(keys)
        with_pronouns = np.flatnonzero(lemmas != _ARTICLE_KEY)
        without_pronouns = with_pronouns[lemmas[with_pronouns] != _PRONOUN_KEY]
        found = [np.empty((3, 0), np.intp)]
        for (length, has_pronoun), (known, numbers) in self._tables.items():
            readings = [(lemmas, with_pronouns if has_pronoun else without_pronouns)]
            if length == 1:
                readings.append((keys, np.flatnonzero(keys != lemmas)))
            for read, places in readings:
                rows = find_rows(known, _run_keys(read[places], length))
                at = np.flatnonzero(rows >= 0)
                found.append(np.array([numbers[rows[at]], places[at], places[at + length - 1]]))
        hits = np.hstack(found)
        return Hits(*hits[:, np.lexsort((hits[1], hits[0]))])


def _run_keys(keys: Keys, length: int) -> Keys:
    """A key for each run of `length` words."""
    count = max(len(keys) - length + 1, 0)
    mixed = keys[:count]
    for step in range(1, length):
        mixed = mixed * np.uint64(_MIXER) + keys[step : step + count]
    return mixed
