"""Choose stretches of the training books for the next round of labelling.

    python -m trigcore_export.passages.mine TEXTS SHEETS [--model DIR]

For each rare label they surround the best-ranked extracts that have no labels yet: of every book,
and of all. True or false, those are what the model most needs to be told about. Its screen ranks
every extract, and its encoder the best of them.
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
from trigcore_export.passages.sheets import Stretch, write_sheets
from trigcore_export.passages.training_set import Floats

# For each label, how many of the best extracts of all books are taken.
WANTED = {
    **dict.fromkeys(sorted(set(LABELS) - {"violence", "death", "blood"}), 20),
    **dict.fromkeys(["abuse", "child-abuse", "kidnapping", "mental-illness", "dying"], 40),
    **dict.fromkeys(["sexual-assault", "suicide", "animal-death", "war", "addiction"], 70),
}
# The encoder reads this many times as many as are wanted.
SHORTLIST = 5
# A book's best extract is taken if its logit is above this.
FAINTEST = -2.0
NEIGHBOURS = 1

Scorer = Callable[[Sequence[str]], Floats]
"""Texts to logits, of which the first columns are those of `LABELS`."""


def mine(corpus: Corpus, screen: Scorer, encoder: Scorer) -> Iterator[Stretch]:
    by_book = {name: cut(text, EXTRACT_WORDS) for name, text in corpus.training_books.items()}
    extracts = [extract for own in by_book.values() for extract in own]
    books = np.repeat(list(by_book), [len(own) for own in by_book.values()])
    labelled = {(each.source, each.start) for each in corpus.stretches() + corpus.passages("train")}
    is_new = np.array([(b, e[0]) not in labelled for b, e in zip(books, extracts, strict=True)])
    texts = [text for _, text in extracts]

    screened = np.where(is_new[:, None], screen(texts), -np.inf)
    shortlist = _best(screened, books, SHORTLIST)
    encoded = np.full_like(screened, -np.inf)
    encoded[shortlist] = encoder([texts[row] for row in shortlist])

    chosen = {
        row
        for centre in _best(encoded, books, 1)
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
        ranked = np.argsort(-column, kind="stable")[: np.isfinite(column).sum()]
        firsts = ranked[np.unique(books[ranked], return_index=True)[1]]
        chosen.update(ranked[: times * wanted].tolist(), firsts[column[firsts] > FAINTEST].tolist())
    return sorted(chosen)


if __name__ == "__main__":
    parser = corpus_parser(__doc__)
    parser.add_argument("sheets", type=Path, help="a new folder for the reading sheets")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    pipeline = PassagesPipeline(open_bundle(arguments.model), "cpu")

    def screen(texts: Sequence[str]) -> Floats:
        each = (pipeline.screen.logits(words, words.windows(999, 0)) for words in map(clean, texts))
        return np.array([logits[0, 0] for logits in each])

    def encoder(texts: Sequence[str]) -> Floats:
        return np.array([pipeline.encoder.run_alone(clean(text).text()) for text in texts])

    write_sheets(mine(open_corpus(arguments), screen, encoder), arguments.sheets)
