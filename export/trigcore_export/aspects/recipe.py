"""The aspects pipeline, from labelled posts to a bundle's parts. It is too quick to checkpoint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix

from trigcore.errors import SetupError
from trigcore.labels import HATE
from trigcore.pipelines.aspects.words import Features
from trigcore_export.aspects.classifiers import CLASSIFIERS, Truth, WeightedSvm
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.scheme import ASPECTS, VERDICT
from trigcore_export.aspects.scorer import FEWEST_POSTS, Scorer, learnable
from trigcore_export.aspects.vocabulary import Vocabulary
from trigcore_export.training.release import Exported, require_assessed

# The graphs are compared with the classifiers on this many posts.
CHECKED_POSTS = 500


@dataclass(frozen=True)
class Trained:
    vocabulary: Vocabulary
    gate: Scorer
    aspects: Scorer
    classifier: str
    """Of the aspects."""
    sample: csr_matrix
    """Some hateful posts, on which to check the graphs."""


def train(
    posts: Sequence[Post],
    features: Features,
    slang: Mapping[str, str],
    classifier: str,
    written: Sequence[Post] = (),
) -> Trained:
    """`written` posts teach the gate and the vocabulary, and nothing is validated on them."""
    hate = np.array([[post.hate] for post in posts], dtype=bool).reshape(-1, 1)
    if not learnable(hate).all():
        raise SetupError(
            f"Training needs at least {FEWEST_POSTS} hateful posts and as many harmless "
            f'ones (with "labels": []); there are {hate.sum()} and {(~hate).sum()}.'
        )
    judged = [at for at, post in enumerate(posts) if post.aspects is not None]
    truth = aspect_table([posts[at] for at in judged])
    if not learnable(truth).any():
        raise SetupError(
            f"No aspect can be learnt: each needs {FEWEST_POSTS} hateful posts with it, "
            "and as many without."
        )
    texts = [post.text for post in posts]
    vocabulary = Vocabulary([*texts, *dict.fromkeys(p.text for p in written)], features, slang)
    if not vocabulary.idf:
        raise SetupError("The posts have no words in common, so nothing can be learnt.")
    extra = [post for post in written if post.hate is not None]
    rows = vocabulary.matrix(texts + [post.text for post in extra])
    taught = np.array([[post.hate] for post in (*posts, *extra)], dtype=bool)
    if written:  # as chosen on the shipped model's tweets
        learner = partial(WeightedSvm, written=len(extra))
        gate = Scorer(learner, rows, [HATE], taught, written=len(extra), even=True)
    else:
        gate = Scorer(CLASSIFIERS["linear-svm"], rows, [HATE], taught)
    # The verdict adds the aspects up, and would add up their false alarms if recall were favoured.
    aspects = Scorer(CLASSIFIERS[classifier], rows[judged], [*ASPECTS], truth, even=True)
    return Trained(vocabulary, gate, aspects, classifier, rows[judged[:CHECKED_POSTS]])


def export(trained: Trained) -> Exported:
    gate, aspects = trained.gate, trained.aspects
    # The runtime reads a graph's columns as the bundle's assessed labels.
    gate_graph, gate_errors = gate.export([HATE], trained.sample)
    graph, errors = aspects.export(require_assessed(aspects.fit), trained.sample)
    f1 = gate.fit.f1 | {label: aspects.fit.f1[label] for label in aspects.learnt}
    return Exported(
        pipeline="aspects",
        files={"gate.onnx": gate_graph, "aspects.onnx": graph} | trained.vocabulary.files(),
        settings={
            "features": trained.vocabulary.preprocessing.features,
            "classifier": trained.classifier,
            "gate": {level: own[HATE] for level, own in gate.fit.thresholds.items()},
            "verdict": VERDICT,
            "cross_validated_f1": {label: round(score, 3) for label, score in f1.items()},
        },
        validation=aspects.validation,
        float_errors=np.hstack([gate_errors, errors]),
        float_scores=aspects.validation_scores,
        fixed_thresholds={"normal": aspects.fixed},
        descriptions=ASPECTS,
        runs_on_cuda=False,
    )


def aspect_table(posts: Sequence[Post]) -> Truth:
    table = [[name in (post.aspects or ()) for name in ASPECTS] for post in posts]
    return np.array(table, dtype=bool).reshape(-1, len(ASPECTS))
