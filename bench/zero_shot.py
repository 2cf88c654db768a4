"""Zero-shot NLI against the default model, on a sample of short labelled works."""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from transformers import pipeline

from trigcore import Tagger
from trigcore.evaluation import score_label
from trigcore.readers.corpora.labelled import read_labelled

NLI = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
LONGEST_WORDS = 200  # so that the NLI model reads each work whole
LABELS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    tagger = Tagger(device="cpu", threads=1)
    works = read_labelled(arguments.works, tagger.bundle.labels)
    short = [work for work in works if len(work.document.text.split()) <= LONGEST_WORDS]
    sample = random.Random(0).sample(short, arguments.sample)
    counts = Counter(label for work in sample for label in sorted(work.labels))
    labels = [label for label, _ in counts.most_common(LABELS)]
    nli = pipeline("zero-shot-classification", NLI, device="cpu", dtype="float32")

    def zero_shot(text: str) -> dict[str, float]:
        names = {label.replace("-", " "): label for label in labels}
        found = nli(text, list(names), hypothesis_template="This depicts {}.", multi_label=True)
        return dict(zip(map(names.__getitem__, found["labels"]), found["scores"], strict=True))

    words = sum(len(work.document.text.split()) for work in sample)
    print(f"{len(sample)} works, {words:,} words; positives: {counts.most_common(LABELS)}")
    print("| model | words a CPU second | macro AP |\n| --- | --- | --- |")
    systems: dict[str, Callable[[str], dict[str, float]]] = {
        "trigcore": lambda text: tagger.tag(text).scores,
        NLI: zero_shot,
    }
    for name, score in systems.items():
        started = time.process_time()
        scores = [score(work.document.text) for work in sample]
        rate = words / (time.process_time() - started)
        precisions = []
        for label in labels:
            sure = [row for row, work in enumerate(sample) if label not in work.unsure]
            truth = np.array([label in sample[row].labels for row in sure])
            ranked = np.array([scores[row].get(label, 0.0) for row in sure])
            precisions.append(score_label(truth, truth, ranked).ap)
        print(f"| {name} | {rate:,.0f} | {np.mean(precisions):.2f} |")


if __name__ == "__main__":
    main()
