"""Builds the bundle: words, vectors, lexicon and thresholds."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document
from trigcore.options import SENSITIVITIES
from trigcore.readers import read_paths
from trigcore.related_words import tables
from trigcore.related_words.lexicon import parse_idioms, parse_lexicon
from trigcore.related_words.vocabulary import pack_vectors, unit
from trigcore.runtime.bundle import Bundle, Thresholds, pack_arrays, write_bundle
from trigcore_export.graphs.rounding import round_to_int8
from trigcore_export.related_words.embedding import embed, word_pieces
from trigcore_export.related_words.measures import Trial, labelled_pieces, stand_ins
from trigcore_export.related_words.vocabulary import choose_words, count_words, lemma_of, rates_of
from trigcore_export.training.language import familiar_words

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LICENCE = "MIT; the vectors derive from all-MiniLM-L6-v2 (Apache-2.0)"
DIMENSIONS = 256
LARGEST_VALUE = 7
# A piece of spelling is in at least this many words, and is short if it begins them.
FEWEST_SHARERS, LONGEST_PREFIX = 5, 3
# For each sensitivity: the share of the works without a topic that reach each threshold.
FALSE_ALARMS = {
    "low": {"found": 0.007, "possible": 0.05},
    "normal": {"found": 0.02, "possible": 0.09},
    "high": {"found": 0.04, "possible": 0.16},
}
ANSWERS = {"found": "The least score for a warning.", "possible": "The least score for a doubt."}


def build(data: Path, lexicon: Path, cache: Path, output: Path) -> Bundle:
    """`data` holds books/, stories/ and modern/. Nothing of their test parts is read."""
    files = make_files(data, lexicon, cache)

    def write(folder: Path, thresholds: Thresholds) -> Bundle:
        return write_bundle(
            folder,
            name="related-words",
            pipeline="related-words",
            labels=ANSWERS,
            thresholds=thresholds,
            settings={"encoder": ENCODER, "dimensions": DIMENSIONS},
            licence=LICENCE,
            files=files,
        )

    # The draft raises nothing, so it must never stand where the bundle is looked for.
    draft = write(cache / "draft", dict.fromkeys(SENSITIVITIES, dict.fromkeys(ANSWERS, 0.999)))
    pieces = labelled_pieces([data / "modern" / f"{part}.jsonl.gz" for part in ("train", "tune")])
    absent = Trial(tables.load_tables(draft), pieces, stand_ins(pieces)).scores_where_absent()
    return write(
        output,
        {
            sensitivity: {
                answer: round(float(np.quantile(absent, 1 - rate)), 4)
                for answer, rate in FALSE_ALARMS[sensitivity].items()
            }
            for sensitivity in SENSITIVITIES
        },
    )


def make_files(data: Path, lexicon: Path, cache: Path) -> dict[str, bytes]:
    entries = "\n".join(path.read_text("utf-8") for path in sorted(lexicon.glob("topics/*.txt")))
    idioms = (lexicon / "idioms.txt").read_text("utf-8")
    terms = [t for e in parse_lexicon(entries) for t in (*e.names, *e.telling, *e.supporting)]
    listed = {word for term in (*terms, *parse_idioms(idioms)) for word in term.split()}
    older = _texts(sorted((data / "books").glob("*.txt.gz")))
    modern = _texts([data / part / "train.jsonl.gz" for part in ("stories", "modern")])
    counts = count_words(older), count_words(modern)
    tokens, pieces_of = word_pieces(ENCODER)
    main, others = choose_words(*counts, tokens, listed)
    words = [*main, *others]
    rows = {word: row for row, word in enumerate(words)}
    vectors = embed(main, ENCODER, cache)
    vectors = without_spelling(unit(vectors - vectors.mean(0)), list(map(pieces_of, main)))
    arrays = pack_arrays(
        lemmas=np.array([rows[lemma_of(word)] for word in words], np.int32),
        rates=np.array(rates_of(words, *counts), np.float32),
    )
    texts = {
        tables.WORDS: "\n".join(words) + "\n",
        tables.LEXICON: entries,
        tables.IDIOMS: idioms,
        tables.COMMON_WORDS: familiar_words([*modern, *older]),
    }
    packed = pack_vectors(round_to_int8(reduced(vectors), 1, LARGEST_VALUE)[0])
    files = {name: text.encode() for name, text in texts.items()}
    return files | {tables.ARRAYS: arrays, tables.VECTORS: packed}


def without_spelling(vectors: NDArray[np.float32], pieces: list[list[str]]) -> NDArray[np.float32]:
    """Takes out what words share only by a word piece, as "tumour" and "paramour" do."""
    sharers = defaultdict(list)
    for row, own in enumerate(pieces):
        for piece in dict.fromkeys(own if len(own) > 1 else ()):
            if piece.startswith("##") or len(piece) <= LONGEST_PREFIX:
                sharers[piece].append(row)
    vectors = vectors.copy()
    for rows in sharers.values():
        if len(rows) >= FEWEST_SHARERS:
            vectors[rows] -= vectors[rows].sum(0) / (len(rows) + FEWEST_SHARERS)
    return unit(vectors)


def reduced(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The principal components, turned at random so that all have a like range to round."""
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    projected: NDArray[np.float32] = vectors @ (axes @ turn).astype(np.float32)
    return projected


def _texts(paths: Sequence[Path]) -> list[str]:
    texts = []
    for document in read_paths(paths):
        if not isinstance(document, Document):
            raise ValueError(f"{document.id}: {document.error.message}")
        texts.append(document.text)
    return texts
