"""The native text code against `re` and `Counter` doing the same jobs."""

import argparse
import re
import timeit
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import pairwise

from trigcore.document import Document
from trigcore.readers import read_paths
from trigcore.text import clean

SIZE, OVERLAP = 96, 24
TOKEN = re.compile(r"</?[a-z][^<>]*>|(\w+(?:['’]\w+)*)|([.,!?;:\"'“”‘’()—-])")
ACCENTS = re.compile("[\u0300-\u036f]")


def python_clean(text: str) -> tuple[str, list[str], list[tuple[int, int]], list[int]]:
    """The cleaned text, its words, their places, and the words that open sentences."""
    tokens, words, spans, openings = [], [], [], []
    for match in TOKEN.finditer(text.lower()):
        word, mark = match.groups()
        if word:
            if not word.isascii():
                word = ACCENTS.sub("", unicodedata.normalize("NFKD", word))
            tokens.append(word)
            words.append(word)
            spans.append(match.span())
        elif mark:
            tokens.append(mark)
            if mark in ".!?":
                openings.append(len(words))
    return " ".join(tokens), words, spans, openings


def python_windows(openings: list[int], words: int) -> list[tuple[int, int]]:
    windows, start = [], 0
    while start + SIZE < words:
        end = openings[bisect_right(openings, start + SIZE) - 1]
        if not start + SIZE // 2 < end <= start + SIZE:
            end = start + SIZE
        windows.append((start, end))
        following = bisect_left(openings, end - OVERLAP)
        start = openings[following] if following < len(openings) else words
        if start > end:
            start = end - OVERLAP
    return [*windows, (start, words)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book")
    book = next(iter(read_paths([parser.parse_args().book])))
    assert isinstance(book, Document), "the book is unreadable"
    text = book.text
    cleaned, (_, words, _, openings) = clean(text), python_clean(text)
    jobs = {
        "cleaning": (lambda: python_clean(text), lambda: clean(text)),
        "windows": (
            lambda: python_windows(openings, len(words)),
            lambda: cleaned.windows(SIZE, OVERLAP),
        ),
        "bigrams": (lambda: Counter(pairwise(words)), cleaned.count_bigrams),
    }
    print(f"| {len(words):,} words | Python, ms | native, ms | times |\n| --- | --- | --- | --- |")
    for name, pair in jobs.items():
        plain, native = (1000 * min(timeit.repeat(job, number=1, repeat=15)) for job in pair)
        print(f"| {name} | {plain:.2f} | {native:.3f} | {plain / native:.1f} |")


if __name__ == "__main__":
    main()
