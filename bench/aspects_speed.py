"""Posts a second through `trigcore tag`, from a CSV file to JSONL, start-up included."""

import argparse
import csv
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from trigcore_export.aspects.tweets import read_tweets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", type=Path, help="repeated as often as --rows needs")
    parser.add_argument("--model", default="models/dangerous-speech")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    tweets = itertools.islice(itertools.cycle(read_tweets(arguments.tweets)), arguments.rows)
    with tempfile.TemporaryDirectory() as folder:
        posts, results = Path(folder, "posts.csv"), Path(folder, "results.jsonl")
        with posts.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["text"], *([tweet.text] for tweet in tweets)])
        options = ["--model", arguments.model, "--format", "jsonl", "--output", str(results)]
        before, started = os.times(), time.perf_counter()
        subprocess.run([sys.executable, "-m", "trigcore", "tag", str(posts), *options])
        after, wall = os.times(), time.perf_counter() - started
        done = results.read_bytes().count(b"\n")
    if done != arguments.rows:
        sys.exit(f"Only {done:,} of {arguments.rows:,} rows got a result.")
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{done:,} posts: {done / wall:,.0f} a second ({cpu / wall:.1f} cores busy)")


if __name__ == "__main__":
    main()
