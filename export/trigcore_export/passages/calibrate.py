"""Fit the head to what the exported graphs make of the tuning part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from trigcore.pipelines.passages.head import Floats, Head
from trigcore.pipelines.passages.reading import Reading
from trigcore.pipelines.passages.scenes import Edges, Scenes
from trigcore_export.passages.corpus import (
    ABSENT,
    DEPICTED,
    GRAPHIC,
    LABELS,
    MENTIONED,
    Corpus,
    Example,
    Levels,
    joined,
)
from trigcore_export.passages.cutting import typical_works

# How much each kind of text counts.
WEIGHTS = {"story": 0.7, "work": 2.0, "scene": 0.5, "novel": 3.0, "buried": 0.25}
# A list of false warnings on every novel would teach readers to ignore the true ones.
ABSENT_IN_NOVEL_WEIGHT = 2.0
# A novel mentions nearly everything, and mentions are for `possible`. Elsewhere they are left out.
MENTIONED_IN_NOVEL_WEIGHT = 1.0
# The inverse penalty on each label's own offset.
OFFSET_FREEDOM = 0.03
# A scene is `minor` only if it is this unlikely to be more than a mention, since a reader may have
# asked not to be told of those. It is `graphic` from the second probability.
GRADE_CUTS = (0.35, 0.075)


@dataclass(frozen=True)
class Case:
    kind: str
    evidence: Floats
    levels: Levels


def tuning_texts(corpus: Corpus) -> list[Example]:
    """Texts of every length, from one scene to a novel. Each one's `kind` is a key of `WEIGHTS`."""
    books, sections = corpus.held_out["tune"], corpus.sections("tune")
    kinds = {
        "story": corpus.stories("tune"),
        "work": [piece for work in corpus.modern("tune") for piece in typical_works(work)],
        "scene": corpus.scenes("tune"),
        "novel": [joined(sections[book]) for book in books["gentle"] + books["dark"]],
    }
    return [replace(each, kind=kind) for kind, own in kinds.items() for each in own]


def with_burials(cases: Sequence[Case]) -> Iterator[Case]:
    """The cases, and each scene put into a novel that lacks its labels."""
    yield from cases
    novels = [case for case in cases if case.kind == "novel"]
    for turn, scene in enumerate(case for case in cases if case.kind == "scene" and novels):
        host = novels[turn % len(novels)]
        # Only the scene's own labels are scored: the novel's have been counted once already.
        if (new := (scene.levels >= DEPICTED) & (host.levels < DEPICTED)).any():
            levels = np.where(new, DEPICTED, MENTIONED).astype(np.int8)
            yield Case("buried", np.vstack([host.evidence, scene.evidence]), levels)


def fit_head(head: Head, summaries: Floats, truth: NDArray[np.bool_], weights: Floats) -> Head:
    """One logistic regression for all labels, with an offset for each. A row is a text."""
    labels = truth.shape[1]
    # Scaled up, so that the penalty falls on the offsets and hardly on the shared weights.
    scale = 10
    features = np.array([np.hstack([scale * each, np.eye(labels)]) for each in summaries])
    counted = weights > 0
    model = LogisticRegression(C=OFFSET_FREEDOM, solver="newton-cholesky")
    model.fit(features[counted], truth[counted], sample_weight=weights[counted])
    shared, offsets = model.coef_[0][:-labels], model.coef_[0][-labels:]
    weights = np.tile(scale * shared, (labels, 1))
    return replace(head, weights=weights, bias=offsets + model.intercept_)


def fit_to_cases(head: Head, cases: Sequence[Case]) -> Head:
    levels = np.array([case.levels for case in cases])
    weights = np.outer([WEIGHTS[case.kind] for case in cases], np.ones(len(LABELS)))
    is_novel = np.array([[case.kind == "novel"] for case in cases])
    weights[is_novel & (levels == ABSENT)] *= ABSENT_IN_NOVEL_WEIGHT
    weights *= np.where(levels == MENTIONED, is_novel * MENTIONED_IN_NOVEL_WEIGHT, 1)
    summaries = np.array([head.summarise(case.evidence) for case in cases])
    # A book's length says less against a label that seldom has stray hits, such as `abortion`.
    novels = np.vstack([case.evidence for case in cases if case.kind == "novel"])
    background = np.quantile(novels[:, : len(LABELS)], 0.99, axis=0)
    background -= background.mean()
    summaries = np.dstack([summaries, summaries[..., -1] * background])
    head = fit_head(head, summaries, levels >= DEPICTED, weights)
    fitted = head.weights[:, :-1].copy()
    fitted[:, -1] += head.weights[:, -1] * background
    return replace(head, weights=fitted)


def fit_grading(head: Head, edges: Edges, read: Sequence[tuple[Example, Reading]]) -> Head:
    """From scenes that touch a marked span. So it tells how bad a scene is, if it is real."""
    features, levels = [], []
    for example, reading in read:
        evidence = head.evidence(reading.logits, reading.depth)
        for label in sorted({span.label for span in example.spans}):
            scenes = Scenes(reading.layout, evidence, LABELS.index(label), head, edges)
            for scene in np.flatnonzero(scenes.features[:, 0] >= edges.floor).tolist():
                found = scenes.passage(scene)
                if touched := [
                    span.level
                    for span in example.spans
                    if span.label == label and span.start < found.end and found.start < span.end
                ]:
                    features.append(scenes.features[scene])
                    levels.append(max(touched))
    grading = []
    for level, cut in zip((DEPICTED, GRAPHIC), GRADE_CUTS, strict=True):
        model = LogisticRegression().fit(features, np.array(levels) >= level)
        grading.append([*model.coef_[0], model.intercept_[0] - np.log(cut / (1 - cut))])
    return replace(head, grading=np.array(grading))
