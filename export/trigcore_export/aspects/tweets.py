"""Ibrohim and Budi's tweets, joined to the project's aspect labels and split."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trigcore.errors import SetupError
from trigcore.pipelines.aspects.words import Preprocessing, find_tokens
from trigcore_export.aspects.posts import Post, parse_slang
from trigcore_export.aspects.scheme import CODES

LABELS = Path(__file__).parents[2] / "data" / "aspects"
LICENCE = (
    "CC-BY-NC-SA-4.0. Adapted from the tweets, hate labels and slang table of Muhammad Okky "
    "Ibrohim and Indra Budi (2019)."
)
# Retweets are cut short or given new hashtags, so it is their openings that match.
OPENING_WORDS = 10
_CALLS = {"yes": True, "unsure": None}
_PLAIN = Preprocessing("words", {}, ())


@dataclass(frozen=True, kw_only=True)
class Tweet(Post):
    test: bool
    sought: bool
    """Found by a search for a rare aspect, not drawn at random."""


def read_tweets(path: Path, labels: Path = LABELS) -> list[Tweet]:
    """Without duplicates. A labelled tweet keeps its part; of the rest, a fifth is for testing."""
    labelled, calls = _by_row(labels / "labels.tsv"), _by_row(labels / "violence.tsv")
    left_out = set(map(int, (labels / "left-out.txt").read_text(encoding="utf-8").split()))
    try:
        rows = {row: (text, hate) for row, text, hate in _rows(path) if row not in left_out}
    except (OSError, ValueError, LookupError, csv.Error) as error:
        raise SetupError(f"Cannot read {path} as the tweets: {error!r}") from error
    if not all(row in rows and rows[row][1] for row in labelled):
        raise SetupError(f"The rows of {path} are not those of re_dataset.csv, in its order.")

    distinct: dict[tuple[str, ...], Tweet] = {}
    for row in sorted(rows, key=lambda row: (row not in labelled, row)):
        call = _CALLS[calls[row]["call"]] if row in calls else False
        if label := labelled.get(row):
            aspects = frozenset(CODES[code] for code in label["aspects"].split(",") if code != "-")
            test, sought = label["part"] == "test", label["drawn"] == "sought"
            tweet = Tweet(*rows[row], aspects, call, test=test, sought=sought)
        else:
            test = zlib.crc32(str(row).encode()) % 5 == 0
            tweet = Tweet(*rows[row], None, call, test=test, sought=False)
        words = tuple(filter(None, map(_PLAIN.spell, find_tokens(tweet.text))))
        distinct.setdefault(words[:OPENING_WORDS], tweet)
    return list(distinct.values())


def read_public_slang(path: Path) -> dict[str, str]:
    """The few entries that are not ASCII are garbled, and differ from one copy to another."""
    return parse_slang(line.decode() for line in path.read_bytes().splitlines() if line.isascii())


def _by_row(path: Path) -> dict[int, dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return {int(row["row"]): row for row in csv.DictReader(lines, delimiter="\t")}


def _rows(path: Path) -> Iterator[tuple[int, str, bool]]:
    """The public CSV, or its rows as gzipped JSON Lines with `id`, `text` and `labels`."""
    if path.suffix == ".csv":
        with path.open(encoding="latin-1", newline="") as lines:
            for row, cells in enumerate(csv.DictReader(lines)):
                yield row, cells["Tweet"], cells["HS"] == "1"
    else:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for tweet in map(json.loads, lines):
                yield tweet["id"], tweet["text"], "HS" in tweet["labels"]
