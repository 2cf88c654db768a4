"""`trigcore train passages` on labels that the default model lacks: its CPU time and its AP."""

import argparse
import gzip
import json
import time
from pathlib import Path

import numpy as np

from trigcore import Tagger
from trigcore.evaluation import Evaluation
from trigcore.frontends.cli.train.passages import passages
from trigcore.readers.corpora.labelled import PASSING_MENTION, read_labelled
from trigcore_export.passages.corpus import Span
from trigcore_export.passages.cutting import typical_pieces

LABELS = ("cancer", "drowning", "fire", "infidelity", "spiders", "torture")


def write_works(source: Path, target: Path, with_spans: bool) -> Path:
    with gzip.open(source) as lines, target.open("w") as works:
        for row in map(json.loads, lines):
            marked = [Span(*map(each.get, Span._fields)) for each in row["spans"]]
            for text, spans in typical_pieces(
                row["text"], [s for s in marked if s.label in LABELS]
            ):
                shown = {span.label for span in spans if span.level > PASSING_MENTION}
                unsure = {span.label for span in spans} - shown
                work = {"text": text, "labels": sorted(shown), "unsure": sorted(unsure)}
                if with_spans:
                    work["spans"] = [span._asdict() for span in spans]
                print(json.dumps(work), file=works)
    return target


def report(model: Path, test: Path, thorough: bool) -> None:
    tagger = Tagger(model, thorough=thorough, device="cpu")
    evaluation = Evaluation(tagger.bundle)
    for work in read_labelled(test, LABELS):
        evaluation.add(work, tagger.tag_document(work.document))
    summary = evaluation.summary()
    for label, score in summary["labels"].items():
        print(label, score, summary["possible"][label])
    scores = [score["ap"] for score in summary["labels"].values() if score["positives"]]
    print(f"Macro AP {np.mean(scores):.3f}: {len(scores)} labels, {summary['works']} works.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modern", type=Path, help="A folder with {train,tune,test}.jsonl.gz.")
    parser.add_argument("work", type=Path, help="A folder for the works and the model.")
    parser.add_argument("--spans", action="store_true", help="Train on spans too.")
    parser.add_argument("--start", default="default")
    parser.add_argument("--thorough", action="store_true", help="Test by reading every window.")
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    train, tune, test = (
        write_works(arguments.modern / f"{part}.jsonl.gz", work / f"{part}.jsonl", arguments.spans)
        for part in ("train", "tune", "test")
    )
    if not (work / "model").exists():
        given = {"works": train, "validation": tune, "labels": ",".join(LABELS)}
        passages(**given, output=work / "model", start=arguments.start)
        print(f"Trained in {time.process_time():.0f} CPU seconds.")
    report(work / "model", test, arguments.thorough)


if __name__ == "__main__":
    main()
