"""The comparison table in docs/figures.md: every system on the same labelled works."""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from trigcore import Tagger
from trigcore.document import Document
from trigcore.evaluation import FEWEST_POSITIVES, score_label
from trigcore.labels import PAN_LABELS
from trigcore.readers.corpora.labelled import LabelledWork, read_labelled
from trigcore.text import count_words

LABELS = tuple(PAN_LABELS)
# Speed is taken on one work in this many.
SAMPLE_STRIDE = 25

Row = dict[str, Any]
"""name, bytes, words_per_second, each label's threshold, and each work's scores in PAN's order."""


def words_per_second(score: Callable[[list[Document]], object], works: Sequence[Document]) -> float:
    sample = list(works[::SAMPLE_STRIDE])
    score(list(works[1:3]))
    started = time.perf_counter()
    score(sample)
    seconds = time.perf_counter() - started
    return sum(count_words(work.text) for work in sample) / seconds


def bundle_row(name: str, model: str, works: Sequence[Document], cache: Path) -> Row:
    tagger = Tagger(model, threads=1, device="cpu")
    bundle = tagger.bundle

    def score(some: Sequence[Document]) -> list[list[float]]:
        results = tagger.tag_documents(some)
        return [[result.scores.get(label, 0.0) for label in LABELS] for result in results]

    speed = words_per_second(score, works)
    kept = cache / f"{bundle.id}.json"
    if not kept.exists():
        kept.write_text(json.dumps(score(works)))
    read_on_cpu = (file for file in bundle.hashes if "float" not in file)
    return {
        "name": name,
        "bytes": sum((bundle.folder / file).stat().st_size for file in read_on_cpu),
        "words_per_second": speed,
        "thresholds": bundle.thresholds["normal"],
        "scores": json.loads(kept.read_text()),
    }


def cells(row: Row, works: Sequence[LabelledWork]) -> list[str]:
    """A label without a threshold is not assessed: it gets no warning and no score."""
    truth = np.array([[label in work.labels for label in LABELS] for work in works])
    known = truth | [[label not in work.unsure for label in LABELS] for work in works]
    thresholds = np.array([row["thresholds"].get(label, np.inf) for label in LABELS])
    scores = np.where(np.isfinite(thresholds), row["scores"], 0.0)
    tables = truth, scores >= thresholds, scores
    each = [score_label(*(table[sure, at] for table in tables)) for at, sure in enumerate(known.T)]
    common = [score for score in each if score.positives >= FEWEST_POSITIVES]
    return [
        row["name"],
        str(len(row["thresholds"])),
        f"{np.mean([score.f1 for score in each]):.3f}",
        f"{score_label(*(table[known] for table in tables)).f1:.3f}",
        f"{np.mean([score.ap for score in common]):.3f}",
        f"{row['bytes'] / 1e6:,.0f}",
        f"{float(format(row['words_per_second'], '.2g')):,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", type=Path, help="labelled with PAN's labels")
    parser.add_argument("systems", nargs="+", help="NAME=MODEL, or a baseline's JSON file")
    parser.add_argument("--cache", type=Path, required=True, help="keeps these works' scores")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    works = list(read_labelled(arguments.works, LABELS))
    documents = [work.document for work in works]
    print("| system | labels assessed | macro F1 | micro F1 | AP | MB | words a second |")
    print("| --- |" + " ---: |" * 6)
    for system in arguments.systems:
        name, _, model = system.rpartition("=")
        if name:
            row = bundle_row(name, model, documents, arguments.cache)
        else:
            row = json.loads(Path(model).read_text())
        print("|", " | ".join(cells(row, works)), "|", flush=True)


if __name__ == "__main__":
    main()
