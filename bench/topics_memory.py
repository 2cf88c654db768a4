"""Peak memory of `trigcore train topics` on as many works as PAN has, made of invented words.

Every stage makes one pass, since more take time but no memory. The words are varied enough to
fill the bigram vocabulary and the subword buckets.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from trigcore.labels import PAN_LABELS
from trigcore.pipelines.topics import TOPICS

VOCABULARY = 2500


def write_works(path: Path, count: int, length: int) -> None:
    chance, labels = np.random.default_rng(0), list(PAN_LABELS)
    words = np.array(["".join(chance.choice(list(ascii_lowercase), 4)) for _ in range(VOCABULARY)])
    with path.open("w") as file:
        for number in range(count):
            # Half the works have a label, and a word of its own to learn it from.
            own = range(len(labels))[number % (2 * len(labels)) :][:1]
            text = [*chance.choice(words, length), *words[own].repeat(4)]
            print(
                json.dumps({"text": " ".join(text), "labels": [labels[n] for n in own]}), file=file
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--works", type=int, default=307_102)
    parser.add_argument("--words", type=int, default=26, help="in each work")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        works, model = Path(scratch, "works.jsonl"), Path(scratch, "model")
        write_works(works, arguments.works, arguments.words)
        one_pass = ["--iterations=1", "--vector-epochs=1", "--epochs=1"]
        command = [sys.executable, "-m", "trigcore", "train", "topics", works, "--output", model]
        subprocess.run([*command, *one_pass], check=True)
        bigrams = len(np.load(model / TOPICS)["bigrams"])
        size = sum(file.stat().st_size for file in model.iterdir())
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    print(f"{arguments.works:,} works, {bigrams:,} bigrams")
    print(f"peak {peak / 1e6:,.0f} MB, bundle {size / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
