"""Sahin et al.'s two transformer baselines, as rows for compare.py.

bert: BERT on the first 512 tokens of each work.
windows: a hierarchical checkpoint's encoder without the LSTMs. A work scores as its best window.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from compare import LABELS, words_per_second
from transformers import AutoTokenizer

from trigcore.document import Document
from trigcore.readers.corpora.labelled import read_labelled
from trigcore_export.hierarchical.classifier import BATCH, load_classifier
from trigcore_export.hierarchical.finetune import fine_tuned
from trigcore_export.hierarchical.recipe import load_cutter
from trigcore_export.hierarchical.store import Integers, Tokens, write_tokens
from trigcore_export.training.checkpoint import Checkpoint, open_checkpoint, resume_or_start
from trigcore_export.training.progress import track
from trigcore_export.training.thresholds import Scores, fit_thresholds
from trigcore_export.training.works import scan_works

BERT = "google-bert/bert-base-uncased"
Cut = Callable[[Document], list[Integers]]


def train_bert(arguments: argparse.Namespace) -> Cut:
    tokenizer = AutoTokenizer.from_pretrained(BERT)

    def cut(work: Document) -> list[Integers]:
        return [np.array(tokenizer.encode(work.text, truncation=True, max_length=512))]

    names = "epochs", "learning_rate", "dropout", "freeze_embeddings"
    settings = {"encoder": BERT, "seed": 0} | {name: getattr(arguments, name) for name in names}
    works = scan_works(arguments.train, LABELS)
    with resume_or_start(arguments.checkpoint, "bert-baseline", settings, works) as checkpoint:
        cuts = (cut(work.document) for work in works)
        tokens = Tokens(checkpoint.step("windows", lambda path: write_tokens(path, cuts)))
        fine_tuned(checkpoint, works, tokens)
    return cut


def cut_in_windows(checkpoint: Checkpoint) -> Cut:
    cutter = load_cutter(checkpoint)
    return lambda work: [window.tokens for window in cutter.cut(work)]


def write_row(name: str, checkpoint: Checkpoint, cut: Cut, dev: Path, output: Path) -> None:
    """If the row exists, only its speed is measured anew."""
    model = load_classifier(checkpoint.finished("encoder"))

    def score(works: Sequence[Document]) -> Scores:
        scores = np.zeros((len(works), len(LABELS)))
        with torch.no_grad():
            for row, windows in zip(scores, map(cut, track(works, name, len(works))), strict=True):
                for at in range(0, len(windows), BATCH):
                    logits = model(windows[at : at + BATCH])
                    np.maximum(row, logits.sigmoid().amax(0).cpu().numpy(), out=row)
        return scores

    works = [work.document for work in read_labelled(dev, LABELS)]
    if output.exists():
        row = json.loads(output.read_text())
    else:
        held = score([work.document for work in checkpoint.validation_works])
        fit = fit_thresholds(checkpoint.validation, held)
        row = {
            "name": name,
            "bytes": sum(weights.nbytes for weights in model.parameters()),
            "thresholds": fit.only(fit.assessed)["normal"],
            "scores": score(works).tolist(),
        }
    torch.set_num_threads(1)
    output.write_text(json.dumps(row | {"words_per_second": words_per_second(score, works)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", choices=["bert", "windows"])
    parser.add_argument("checkpoint", type=Path, help="bert makes it; windows reads it")
    parser.add_argument("dev", type=Path)
    parser.add_argument("output", type=Path)
    bert = parser.add_argument_group("bert")
    bert.add_argument("--train", type=Path)
    bert.add_argument("--epochs", type=int, default=5)
    bert.add_argument("--learning-rate", type=float, default=1e-5)
    bert.add_argument("--no-dropout", dest="dropout", action="store_false")
    bert.add_argument("--freeze-embeddings", action="store_true")
    arguments = parser.parse_args()
    if arguments.baseline == "windows":
        name = "RoBERTa on windows, without the LSTMs"
        cut = cut_in_windows(open_checkpoint(arguments.checkpoint))
    elif arguments.train:
        name, cut = "BERT, cut at 512 tokens", train_bert(arguments)
    else:
        parser.error("bert needs --train")
    write_row(name, open_checkpoint(arguments.checkpoint), cut, arguments.dev, arguments.output)


if __name__ == "__main__":
    main()
