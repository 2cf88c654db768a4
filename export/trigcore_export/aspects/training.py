"""From labelled posts to a bundle."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from trigcore.errors import SetupError
from trigcore.evaluation import FEWEST_POSITIVES
from trigcore.labels import HATE
from trigcore.pipelines.aspects.words import Features
from trigcore.runtime.bundle import SENSITIVITIES, Bundle, write_bundle
from trigcore_export.aspects.classifiers import Truth
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.scheme import ASPECTS, VERDICT
from trigcore_export.aspects.scorer import Scorer
from trigcore_export.aspects.vocabulary import Vocabulary


class Training:
    """The posts as TF-IDF rows, and the gate, which is a linear SVM whatever finds the aspects."""

    def __init__(self, posts: Sequence[Post], features: Features, slang: Mapping[str, str]) -> None:
        hate = np.array([[post.hate] for post in posts], dtype=bool).reshape(-1, 1)
        if not _learnable(hate).all():
            raise SetupError(
                f"Training needs at least {FEWEST_POSITIVES} hateful posts and as many harmless "
                f'ones (with "labels": []); there are {hate.sum()} and {(~hate).sum()}.'
            )
        judged = [at for at, post in enumerate(posts) if post.aspects is not None]
        truth = aspect_table([posts[at] for at in judged])
        learnable = _learnable(truth)
        self.assessed = [name for name, kept in zip(ASPECTS, learnable, strict=True) if kept]
        if not self.assessed:
            raise SetupError(
                f"No aspect can be learnt: each needs {FEWEST_POSITIVES} hateful posts with it, "
                "and as many without."
            )
        texts = [post.text for post in posts]
        self.vocabulary = Vocabulary(texts, features, slang)
        if not self.vocabulary.idf:
            raise SetupError("The posts have no words in common, so nothing can be learnt.")
        rows = self.vocabulary.matrix(texts)
        self.gate = Scorer("linear-svm", rows, hate)
        self._rows, self._truth = rows[judged], truth[:, learnable]

    def fit_aspects(self, classifier: str) -> Scorer:
        return Scorer(classifier, self._rows, self._truth)

    def write(self, folder: Path, classifier: str, *, name: str, licence: str) -> Bundle:
        aspects = self.fit_aspects(classifier)
        f1 = zip([HATE, *self.assessed], [*self.gate.f1, *aspects.f1], strict=True)
        return write_bundle(
            folder,
            name=name,
            pipeline="aspects",
            labels=ASPECTS,
            thresholds={
                level: dict(zip(self.assessed, aspects.thresholds(level), strict=True))
                for level in SENSITIVITIES
            },
            settings={
                "features": self.vocabulary.preprocessing.features,
                "classifier": classifier,
                "gate": {level: self.gate.thresholds(level)[0] for level in SENSITIVITIES},
                "verdict": VERDICT,
                "cross_validated_f1": {label: round(float(score), 3) for label, score in f1},
            },
            licence=licence,
            files={"gate.onnx": self.gate.to_onnx(), "aspects.onnx": aspects.to_onnx()}
            | self.vocabulary.files(),
        )


def aspect_table(posts: Sequence[Post]) -> Truth:
    table = [[name in (post.aspects or ()) for name in ASPECTS] for post in posts]
    return np.array(table, dtype=bool).reshape(-1, len(ASPECTS))


def _learnable(truth: Truth) -> Truth:
    learnable: Truth = np.minimum(truth.sum(axis=0), (~truth).sum(axis=0)) >= FEWEST_POSITIVES
    return learnable
