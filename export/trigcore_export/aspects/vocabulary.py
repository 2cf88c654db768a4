"""The terms, their weights and the lexicon that a bundle's TF-IDF works from."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory
from Sastrawi.StopWordRemover.StopWordRemoverFactory import StopWordRemoverFactory
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from trigcore.pipelines.aspects.tfidf import Vectoriser, Word
from trigcore.pipelines.aspects.words import GRAM_MARK, Features, Preprocessing, find_tokens

FEWEST_POSTS = {"characters": 3, "words": 2, "stems": 2}
# A word has about a dozen n-grams, which would outweigh it.
GRAM_WEIGHT = 1 / 3


class Vocabulary:
    def __init__(self, texts: Sequence[str], features: Features, slang: Mapping[str, str]) -> None:
        stop_words = frozenset(StopWordRemoverFactory().get_stop_words())
        self.preprocessing = Preprocessing(features, slang, stop_words)
        spell = cache(self.preprocessing.spell)
        spelt = [list(map(spell, find_tokens(text))) for text in texts]
        self.idf = _idf(spelt, self.preprocessing)

        posts_with = Counter(spelling for post in spelt for spelling in set(post))
        everyday = {spelling for spelling, posts in posts_with.items() if posts > 1}
        known = {*StemmerFactory().get_words(), *stop_words, *slang, *everyday}
        # Indonesians tweet some English, and the slang table translates some.
        self.lexicon = sorted(word for word in known - ENGLISH_STOP_WORDS if len(word) > 1)
        self.vectoriser = Vectoriser(self.preprocessing, self.idf, self.lexicon)

    def words(self, text: str) -> list[Word]:
        return list(map(self.vectoriser.read, find_tokens(text)))

    def matrix(self, texts: Sequence[str]) -> csr_matrix:
        """One row for each text, made by the code that tags."""
        made = self.vectoriser.matrix(list(map(self.words, texts)))
        cells = made.rows.astype(np.int32), made.columns.astype(np.int32)
        return csr_matrix((made.values, cells), (len(texts), len(self.idf)))

    def files(self) -> dict[str, bytes]:
        lists = {
            "slang": self.preprocessing.slang,
            "stop_words": sorted(self.preprocessing.stop_words),
            "lexicon": self.lexicon,
        }
        return {
            name: json.dumps(content, separators=(",", ":")).encode()
            for name, content in (("words.json", lists), ("idf.json", self.idf))
        }


def _idf(spelt: list[list[str]], preprocessing: Preprocessing) -> dict[str, float]:
    terms = cache(preprocessing.terms)
    posts_with: Counter[str] = Counter()
    for post in spelt:
        normals = list(map(preprocessing.normalise, post))
        posts_with.update(set(preprocessing.pairs(normals)).union(*map(terms, normals)))
    return {
        term: round(
            (1 + math.log((1 + len(spelt)) / (1 + posts)))
            * (GRAM_WEIGHT if term.startswith(GRAM_MARK) else 1),
            2,
        )
        for term, posts in sorted(posts_with.items())
        if posts >= FEWEST_POSTS[preprocessing.features]
    }
