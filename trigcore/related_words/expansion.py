"""From a topic's name to weighted terms."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from trigcore.options import Topic
from trigcore.related_words.lexicon import Entry
from trigcore.related_words.matching import pattern_of
from trigcore.related_words.names import listed_in, meaningful
from trigcore.related_words.query import Part, Query
from trigcore.related_words.vocabulary import Vector, Vocabulary, split_words

Weights = dict[str, float]

# A name or a telling term weighs 1, before its frequency is allowed for.
SUPPORTING = 0.45
# One use of a word that the reader added must be at least `possible`, so it is never scaled down.
ADDED = 1.2
# The nearest words by vector: how many, the cosines that weigh nothing and in full, and that full
# weight without and with an entry of the lexicon.
NEIGHBOURS, NEIGHBOUR_COSINES, NEIGHBOUR, NEIGHBOUR_OF_ENTRY = 80, (0.3, 0.75), 0.8, 0.3
# The same for the entries that lend their terms to a name that has none: cancer's to "leukemia".
LENDERS, LENDER_COSINES, BORROWED = 2, (0.45, 0.8), 0.8
# What any car crash counts for under "fatal car crash", since the qualifier may go unsaid.
UNQUALIFIED = 0.7
# An entry's word counts for more the nearer it is to the entry's centre.
CENTRE_COSINES, CENTRE_FACTORS = (0, 1), (0.775, 1.275)
# A weight is divided by (1 + rate / COMMON) ** power: by the word's own rate, and then by the
# weighted rate of all its part's words, since a broad topic meets more of them by chance.
COMMON_WORD, WORD_POWER, COMMON_PART, PART_POWER = 5e-5, 0.35, 5e-4, 0.3
LEAST_WEIGHT = 0.03


class Expander:
    def __init__(self, vocabulary: Vocabulary, lexicon: Sequence[Entry]) -> None:
        self._vocabulary, self._lexicon = vocabulary, lexicon
        self._entries = {self._key(n.split()): entry for entry in lexicon for n in entry.names}

    def expand(self, topic: Topic) -> Query:
        whole = split_words(topic.name)
        listed = [whole] if self.entry_named(whole) else listed_in(topic.name)
        added = self._as_terms(topic.words, inflect=True)
        exclude = self._as_terms(topic.exclude, inflect=False)
        drafts = [each for words in listed for each in self._alternatives(words)]
        alternatives = [
            parts
            for draft in drafts
            if (parts := self._finished(draft, exclude, added if len(draft) == 1 else ()))
        ]
        if added and not drafts:
            alternatives.append(self._finished({topic.name: {}}, exclude, added))
        unknown = [w for words in listed for w in meaningful(words) if w not in self._vocabulary]
        # With words of her own, she has said what a strange name means.
        has_own = any(meaningful(term.split()) for term in added)
        is_understood = has_own or bool(listed and not unknown)
        return Query(
            topic.name,
            tuple(filter(None, alternatives)),
            added,
            exclude,
            tuple(dict.fromkeys(unknown)),
            can_clear=is_understood and any(alternatives),
        )

    def _alternatives(self, words: list[str]) -> Iterator[dict[str, Weights]]:
        """The name as a whole, and then its pieces together."""
        whole, pieces = self._related(words), list(self._pieces(meaningful(words)))
        *qualifiers, head = map(self.entry_named, pieces)
        if qualifiers and head and not any(qualifiers):
            whole = _heaviest(whole, _scaled(self._listed(head), UNQUALIFIED))
        yield {" ".join(words): whole}
        if qualifiers:
            yield {" ".join(piece): self._related(piece) for piece in pieces}

    def _pieces(self, words: list[str]) -> Iterator[list[str]]:
        """Single words, but for runs that name an entry: "fatal" and "car crash"."""
        while words:
            length = next((n for n in range(len(words), 1, -1) if self.entry_named(words[:n])), 1)
            yield words[:length]
            words = words[length:]

    def _related(self, words: list[str]) -> Weights:
        vector = self._vocabulary.vector(meaningful(words))
        if entry := self.entry_named(words):
            own = self._listed(entry)
            name = self._vocabulary.singular(" ".join(words))
            named = {} if self._vocabulary.lemma(name) in own else {name: 1.0}
            neighbours = self._neighbours(self._centre(entry), NEIGHBOUR_OF_ENTRY)
            return _heaviest(neighbours, named) | own
        spellings = self._spellings(words if len(meaningful(words)) > 1 else meaningful(words))
        return _heaviest(
            dict.fromkeys(spellings, 1.0),
            self._neighbours(vector, NEIGHBOUR),
            *self._borrowed(vector),
        )

    def _listed(self, entry: Entry) -> Weights:
        weights = dict.fromkeys(entry.supporting, SUPPORTING) | dict.fromkeys(entry.telling, 1.0)
        centre = self._centre(entry)
        for term in (term for term in weights if term in self._vocabulary):
            cosine = self._vocabulary.vector([term]) @ centre
            weights[term] *= float(np.interp(cosine, CENTRE_COSINES, CENTRE_FACTORS))
        return weights

    def _neighbours(self, vector: Vector, most: float) -> Weights:
        cosines = self._vocabulary.nearest(vector, NEIGHBOURS)
        weights = np.interp(list(cosines.values()), NEIGHBOUR_COSINES, (0, most))
        return dict(zip(cosines, weights.tolist(), strict=True))

    def _borrowed(self, vector: Vector) -> Iterator[Weights]:
        shares = np.interp(self._centres @ vector, LENDER_COSINES, (0, BORROWED))
        for n in np.argsort(-shares, kind="stable")[:LENDERS]:
            if share := float(shares[n]):
                yield _scaled(self._listed(self._lexicon[n]), share)

    def _finished(
        self, draft: dict[str, Weights], exclude: Sequence[str], added: Sequence[str]
    ) -> tuple[Part, ...]:
        """Empty if a part is left with no term."""
        parts = []
        for name, related in draft.items():
            weights = self._by_rarity(related) | dict.fromkeys(added, ADDED)
            kept = self._distinct(sorted(weights, key=lambda term: -weights[term]), exclude)
            words = {term: round(weights[term], 2) for term in kept}
            parts.append(Part(name, {t: w for t, w in words.items() if w >= LEAST_WEIGHT}))
        return tuple(parts) if all(part.words for part in parts) else ()

    def _by_rarity(self, weights: Weights) -> Weights:
        rates = np.array(list(map(self._vocabulary.rate, weights)))
        scaled = np.array(list(weights.values())) / (1 + rates / COMMON_WORD) ** WORD_POWER
        scaled /= (1 + scaled @ rates / COMMON_PART) ** PART_POWER
        return dict(zip(weights, scaled.tolist(), strict=True))

    def _distinct(self, terms: Iterable[str], exclude: Iterable[str]) -> Iterator[str]:
        """The first term of each pattern, unless it is excluded or an inflection of what is."""
        barred = {pattern_of(term, self._vocabulary) for term in exclude}
        seen = set()
        for term in terms:
            pattern = pattern_of(term, self._vocabulary)
            if pattern not in seen and barred.isdisjoint(
                [pattern, (self._vocabulary.lemma(term),)]
            ):
                seen.add(pattern)
                yield term

    def _as_terms(self, texts: Iterable[str], inflect: bool) -> tuple[str, ...]:
        """What the reader typed. Adding "crashed" adds every inflection; excluding it does not."""
        phrases = filter(None, map(split_words, texts))
        terms = (
            term
            for words in phrases
            for term in (self._spellings(words) if inflect else [" ".join(words)])
        )
        return tuple(dict.fromkeys(map(self._vocabulary.singular, terms)))

    def _spellings(self, words: list[str]) -> list[str]:
        """Terms that match the words in any inflection."""
        term = " ".join(words)
        if words[-1] in self._vocabulary:
            return [self._vocabulary.lemma(term)]
        stem = term.removesuffix("'s").removesuffix("s")
        return list(filter(None, dict.fromkeys([term, stem, f"{stem}s", f"{stem}'s"])))

    def _key(self, words: list[str]) -> tuple[str, ...]:
        """The same for "child death" and "the deaths of children"."""
        return tuple(sorted(map(self._vocabulary.singular, meaningful(words))))

    def entry_named(self, words: list[str]) -> Entry | None:
        return self._entries.get(self._key(words))

    def _centre(self, entry: Entry) -> Vector:
        return self._vocabulary.vector(entry.telling)

    @cached_property
    def _centres(self) -> Vector:
        centres = [self._centre(entry) for entry in self._lexicon]
        return np.array(centres or [self._vocabulary.vector([])])


def _scaled(weights: Weights, factor: float) -> Weights:
    return {term: factor * weight for term, weight in weights.items()}


def _heaviest(*several: Weights) -> Weights:
    united: Weights = {}
    for weights in several:
        united |= {term: max(w, united.get(term, 0)) for term, w in weights.items()}
    return united
