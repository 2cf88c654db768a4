"""The words that point to a label.

Gradient descent cannot pick them out of a few long works. So they start as the words that are
related to the label's name, and Bayes' rule weighs each word by the works that it occurs in.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit, softmax

from trigcore.related_words import words_for
from trigcore.related_words.tables import bundled_tables
from trigcore.related_words.vocabulary import Keys, keys_of
from trigcore.text import clean, find_rows
from trigcore_export.graphs.rounding import Floats, round_to_int8
from trigcore_export.passages.cutting import WORK_WORDS
from trigcore_export.passages.transfer.sample import NEGATIVE, POSITIVE, Sample

# The share of a label's positives that a cue may occur in. Each is as likely as the others.
SHARES = np.array([0.03, 0.1, 0.3, 0.6, 0.9])
# The probability that a word is a cue is its weight in the name's search times this, within limits.
PRIOR_PER_WEIGHT, PRIOR_RANGE = 1.5, (3e-4, 0.95)
STRONGEST = 4.0
# A word's weight by the name alone, for each unit of its weight in the search.
NAME_WEIGHT = 4.0
# With this many positives, the name alone and the works count equally.
BALANCE_POSITIVES = 10
# Bounds one work's evidence, since chapters of one book share rare words, such as their names.
LEAST_CHANCE = 0.1


class Cues:
    """`names` are the labels in words. `vocabulary` adds to their related words and the works'."""

    def __init__(self, sample: Sample, names: Sequence[str], vocabulary: Keys) -> None:
        chapters = [chapter for layout in sample.layouts for chapter in layout.chapters]
        related = [_related_words(name) for name in names]
        used = (chapter.words.keys for chapter in chapters)
        self.keys = np.unique(np.concatenate([vocabulary, *used, *(keys for keys, _ in related)]))
        forms = self.keys, bundled_tables().vocabulary.lemma_keys(self.keys)
        self._relatedness = [
            np.max([np.append(weights, 0)[find_rows(keys, form)] for form in forms], axis=0)
            for keys, weights in related
        ]
        by_segment = [
            rows[first:stop]
            for chapter in chapters
            for rows in [find_rows(self.keys, chapter.words.keys)]
            for first, stop in chapter.windows
        ]
        columns, ends = np.concatenate(by_segment), np.cumsum([0, *map(len, by_segment)])
        shape = len(by_segment), len(self.keys)
        self.counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), shape)
        """Of each word in each segment of the sample."""
        self._sample, self._targets = sample, np.vstack(sample.targets)

    def weights(self, label: int) -> Floats:
        """A row for each word, and a column for each of the sample's models."""
        positives, negatives = (self._bags(label, target) for target in (POSITIVE, NEGATIVE))
        related = self._relatedness[label]
        priors = logit((PRIOR_PER_WEIGHT * related).clip(*PRIOR_RANGE))
        weights = []
        for works in self._sample.learns_from.T:
            examples = np.count_nonzero(positives[works].sum(axis=1))
            trust = examples / (examples + BALANCE_POSITIVES)
            by_name = (1 - trust) * NAME_WEIGHT * related
            weights.append(by_name + trust * _weigh(priors, positives[works], negatives[works]))
        # As the graph will hold them.
        return np.asarray(np.multiply(*round_to_int8(np.array(weights, np.float32).T, 0)))

    def _bags(self, label: int, target: int) -> sparse.csr_array:
        """For each work, the words of its segments with that target."""
        segments = np.flatnonzero(self._targets[:, label] == target)
        places = self._sample.work_of[segments], segments
        shape = len(self._sample.layouts), len(self._targets)
        return sparse.csr_array((np.ones(len(segments)), places), shape) @ self.counts


def _related_words(name: str) -> tuple[Keys, Floats]:
    """The single words that `--topic` would search for: their sorted keys, and their weights."""
    weights: dict[str, float] = {}
    for parts in words_for(name).alternatives if name else ():
        for part in parts:
            for term, weight in part.words.items():
                if len(clean(term)) == 1:
                    weights[term] = max(weights.get(term, 0), weight / len(parts))
    keys = keys_of(list(weights))
    return np.sort(keys), np.array([*weights.values()], np.float32)[keys.argsort()]


def _weigh(
    priors: Floats, positives: sparse.csr_array, negatives: sparse.csr_array
) -> NDArray[np.float64]:
    """Each word's expected log likelihood ratio for the label. It is near 0 unless it is a cue."""
    lengths, plain_lengths = positives.sum(axis=1), negatives.sum(axis=1)
    plain_works = max(int(np.count_nonzero(plain_lengths)), 1)
    usual_length = max(plain_lengths.sum() / plain_works, 1)
    # How often each word comes up by chance, for each word of text. Words come in bursts, so the
    # share of works that have one tells more than its count, unless nearly all have it.
    in_works = ((negatives > 0).sum(axis=0) + 0.5) / (plain_works + 1)
    rates = np.maximum(-np.log1p(-in_works), negatives.sum(axis=0) / plain_works / 2) / usual_length

    works, words = positives.nonzero()
    by_chance = (-np.expm1(-rates[words] * lengths[works])).clip(LEAST_CHANCE)
    missed = np.count_nonzero(lengths) - np.bincount(words, minlength=len(rates))
    evidence = [
        np.bincount(words, np.log1p(share * (1 / by_chance - 1)), len(rates))
        + missed * np.log1p(-share)
        for share in SHARES
    ]
    log_odds = np.array(evidence) + priors - np.log(len(SHARES))
    posterior = softmax(np.vstack([log_odds, np.zeros(len(rates))]), axis=0)[:-1]
    in_a_work = -np.expm1(-rates * min(usual_length, WORK_WORDS))
    strengths = np.log1p(SHARES[:, None] / in_a_work).clip(max=STRONGEST)
    return np.asarray((posterior * strengths).sum(axis=0))
