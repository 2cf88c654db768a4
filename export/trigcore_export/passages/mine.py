"""Choose stretches of the training books for the next round of labelling.

    python -m trigcore_export.passages.mine TEXTS SHEETS [--model DIR]

For each rare label they surround the best-ranked extracts that are not yet in a stretch: of every
book, and of all. True or false, those are what the model most needs to be told about. The teacher
ranks the extracts that it has scored, the model's encoder the rest, and its judge the best of both.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from trigcore.pipelines.passages import PassagesPipeline
from trigcore.runtime.bundle import open_bundle
from trigcore.text import clean
from trigcore_export.passages.arguments import corpus_parser, open_corpus
from trigcore_export.passages.corpus import LABELS, Corpus
from trigcore_export.passages.cutting import EXTRACT_WORDS, cut
from trigcore_export.passages.logit_store import LogitStore
from trigcore_export.passages.sheets import Stretch, write_sheets
from trigcore_export.passages.training_set import TEACHER_LOGITS, Floats

# For each label, how many of the best extracts of all books are taken.
WANTED = {
    **{"sexual-assault": 120, "suicide": 60, "abortion": 40, "miscarriages": 40, "self-harm": 40},
    **dict.fromkeys(["incest", "eating-disorders", "homophobia", "pornographic-content"], 20),
    **dict.fromkeys(["childbirth", "pregnancy", "child-abuse", "abuse", "kidnapping"], 30),
    **dict.fromkeys(["animal-death", "animal-cruelty", "mental-illness", "dying"], 30),
}
# The judge reads this many times as many as are wanted.
SHORTLIST = 4
# A book's best extract is taken if its logit is above this.
FAINTEST = -4.0
NEIGHBOURS = 2

Scorer = Callable[[Sequence[str]], Floats]
"""Cleaned texts to logits, of which the first columns are those of `LABELS`."""


def mine(corpus: Corpus, encoder: Scorer, judge: Scorer) -> Iterator[Stretch]:
    by_book = {name: cut(text, EXTRACT_WORDS) for name, text in corpus.training_books.items()}
    extracts = [extract for own in by_book.values() for extract in own]
    books = np.repeat(list(by_book), [len(own) for own in by_book.values()])
    labelled = {(each.source, each.start) for each in corpus.stretches()}
    is_new = np.array([(b, e[0]) not in labelled for b, e in zip(books, extracts, strict=True)])
    texts = [clean(text).text() for _, text in extracts]

    logits = LogitStore(corpus.labels / TEACHER_LOGITS).read(texts, LABELS)
    logits[~is_new] = -np.inf
    if len(unscored := np.flatnonzero(np.isnan(logits[:, 0]))):
        logits[unscored] = encoder([texts[row] for row in unscored])[:, : len(LABELS)]
    shortlist = _best(logits, books, SHORTLIST)
    judged = np.full_like(logits, -np.inf)
    judged[shortlist] = judge([texts[row] for row in shortlist])[:, : len(LABELS)]

    chosen = {
        row
        for centre in _best(judged, books, 1)
        for row in range(max(centre - NEIGHBOURS, 0), min(centre + NEIGHBOURS + 1, len(books)))
        if books[row] == books[centre] and is_new[row]
    }
    rows = np.array(sorted(chosen))
    breaks = (np.diff(rows) > 1) | (books[rows[1:]] != books[rows[:-1]])
    for run in np.split(rows, np.flatnonzero(breaks) + 1):
        yield str(books[run[0]]), [extracts[row] for row in run]


def _best(logits: Floats, books: np.typing.NDArray[np.str_], times: int) -> list[int]:
    chosen: set[int] = set()
    for label, wanted in WANTED.items():
        column = logits[:, LABELS.index(label)]
        ranked = np.argsort(-column)[: np.isfinite(column).sum()]
        firsts = ranked[np.unique(books[ranked], return_index=True)[1]]
        chosen.update(ranked[: times * wanted].tolist(), firsts[column[firsts] > FAINTEST].tolist())
    return sorted(chosen)


if __name__ == "__main__":
    parser = corpus_parser(__doc__)
    parser.add_argument("sheets", type=Path, help="a new folder for the reading sheets")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    pipeline = PassagesPipeline(open_bundle(arguments.model), "cpu")
    stretches = mine(
        open_corpus(arguments),
        lambda texts: np.array(list(map(pipeline.encoder.run_alone, texts))),
        lambda texts: np.array(list(map(pipeline.judge.run_alone, texts))),
    )
    write_sheets(stretches, arguments.sheets)
