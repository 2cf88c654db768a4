"""The texts that interfaces.py times, and their files in each format."""

import csv
import json
import re
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, cycle, filterfalse, takewhile
from pathlib import Path

from timing import ROOT, corpus_at, held_out_works

from trigcore.readers import read_bytes
from trigcore.readers.story.headings import parse_heading
from trigcore_export.aspects.tweets import read_tweets
from trigcore_export.passages.cutting import WORK_WORDS

sys.path.insert(0, str(ROOT / "tests" / "readers"))
import books

BOOK_FORMATS = tuple(books.FORMATS)
CORPUS_FORMATS = ("jsonl", "csv")
NOVEL = "ford-madox-ford_the-good-soldier"
SHELVED_NOVELS = ("parnassus-on-wheels_5311", "ethan-frome_4517")
# The shelf takes every nth of the test part's works.
WORK_STEP = 6

Book = dict[str, list[str]]
"""Each chapter's paragraphs, by its title."""


@dataclass(frozen=True)
class Workload:
    """One book, which is a file, or several, which are a folder."""

    folder: Path
    books: tuple[Book, ...]

    @property
    def texts(self) -> list[str]:
        return [books.txt(book).decode() for book in self.books]

    @property
    def words(self) -> int:
        return sum(len(text.split()) for text in self.texts)

    def saved_as(self, format: str) -> Path:
        folder = self.folder / format
        if not folder.exists():
            folder.mkdir(parents=True)
            if format in CORPUS_FORMATS:
                write_corpus(folder / f"works.{format}", self.texts)
            else:
                for number, book in enumerate(self.books):
                    (folder / f"{number:02}.{format}").write_bytes(books.FORMATS[format](book))
        first, *others = folder.iterdir()
        return folder if others else first

    def shortened(self, words: int) -> "Workload":
        """Its first books, or a lone book's first chapters, up to that many words."""
        if len(self.books) > 1:
            kept = self.books[: _fitting([_words_in(book) for book in self.books], words)]
        else:
            chapters = list(self.books[0].items())
            kept = (dict(chapters[: _fitting([_words_in(dict([c])) for c in chapters], words)]),)
        return replace(self, folder=self.folder / f"first-{words}", books=kept)


def workloads(texts: Path, folder: Path) -> list[Workload]:
    """A short story, a novel and a shelf, all of the default model's test part."""
    corpus = corpus_at(texts)
    works = held_out_works(corpus)
    story = min(works, key=lambda text: abs(len(text.split()) - WORK_WORDS))
    shelf = [*works[::WORK_STEP], *(corpus.books[name] for name in SHELVED_NOVELS)]
    kinds = {"story": [story], "novel": [corpus.books[NOVEL]], "shelf": shelf}
    return [Workload(folder / kind, tuple(map(_book, own))) for kind, own in kinds.items()]


def held_out_posts(texts: Path) -> list[str]:
    tweets = read_tweets(texts / "indonesian" / "tweets.jsonl.gz")
    return [tweet.text for tweet in tweets if tweet.test]


def repeated_to(words: int, texts: list[str]) -> list[str]:
    count = _fitting((len(text.split()) for text in cycle(texts)), words)
    return [texts[n % len(texts)] for n in range(count)]


def write_corpus(path: Path, texts: list[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([["text"], *([text] for text in texts)])
        else:
            file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path


def _book(text: str) -> Book:
    """In the characters that the PDF writer has, so that every format holds the same words."""
    text = unicodedata.normalize("NFKC", text).encode("cp1252", "ignore").decode("cp1252")
    chapters = read_bytes(text.encode(), "book.txt").chapters
    edge = re.compile(r"\n\s*\n" if "\n\n" in text else "\n")
    book = {}
    for number, chapter in enumerate(chapters, 1):
        paragraphs = (" ".join(each.split()) for each in edge.split(chapter.text.strip()))
        book[f"Chapter {number}"] = list(filterfalse(parse_heading, paragraphs))
    return book


def _words_in(book: Book) -> int:
    return len(books.txt(book).split())


def _fitting(sizes: Iterable[int], most: int) -> int:
    """How many fit, and at least one."""
    return sum(1 for _ in takewhile(lambda total: total <= most, accumulate(sizes))) or 1
