"""The words that point to a label.

Gradient descent cannot pick them out of a few long works, so each word is weighed by Bayes' rule.
The prior comes from how near it is to the label's name, and the evidence from the works it is in.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from tokenizers import Tokenizer
from torch import Tensor, nn

from trigcore.text import clean, find_rows
from trigcore_export.graphs.rounding import Floats, round_to_int8
from trigcore_export.passages.cutting import WORK_WORDS
from trigcore_export.passages.screen import build_vocabulary
from trigcore_export.passages.transfer.sample import NEGATIVE, POSITIVE, Sample

# The share of a label's positives that a cue may occur in. Each is as likely as the others.
SHARES = np.array([0.03, 0.1, 0.3, 0.6, 0.9])
# The log odds that a word is a cue, for one far from the name and for the name itself.
PRIOR_RANGE = (-8.0, 5.0)
# Nearness is in standard deviations over all words. A word this near has even odds.
EVEN_NEARNESS, ODDS_PER_NEARNESS = 6.0, 1.3
STRONGEST = 4.0
# Bounds one work's evidence, since chapters of one book share rare words, such as their names.
LEAST_CHANCE = 0.05


class Cues:
    """`names` are the labels' names in words, and `pieces` the vectors of `tokenizer`'s tokens."""

    def __init__(
        self, sample: Sample, names: Sequence[str], tokenizer: Tokenizer, pieces: Tensor
    ) -> None:
        chapters = [chapter for layout in sample.layouts for chapter in layout.chapters]
        used = {word for chapter in chapters for word in chapter.words.text().split()}
        whole = [each for each in tokenizer.get_vocab() if each.isascii() and each.isalpha()]
        words = build_vocabulary([], [*used, *whole, *names])
        self.keys = np.array([clean(word).keys[0] for word in words])
        nearness = _meanings(names, tokenizer, pieces) @ _meanings(words, tokenizer, pieces).T
        nearness = (nearness - nearness.mean(axis=1, keepdims=True)) / nearness.std(
            axis=1, keepdims=True
        ).clip(1e-6)
        self._priors = (ODDS_PER_NEARNESS * (nearness - EVEN_NEARNESS)).clip(*PRIOR_RANGE)
        by_segment = [
            rows[first:stop]
            for chapter in chapters
            for rows in [find_rows(self.keys, chapter.words.keys)]
            for first, stop in chapter.windows
        ]
        columns, ends = np.concatenate(by_segment), np.cumsum([0, *map(len, by_segment)])
        self.counts = sparse.csr_array(
            (np.float32(columns >= 0), columns.clip(0), ends), (len(by_segment), len(words))
        )
        """Of each word in each segment of the sample."""
        self._sample, self._targets = sample, np.vstack(sample.targets)

    def weights(self, label: int) -> Floats:
        """A row for each word, and a column for each of the sample's models."""
        positives, negatives = (self._bags(label, target) for target in (POSITIVE, NEGATIVE))
        weights = [
            _weigh(self._priors[label], positives[works], negatives[works])
            for works in self._sample.learns_from.T
        ]
        # As the graph will hold them.
        return np.asarray(np.multiply(*round_to_int8(np.float32(weights).T, 0)))

    def _bags(self, label: int, target: int) -> sparse.csr_array:
        """For each work, the words of its segments with that target."""
        segments = np.flatnonzero(self._targets[:, label] == target)
        places = self._sample.work_of[segments], segments
        shape = len(self._sample.layouts), len(self._targets)
        return sparse.csr_array((np.ones(len(segments)), places), shape) @ self.counts


def _meanings(texts: Sequence[str], tokenizer: Tokenizer, pieces: Tensor) -> Floats:
    ids = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
    firsts = torch.tensor([0, *map(len, ids[:-1])]).cumsum(0)
    flat = torch.tensor([*chain.from_iterable(ids)], dtype=torch.long)
    means = nn.functional.embedding_bag(flat, pieces - pieces.mean(dim=0), firsts)
    return nn.functional.normalize(means).numpy()


def _weigh(
    priors: Floats, positives: sparse.csr_array, negatives: sparse.csr_array
) -> NDArray[np.float64]:
    """Each word's expected log likelihood ratio for the label. It is near 0 unless it is a cue."""
    lengths, plain_lengths = positives.sum(axis=1), negatives.sum(axis=1)
    plain_works = max(np.count_nonzero(plain_lengths), 1)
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
