"""PAN 2023's baseline, as a row for compare.py: TF-IDF of character 3-grams into XGBoost.

Needs the `train` and `bench` extras.
"""

import argparse
import json
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from compare import LABELS, words_per_second
from sklearn.feature_extraction.text import TfidfVectorizer
from xgboost import XGBClassifier

from trigcore.document import Document
from trigcore.readers.corpora.labelled import read_labelled
from trigcore.text import clean
from trigcore_export.training.checkpoint import Checkpoint, resume_or_start
from trigcore_export.training.progress import track
from trigcore_export.training.thresholds import Scores, fit_thresholds
from trigcore_export.training.works import Works, scan_works

TREES = {"n_estimators": 300, "max_depth": 3, "learning_rate": 0.25}


class Baseline:
    def __init__(self, checkpoint: Checkpoint, works: Works) -> None:
        training = ~works.is_validation
        self._tfidf = TfidfVectorizer(
            analyzer="char",
            ngram_range=(3, 3),
            min_df=5,
            preprocessor=lambda text: clean(text).text(),
            dtype=np.float32,
        )
        rows = self._tfidf.fit_transform(compress(works.texts(), training))
        self.models: dict[str, XGBClassifier] = {}
        # A label needs positives on both sides: to learn from, and to choose its threshold.
        usable = works.truth[training].any(axis=0) & works.truth[~training].any(axis=0)
        for at in track(np.flatnonzero(usable), "Labels", usable.sum()):
            truth, known = works.truth[training, at], works.known[training, at]
            name, model = f"{LABELS[at]}.ubj", XGBClassifier(**TREES, n_jobs=1)
            if not (checkpoint.folder / name).exists():
                with checkpoint.writing(name) as path:
                    model.fit(rows[known], truth[known]).save_model(path)
            model.load_model(checkpoint.folder / name)
            self.models[LABELS[at]] = model

    def score(self, works: Sequence[Document]) -> Scores:
        rows = self._tfidf.transform(work.text for work in works)
        scores = np.zeros((len(works), len(LABELS)))
        for label, model in self.models.items():
            scores[:, LABELS.index(label)] = model.predict_proba(rows)[:, 1]
        return scores

    def size(self) -> int:
        terms = sum(len(term.encode()) for term in self._tfidf.vocabulary_)
        trees = sum(len(model.get_booster().save_raw()) for model in self.models.values())
        return terms + self._tfidf.idf_.nbytes + trees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("checkpoint", type=Path, help="keeps the trees for the next run")
    parser.add_argument("dev", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    works = scan_works(arguments.train, LABELS)
    with resume_or_start(arguments.checkpoint, "xgboost-baseline", TREES, works) as checkpoint:
        baseline = Baseline(checkpoint, works)
    held = baseline.score([work.document for work in checkpoint.validation_works])
    fit = fit_thresholds(checkpoint.validation, held)
    dev = [work.document for work in read_labelled(arguments.dev, LABELS)]
    row = {
        "name": "TF-IDF with XGBoost",
        "bytes": baseline.size(),
        "words_per_second": words_per_second(baseline.score, dev),
        "thresholds": fit.only(fit.assessed)["normal"],
        "scores": baseline.score(dev).tolist(),
    }
    arguments.output.write_text(json.dumps(row))


if __name__ == "__main__":
    main()
