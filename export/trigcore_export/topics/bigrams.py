"""The topic model's vocabulary, counted on disk: a large corpus has too many bigrams for memory."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from trigcore.errors import SetupError
from trigcore.pipelines.topics.features import Keys
from trigcore.text import bigram_keys, clean
from trigcore_export.topics.corpus import Corpus

# A bigram of one work only would tie that work to its topic, and say nothing about any other.
FEWEST_WORKS = 2
MOST_BIGRAMS = 2_000_000
WORKS_AT_ONCE = 512
_SHARD_BITS = 6


def count_bigrams(line: str) -> tuple[Keys, NDArray[np.int64]]:
    """A work's distinct bigrams, and how often it uses each."""
    words = clean(line)
    places, counts = words.count_bigrams()
    return bigram_keys(words.keys)[places], counts


def keys_of(line: str) -> Keys:
    return bigram_keys(clean(line).keys)


def find_vocabulary(corpus: Corpus, scratch: Path) -> Keys:
    """The bigrams that most works use, sorted."""
    best, best_works = np.empty(0, np.uint64), np.empty(0, np.int64)
    for shard in _shards(corpus, scratch):
        keys, works = np.unique(shard, return_counts=True)
        best = np.append(best, keys[works >= FEWEST_WORKS])
        best_works = np.append(best_works, works[works >= FEWEST_WORKS])
        kept = np.argsort(-best_works, kind="stable")[:MOST_BIGRAMS]
        best, best_works = best[kept], best_works[kept]
    if not len(best):
        raise SetupError("Too little text: no two works share a pair of words.")
    return np.sort(best)


def _shards(corpus: Corpus, scratch: Path) -> Iterator[Keys]:
    """Every work's distinct bigrams, in shards by their keys' first bits."""
    floors = np.arange(1, 1 << _SHARD_BITS, dtype=np.uint64) << np.uint64(64 - _SHARD_BITS)
    with TemporaryDirectory(dir=scratch) as folder, ExitStack() as stack:
        files = [
            stack.enter_context(Path(folder, str(n)).open("w+b")) for n in range(1 << _SHARD_BITS)
        ]
        lines = corpus.lines("Bigrams")
        while some := [count_bigrams(line)[0] for line in islice(lines, WORKS_AT_ONCE)]:
            keys = np.sort(np.concatenate(some))
            for file, part in zip(files, np.split(keys, keys.searchsorted(floors)), strict=True):
                file.write(part.tobytes())
        for file in files:
            file.seek(0)
            yield np.frombuffer(file.read(), np.uint64)


def bigram_texts(corpus: Corpus, keys: Collection[int]) -> dict[int, str]:
    """The two lemmas that each key is the hash of."""
    texts: dict[int, str] = {}
    for line in corpus.lines("Looking up the seeds"):
        own = keys_of(line).tolist()
        for key in set(own).intersection(keys).difference(texts):
            texts[key] = " ".join(line.split()[own.index(key) :][:2])
        if len(texts) == len(keys):
            break
    return texts
