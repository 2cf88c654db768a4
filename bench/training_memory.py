"""The memory that grows with the corpus in training, at PAN's number of works and windows.

Texts and windows are short, to save time: they are streamed, so only their number counts.
The features are a sparse file of full size, and every work's are read.
"""

import argparse
import json
import os
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

from trigcore.labels import PAN_LABELS
from trigcore_export.hierarchical.finetune import epoch_batches
from trigcore_export.hierarchical.store import Features, Tokens, write_tokens
from trigcore_export.training.checkpoint import resume_or_start
from trigcore_export.training.works import scan_works

WINDOWS_IN_A_WORK = 8
FEATURE_BYTES = 768 * 4


def report(stage: str) -> None:
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6:6,.0f} MB  {stage}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--works", type=int, default=307_102)
    count, names = parser.parse_args().works, list(PAN_LABELS)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "works.jsonl")
        with path.open("w") as file:
            for number in range(count):
                row = {"text": f"Work {number}.", "labels": [names[number % len(names)]]}
                print(json.dumps(row), file=file)
        report("peak with the libraries loaded")
        works = scan_works(path)
        with resume_or_start(Path(scratch, "checkpoint"), "hierarchical", {}, works) as checkpoint:
            report(f"after checking and splitting {len(works):,} works")
            windows = ([np.zeros(3, np.int64)] * WINDOWS_IN_A_WORK for _ in range(count))
            tokens = Tokens(checkpoint.step("windows", lambda to: write_tokens(to, windows)))
            batches = epoch_batches(np.arange(len(tokens)), tokens, np.random.default_rng(0))
            report(f"after planning {len(batches):,} batches of {len(tokens):,} windows")
            stored = checkpoint.step("features", Path.touch)
            os.truncate(stored, len(tokens) * FEATURE_BYTES)
            features = Features(stored, tokens.counts)
            read = sum(features.of_work(work).nbytes for work in range(count))
            report(f"after reading {read / 1e9:.1f} GB of features")


if __name__ == "__main__":
    main()
