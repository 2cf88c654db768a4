"""Seeded LDA by collapsed Gibbs sampling. The tokens stay on disk; memory holds a byte for each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.topics.features import Keys
from trigcore.text import find_rows
from trigcore.text.topics import sweep_topics
from trigcore_export.topics.bigrams import WORKS_AT_ONCE, keys_of
from trigcore_export.topics.corpus import Corpus
from trigcore_export.topics.seeds import Seeds
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.progress import track

ALPHA, BETA = 0.5, 0.1
SEED_SHARE = 0.02
SWEEPS_BETWEEN_SAVES = 25
_STATE = "sampler.npz"


class Tokens:
    """Each work's bigrams, as rows of the vocabulary."""

    def __init__(self, folder: Path) -> None:
        self._terms, self._starts = folder / "terms", np.load(folder / "starts.npy")

    @staticmethod
    def write(folder: Path, corpus: Corpus, vocabulary: Keys) -> None:
        folder.mkdir()
        lengths = [0]
        with (folder / "terms").open("wb") as terms:
            for line in corpus.lines("Tokens"):
                rows = find_rows(vocabulary, keys_of(line))
                known = rows[rows >= 0]
                terms.write(known.tobytes())
                lengths.append(len(known))
        np.save(folder / "starts.npy", np.cumsum(lengths, dtype=np.int64))

    def __len__(self) -> int:
        return int(self._starts[-1])

    def chunks(self) -> Iterator[tuple[slice, NDArray[np.int32], NDArray[np.int64]]]:
        """For each batch of works: its slice of all tokens, its terms, and each work's range."""
        with self._terms.open("rb") as terms:
            for first in range(0, len(self._starts) - 1, WORKS_AT_ONCE):
                starts = self._starts[first : first + WORKS_AT_ONCE + 1]
                works = np.column_stack([starts[:-1], starts[1:]]) - starts[0]
                place = slice(starts[0], starts[-1])
                yield place, np.fromfile(terms, np.int32, works[-1, 1]), works


def train_topics(
    checkpoint: Checkpoint, corpus: Corpus, common: Keys, seeds: Seeds, sweeps: int, seed: int
) -> dict[str, NDArray[Any]]:
    """The arrays that `Topics` reads. A resumed run draws the same numbers as an unbroken one."""
    seed_keys = [[keys_of(bigram)[0] for bigram in own] for own in seeds.values()]
    vocabulary = np.union1d(common, np.array([key for own in seed_keys for key in own], np.uint64))
    tokens = Tokens(checkpoint.step("tokens", lambda path: Tokens.write(path, corpus, vocabulary)))

    if (checkpoint.folder / _STATE).exists():
        with np.load(checkpoint.folder / _STATE) as saved:
            done, topics = int(saved["done"]), saved["topics"]
    else:
        rng = np.random.default_rng([seed, 0])
        done, topics = 0, rng.integers(len(seeds), size=len(tokens), dtype=np.uint8)

    counts = np.zeros((len(vocabulary), len(seeds)), np.int32)
    for topic, own in enumerate(seed_keys):
        rows = find_rows(vocabulary, np.array(own, np.uint64))
        counts[rows, topic] = max(round(SEED_SHARE * len(vocabulary)), 1)
    for place, terms, _ in tokens.chunks():
        np.add.at(counts, (terms, topics[place]), np.int32(1))
    totals = counts.sum(axis=0, dtype=np.int64)

    for sweep in track(range(done + 1, sweeps + 1), "Topics", sweeps, done):
        rng = np.random.default_rng([seed, sweep])
        for place, terms, works in tokens.chunks():
            draws = rng.random(len(terms))
            sweep_topics(terms, works, topics[place], counts, totals, draws, ALPHA, BETA)
        if sweep % SWEEPS_BETWEEN_SAVES == 0:
            with checkpoint.writing(_STATE) as path:
                np.savez(path, done=sweep, topics=topics)
    likelihoods = (counts + BETA) / (totals + BETA * len(vocabulary))
    return {
        "bigrams": vocabulary,
        "likelihoods": likelihoods.astype(np.float32),
        "alpha": np.array(ALPHA),
    }
