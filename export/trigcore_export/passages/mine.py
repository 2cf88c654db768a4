"""Choose windows of the training books for the next round of labelling.

    python -m trigcore_export.passages.mine TEXTS SHEETS [--model DIR]

Without a model they are picked by keyword. With one, they are its most confident and its least
certain for each topic, which brings in its false alarms. Either way, some are drawn at random.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.screen import Screen
from trigcore.runtime.bundle import open_bundle
from trigcore_export.passages.corpus import TOPICS, Corpus
from trigcore_export.passages.keywords import Keywords
from trigcore_export.passages.scoring import encode_windows, screen_windows
from trigcore_export.passages.sheets import write_sheets
from trigcore_export.passages.training_set import unlabelled_windows

CONFIDENT, UNCERTAIN, AT_RANDOM = 80, 50, 300
# For each topic, how many of the screen's best windows the encoder reads.
SHORTLIST = 600


def keyword_scores(texts: list[str], keywords: Keywords) -> NDArray[np.float64]:
    terms = [{*words, *map(" ".join, pairwise(words))} for words in map(str.split, texts)]
    every = list(set().union(*terms))
    listed = {
        term: row for term, row in zip(every, keywords.match(every), strict=True) if row.any()
    }
    scores = np.zeros((len(texts), len(TOPICS)))
    for row, used in zip(scores, terms, strict=True):
        row += sum(listed[term] for term in used & listed.keys())
    return scores


def model_scores(texts: list[str], screen: Screen, encoder: Encoder) -> NDArray[np.float64]:
    shortlist = np.unique(np.argsort(-screen_windows(screen, texts), axis=0)[:SHORTLIST])
    scores = np.full((len(texts), len(TOPICS)), -np.inf)
    scores[shortlist] = encode_windows(encoder, [texts[row] for row in shortlist])
    return scores


def choose(scores: NDArray[np.float64]) -> list[int]:
    chance = np.random.default_rng(0)
    chosen = set(chance.choice(len(scores), AT_RANDOM, replace=False).tolist())
    for ranking in np.argsort(-scores, axis=0).T:
        doubtful = chance.choice(ranking[CONFIDENT : 4 * CONFIDENT], UNCERTAIN, replace=False)
        chosen.update(ranking[:CONFIDENT].tolist(), doubtful.tolist())
    return sorted(chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that holds books/ and stories/")
    parser.add_argument("sheets", type=Path, help="a new folder for the reading sheets")
    parser.add_argument("--labels", type=Path, default=Path("export/data"))
    parser.add_argument("--model", help="the model to mine with")
    arguments = parser.parse_args()
    corpus = Corpus(arguments.texts, arguments.labels)
    windows = unlabelled_windows(corpus)
    texts = [text for *_, text in windows]
    if arguments.model:
        bundle = open_bundle(arguments.model)
        scores = model_scores(texts, Screen(bundle.read_arrays("screen.npz")), Encoder(bundle.read))
    else:
        scores = keyword_scores(texts, Keywords(corpus.labels))
    chosen = [windows[row] for row in choose(scores)]
    extracts = [(book, start, corpus.books[book][start:end]) for book, start, end, _ in chosen]
    write_sheets(extracts, arguments.sheets)


if __name__ == "__main__":
    main()
