"""Searches documents for a set of topics."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from trigcore.document import Chapter, Document
from trigcore.errors import InputError
from trigcore.options import Options
from trigcore.pipelines import Assessment
from trigcore.pipelines.layout import Layout, join_overlapping
from trigcore.related_words.density import NEAR, SEGMENT_WORDS, Floats, density
from trigcore.related_words.matching import Hits, Indices, Matcher
from trigcore.related_words.query import Part, Query
from trigcore.related_words.tables import Tables
from trigcore.related_words.vocabulary import Keys, split_words
from trigcore.result import Finding, Passage
from trigcore.runtime.workers import Workers
from trigcore.text import find_rows

# The density whose score is one half.
HALF_SCORE = 2.5
# A lighter term does not lengthen a passage that has a heavier one.
EDGE_WEIGHT = 0.1
# A passage goes on through this many segments without a term.
LULL = 3
# A long text has more chance clusters, so past this many words a warning needs a greater density.
# `possible` does not, so length never hides a scene.
LONG_WORDS, LENGTH_POWER = 5000, 0.1
# The score at which the author's tags make a topic `possible`.
TAG_THRESHOLD = 0.25


class _Text(NamedTuple):
    hits: Hits
    segment_of: Indices
    """For each word."""
    segments: int


class Search:
    """Safe to share between threads."""

    def __init__(self, queries: Sequence[Query], tables: Tables) -> None:
        self._tables = tables
        terms = [
            term for query in queries for term in (*_terms_of(query), *query.words, *query.exclude)
        ]
        names = [tables.vocabulary.singular(" ".join(split_words(q.name))) for q in queries]
        matcher = self._matcher = Matcher([*terms, *names, *tables.idioms], tables.vocabulary)
        self._topics = [
            _Topic(query, matcher.numbers[name], matcher, tables.idioms)
            for query, name in zip(queries, names, strict=True)
        ]

    def assess(self, document: Document, options: Options, workers: Workers) -> Assessment:
        """A topic whose absence the search cannot vouch for gets no score, and so is "unknown"."""
        layout = Layout(document, SEGMENT_WORDS, 0)
        thresholds = self._tables.thresholds[options.sensitivity]
        story, tags = self._read(layout), self._read(_layout_of_tags(document))
        is_english = self._is_english(document, layout)
        scores: dict[str, float] = {}
        findings = []
        for topic in workers.track(self._topics):
            name = topic.query.name
            by_segment, heaviest = topic.score(story)
            score = float(by_segment.max(initial=0))
            if score >= thresholds["possible"]:
                passages = _passages(layout, by_segment, heaviest, thresholds["possible"])
                findings.append(Finding.from_passages(name, score, passages, document.characters))
            elif topic.is_in(tags):
                findings.append(Finding(name, score, (), share=0.0))
            elif not (is_english and topic.query.can_clear):
                continue
            scores[name] = score
        findings.sort(key=lambda finding: -finding.score)
        least = _for_length(thresholds["found"], max(len(story.segment_of), options.book_words))
        found = sum(finding.score >= least for finding in findings)
        return Assessment(scores, tuple(findings[:found]), 1.0, possible=tuple(findings[found:]))

    def _read(self, layout: Layout) -> _Text:
        if not len(layout):
            return _Text(Hits(*np.empty((3, 0), np.intp)), np.empty(0, np.intp), 0)
        hits = self._matcher.find(np.concatenate([each.words.keys for each in layout.chapters]))
        sizes = np.concatenate([np.diff(each.windows)[:, 0] for each in layout.chapters])
        return _Text(hits, np.repeat(np.arange(len(layout)), sizes), len(layout))

    def _is_english(self, document: Document, layout: Layout) -> bool:
        """The model beside it may be one for another language."""
        with suppress(InputError):
            return not self._tables.language.judge(document, [c.words for c in layout.chapters])
        return False


class _Topic:
    """A query, with its terms as the matcher numbers them."""

    def __init__(self, query: Query, name: int, matcher: Matcher, idioms: Sequence[str]) -> None:
        def numbers(terms: Sequence[str]) -> Indices:
            return np.array([matcher.numbers[term] for term in terms], np.intp)

        def numbered(part: Part) -> tuple[Keys, Floats]:
            terms = numbers(list(part.words)).astype(np.uint64)
            return np.sort(terms), np.array(list(part.words.values()))[terms.argsort()]

        self.query, self._name = query, name
        self._alternatives = [list(map(numbered, parts)) for parts in query.alternatives]
        self._own, self._added, self._excluded, self._idioms = np.zeros((4, matcher.size), bool)
        self._own[numbers(_terms_of(query))] = True
        self._added[numbers(query.words)] = True
        self._excluded[numbers(query.exclude)] = True
        self._idioms[numbers(idioms)] = True
        self._idioms &= ~self._own

    def is_in(self, tags: _Text) -> bool:
        """A tag is meant literally, so the name is enough, however common a word it is."""
        return self._name in tags.hits.terms or self.score(tags)[0].max(initial=0) >= TAG_THRESHOLD

    def score(self, text: _Text) -> tuple[Floats, Floats]:
        """Each segment's score, and the weight of its heaviest term."""
        hits, segment_of, length = text
        own = hits.where(self._own[hits.terms])
        best, heaviest = np.zeros((2, length))
        if not len(own.terms):
            return best, heaviest
        is_idiom = own.within(hits.where(self._idioms[hits.terms])) & ~self._added[own.terms]
        own = own.where(~is_idiom & ~own.within(hits.where(self._excluded[hits.terms])))
        for parts in self._alternatives:
            together = np.ones(length)
            for terms, weights in parts:
                rows = find_rows(terms, own.terms.astype(np.uint64))
                kept = rows >= 0
                segments, counted = segment_of[own.firsts[kept]], weights[rows[kept]]
                together *= density(own.terms[kept], segments, counted, length)
                np.maximum.at(heaviest, segments, counted)
            best = np.maximum(best, together ** (1 / len(parts)))
        return (best / (best + HALF_SCORE)).round(4), heaviest


def _for_length(threshold: float, words: int) -> float:
    odds: float = threshold / (1 - threshold) * max(words / LONG_WORDS, 1) ** LENGTH_POWER
    return odds / (1 + odds)


def _layout_of_tags(document: Document) -> Layout:
    return Layout(Document(document.id, (Chapter(". ".join(document.tags.raw)),)), SEGMENT_WORDS, 0)


def _terms_of(query: Query) -> list[str]:
    return [term for parts in query.alternatives for part in parts for term in part.words]


def _passages(layout: Layout, scores: Floats, heaviest: Floats, threshold: float) -> list[Passage]:
    """The terms that a score at the threshold rests on, joined into scenes. Best first."""
    padded = np.pad(scores, NEAR)
    backed = np.max([padded[n : n + len(scores)] for n in range(2 * NEAR + 1)], axis=0)
    weights = np.where(backed >= threshold, heaviest, 0)
    inside = np.flatnonzero(weights >= min(EDGE_WEIGHT, weights[backed == backed.max()].max()))
    breaks = (np.diff(inside) > LULL + 1) | (np.diff(layout.chapter_of[inside]) > 0)
    runs = np.split(inside, np.flatnonzero(breaks) + 1)
    return join_overlapping(
        layout.scene(range(run[0], run[-1] + 1), backed[run].max()) for run in runs
    )
