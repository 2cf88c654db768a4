"""Seed bigrams: those that a group's works use far more than the background does."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from trigcore.errors import SetupError
from trigcore.pipelines.topics.features import Keys
from trigcore.pipelines.topics.lemmas import Lemmatiser
from trigcore.text import find_rows
from trigcore_export.topics.bigrams import bigram_texts, count_bigrams
from trigcore_export.topics.corpus import Corpus
from trigcore_export.topics.groups import Groups, dominant_labels, group_truth
from trigcore_export.training.works import Flags, Works

Seeds = Mapping[str, Sequence[str]]
"""Each group's bigrams, as two lemmas with a space between."""

ABSENT = 1e-20
CANDIDATES, SEEDS = 50, 9
# A phrase that only one work repeats is no seed. The paper's authors picked theirs by hand.
FEWEST_WORKS = 2


def read_seeds(given: Seeds, groups: Groups, lemmatiser: Lemmatiser) -> Seeds:
    """A user's phrases, preprocessed as the works are."""
    seeds: dict[str, list[str]] = {}
    for group, phrases in given.items():
        if group not in groups:
            raise SetupError(f"--seeds names {group!r}, but the groups are: {', '.join(groups)}.")
        seeds[group] = []
        for phrase in phrases:
            if len(lemmas := lemmatiser.lemmas(phrase)) != 2:
                raise SetupError(
                    f"The seed {phrase!r} must have two words that are not stop words."
                )
            seeds[group].append(" ".join(lemmas))
    return seeds


def find_background(works: Works) -> Flags:
    """Works with no label, or with only one that most works have."""
    background: Flags = np.asarray(~works.truth[:, ~dominant_labels(works)].any(axis=1))
    if not background.any():
        commonest = works.truth.sum(axis=0).argmax()
        background = works.truth[:, commonest] & (works.truth.sum(axis=1) == 1)
    return background


def rank_seeds(corpus: Corpus, vocabulary: Keys, works: Works, groups: Groups) -> Seeds:
    """Each group's candidates, best first. A bigram goes to the group where it ranks highest."""
    subsets = np.column_stack([group_truth(works, groups)[0], find_background(works)])
    subsets[works.is_validation] = False
    shares, work_counts = _count(corpus, vocabulary, subsets)
    ratios = shares[:-1] / np.where(shares[-1] > 0, shares[-1], ABSENT)
    ratios[work_counts[:-1] < FEWEST_WORKS] = 0
    ratios[ratios.argmax(axis=0) != np.arange(len(groups))[:, None]] = 0
    ranked = []
    for own in ratios:
        best = np.argsort(-own, kind="stable")[:CANDIDATES]
        ranked.append(vocabulary[best[own[best] > 1]].tolist())
    texts = bigram_texts(corpus, {key for keys in ranked for key in keys})
    return {group: [texts[key] for key in keys] for group, keys in zip(groups, ranked, strict=True)}


def _count(
    corpus: Corpus, vocabulary: Keys, subsets: Flags
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Each bigram's relative frequency in each subset of the works, and how many works use it."""
    uses = np.zeros((subsets.shape[1], len(vocabulary)))
    work_counts, totals = np.zeros(uses.shape, np.int32), np.zeros(len(uses))
    for line, own_subsets in zip(corpus.lines("Seeds"), subsets, strict=True):
        keys, counts = count_bigrams(line)
        rows = find_rows(vocabulary, keys)
        cells = np.ix_(own_subsets, rows[rows >= 0])
        uses[cells] += counts[rows >= 0]
        work_counts[cells] += 1
        totals[own_subsets] += counts.sum()
    return uses / np.maximum(totals, 1)[:, None], work_counts


def seeds_file(ranked: Seeds, given: Seeds) -> str:
    """TOML that `--seeds` reads, with the candidates that were passed over as comments."""
    lines = []
    for group, candidates in ranked.items():
        chosen = given.get(group, candidates[:SEEDS])
        lines += [
            f"{_quoted(group)} = [",
            *(f"    {_quoted(seed)}," for seed in chosen),
            *(f"    # {_quoted(other)}," for other in candidates if other not in chosen),
            "]",
        ]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
