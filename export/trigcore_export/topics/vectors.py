"""Skip-gram vectors from fastText, in the form that the runtime reads without it."""

import math
import sys
from typing import Any

import fasttext_pybind
import numpy as np
from numpy.typing import NDArray

from trigcore.errors import SetupError
from trigcore.runtime.workers import in_background
from trigcore.text import clean
from trigcore.text.topics import subword_buckets
from trigcore_export.graphs.rounding import round_to_int8
from trigcore_export.topics.corpus import Corpus
from trigcore_export.training.progress import note

DIMENSIONS, WINDOW, LEAST_COUNT = 200, 5, 3
SHORTEST_GRAM, LONGEST_GRAM = 3, 6
# fastText's own two million would add 300 MB to the bundle.
MOST_BUCKETS = 500_000
# fastText's five epochs leave a small corpus's vectors nearly alike, so it is read more often.
FEWEST_EPOCHS, MOST_EPOCHS, WANTED_LEMMAS = 5, 50, 10_000_000
_END_OF_LINE = "</s>"


def train_fasttext(corpus: Corpus, epochs: int | None, threads: int, seed: int) -> Any:
    lemmas = sum(corpus.lengths)
    if not lemmas:
        raise SetupError("The works hold no words but stop words.")
    epochs = epochs or min(max(math.ceil(WANTED_LEMMAS / lemmas), FEWEST_EPOCHS), MOST_EPOCHS)
    note(f"Word vectors: {epochs} epochs over {lemmas:,} lemmas.")
    # The `fasttext` wrapper takes no seed, and copies the matrix to read it.
    arguments, model = fasttext_pybind.args(), fasttext_pybind.fasttext()
    for name, value in {
        "input": str(corpus.path),
        "model": fasttext_pybind.skipgram,
        "dim": DIMENSIONS,
        "ws": WINDOW,
        "minCount": LEAST_COUNT,
        "minn": SHORTEST_GRAM,
        "maxn": LONGEST_GRAM,
        "bucket": min(lemmas, MOST_BUCKETS),
        "epoch": epochs,
        "thread": threads,
        "seed": seed,
        "verbose": 2 if sys.stderr.isatty() else 0,  # its bar would flood a log
    }.items():
        setattr(arguments, name, value)
    try:
        # On the main thread, training would ignore Ctrl-C for hours.
        in_background(lambda: fasttext_pybind.train(model, arguments)).result()
    except Exception as error:
        raise SetupError(f"fastText failed: {error}") from error
    return model


def export_vectors(model: Any) -> dict[str, NDArray[Any]]:
    """The arrays that `Vectors` reads."""
    vocabulary: list[str] = model.getVocab("strict")[0]
    matrix = np.asarray(model.getInputMatrix())
    own, grams = matrix[: len(vocabulary)], matrix[len(vocabulary) :]
    words = [(word, row) for row, word in enumerate(vocabulary) if word != _END_OF_LINE]
    if not words:
        raise SetupError(f"Too little text: no word occurs {LEAST_COUNT} times.")
    keys = clean(" ".join(word for word, _ in words)).keys
    order = np.argsort(keys)

    rows = np.empty((len(words) + len(grams), DIMENSIONS), np.int8)
    scales = np.empty(len(rows), np.float32)

    def store(place: int, vector: NDArray[np.float32]) -> None:
        rows[place], scales[place : place + 1] = round_to_int8(vector, axis=0)

    reached = np.zeros(len(grams), np.bool_)
    for place, (word, row) in enumerate(words[index] for index in order):
        buckets = subword_buckets(word, SHORTEST_GRAM, LONGEST_GRAM, len(grams))
        reached[buckets] = True
        store(place, (own[row] + grams[buckets].sum(axis=0)) / (1 + len(buckets)))
    kept = np.flatnonzero(reached)
    for place, bucket in enumerate(kept, len(words)):
        store(place, grams[bucket])
    return {
        "words": keys[order],
        "buckets": kept.astype(np.uint64),
        "rows": rows[: len(words) + len(kept)],
        "scales": scales[: len(words) + len(kept)],
        "hashing": np.array([SHORTEST_GRAM, LONGEST_GRAM, len(grams)]),
    }
