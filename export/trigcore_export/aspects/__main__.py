"""Rebuild models/dangerous-speech: python -m trigcore_export.aspects TWEETS SLANG OUTPUT"""

import argparse
import zlib
from pathlib import Path

from trigcore_export.aspects.calls import CallFinder
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.recipe import export, train
from trigcore_export.aspects.tweets import LABELS, LICENCE, read_public_slang, read_tweets
from trigcore_export.aspects.written import Written
from trigcore_export.training.release import release


def _tunes(tweet: Post) -> bool:
    """A quarter of the training tweets choose the calls' thresholds, and do not teach them."""
    return zlib.crc32(tweet.text.encode()) % 4 == 0


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the dangerous-speech model.")
    parser.add_argument("tweets", type=Path, help="re_dataset.csv, or tweets.jsonl.gz")
    parser.add_argument("slang", type=Path, help="new_kamusalay.csv")
    parser.add_argument("output", type=Path, help="the bundle's folder")
    parser.add_argument("--labels", type=Path, default=LABELS, help="export/data/aspects")
    arguments = parser.parse_args()
    try:
        tweets = read_tweets(arguments.tweets, arguments.labels)
        slang = read_public_slang(arguments.slang)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    real, folder = [tweet for tweet in tweets if not tweet.test], arguments.labels / "written"
    written = Written(folder, "train")
    trained = train(real, "characters", slang, "linear-svm", written.for_the_gate())
    finder = CallFinder(trained.vocabulary, written, [t for t in real if not _tunes(t)])
    tuning = [post for [post] in Written(folder, "tune").posts(1).values()]
    exported = finder.add_to(export(trained), [*tuning, *filter(_tunes, real)])
    bundle = release(
        exported, arguments.output, name="dangerous-speech", licence=LICENCE, card=False
    )
    print(bundle.id)


if __name__ == "__main__":
    main()
