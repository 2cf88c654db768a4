"""Rebuild models/dangerous-speech: python -m trigcore_export.aspects TWEETS SLANG OUTPUT"""

import argparse
from pathlib import Path

from trigcore_export.aspects.recipe import export, train
from trigcore_export.aspects.tweets import LABELS, LICENCE, read_public_slang, read_tweets
from trigcore_export.training.release import release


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
    trained = train([t for t in tweets if not t.test], "characters", slang, "linear-svm")
    bundle = release(
        export(trained), arguments.output, name="dangerous-speech", licence=LICENCE, card=False
    )
    print(bundle.id)


if __name__ == "__main__":
    main()
