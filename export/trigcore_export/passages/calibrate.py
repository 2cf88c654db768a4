"""Set the gate, the head and the thresholds on the tuning part, from the int8 encoder's logits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from trigcore.pipelines.passages.head import Floats, Head, summarise
from trigcore.pipelines.passages.screen import passes
from trigcore.runtime.bundle import Sensitivity
from trigcore_export.passages.corpus import ABSENT, DEPICTED, MENTIONED, TOPICS, Corpus, Example

SCREEN_WEIGHT = 0.25
NOVEL_COVERAGE = 0.1
NOVEL_WINDOWS = 500
EASE = 1.0
# How much each kind of text counts in fitting the head.
WEIGHTS = {"story": 1.0, "scene": 0.5, "section": 0.5, "part": 1.0, "novel": 3.0, "buried": 0.5}
# A list of false warnings on every novel would teach readers to ignore the true ones.
ABSENT_IN_NOVEL_WEIGHT = 3.0
# A novel mentions nearly everything, and mentions are for `high`. Elsewhere they are left out.
MENTIONED_IN_NOVEL_WEIGHT = 2.5
SECTIONS_IN_A_PART = 6
FEWEST_FOUND = 5
# Recall counts this many times as much as precision.
RECALL_WEIGHTS: dict[Sensitivity, float] = {"low": 0.7, "normal": 1.4, "high": 3.0}


@dataclass(frozen=True)
class Scored:
    """A tuning text: its windows' logits, and its levels."""

    kind: str
    encoded: NDArray[np.float32]
    screened: NDArray[np.float32]
    levels: NDArray[np.int8]


def _joined(kind: str, parts: Sequence[Scored]) -> Scored:
    return Scored(
        kind,
        np.vstack([part.encoded for part in parts]),
        np.vstack([part.screened for part in parts]),
        np.max([part.levels for part in parts], axis=0),
    )


def tuning_texts(corpus: Corpus, score: Callable[[str, Example], Scored]) -> list[Scored]:
    """Texts of every length, from one scene to a novel, and single scenes in gentle novels."""
    books, sections = corpus.held_out["tune"], corpus.sections("tune")
    tales = [tale for book in books["collections"] for tale in sections[book]]
    texts = [score("story", story) for story in corpus.stories("tune") + tales]
    scenes = [score("scene", scene) for scene in corpus.scenes("tune")]
    gentle = []
    for book in books["gentle"] + books["dark"]:
        novel = [score("section", section) for section in sections[book]]
        starts = range(0, len(novel), SECTIONS_IN_A_PART)
        texts += [_joined("part", novel[start : start + SECTIONS_IN_A_PART]) for start in starts]
        texts += [*novel, _joined("novel", novel)]
        gentle += texts[-1:] * (book in books["gentle"])
    for turn, scene in enumerate(scenes):
        host = gentle[turn % len(gentle)]
        # Only the scene's own labels are scored: the novel's have been counted once already.
        new = (scene.levels == DEPICTED) & (host.levels != DEPICTED)
        if new.any():
            levels = np.where(new, DEPICTED, MENTIONED).astype(np.int8)
            texts.append(replace(_joined("buried", [host, scene]), levels=levels))
    return texts + scenes


def fit_gate(texts: Sequence[Scored]) -> dict[str, Any]:
    """Thresholds that pass `NOVEL_COVERAGE` of the tuning novels' windows.

    A rare topic gets a lower threshold than a common one: it costs few windows, and a story
    is less likely to have another that shows it.
    """
    screened = np.vstack([text.screened for text in texts if text.kind == "novel"])
    offsets = 0.5 * np.quantile(screened, 0.99, axis=0).astype(np.float64)
    level = np.quantile((screened - offsets).max(axis=1), 1 - NOVEL_COVERAGE)
    return {
        "thresholds": np.round(level + offsets, 3).tolist(),
        "full_at": NOVEL_WINDOWS,
        "ease": EASE,
    }


def _evidence(text: Scored, gate: dict[str, Any], head: Head, thorough: bool = False) -> Floats:
    kept = passes(text.screened, gate) | thorough
    encoded = np.where(kept[:, None], text.encoded, text.screened)
    return head.evidence(encoded.astype(np.float64), text.screened)


def fit_head(texts: Sequence[Scored], gate: dict[str, Any]) -> Head:
    """One logistic regression for all topics, screened or thorough, with an offset for each."""
    topics = len(TOPICS)
    head = Head(np.full(topics, SCREEN_WEIGHT), np.empty(0), np.empty(0))
    # Scaled up, so that the penalty falls on the offsets and hardly on the shared weights.
    scale = 10
    cases = [(text, thorough) for text in texts for thorough in (False, True)]
    summaries = (summarise(_evidence(text, gate, head, thorough)) for text, thorough in cases)
    features = np.array([np.hstack([scale * summary, np.eye(topics)]) for summary in summaries])
    levels = np.array([text.levels for text, _ in cases])
    weights = np.outer([WEIGHTS[text.kind] / 2 for text, _ in cases], np.ones(topics))
    is_novel = np.array([[text.kind == "novel"] for text, _ in cases])
    weights[is_novel & (levels == ABSENT)] *= ABSENT_IN_NOVEL_WEIGHT
    weights *= np.where(levels == MENTIONED, is_novel * MENTIONED_IN_NOVEL_WEIGHT, 1)
    counted = weights > 0
    model = LogisticRegression(C=0.3, solver="newton-cholesky")
    model.fit(features[counted], levels[counted] == DEPICTED, sample_weight=weights[counted])
    shared, offsets = model.coef_[0][:-topics], model.coef_[0][-topics:]
    return replace(
        head, weights=np.tile(scale * shared, (topics, 1)), bias=offsets + model.intercept_
    )


def document_scores(texts: Sequence[Scored], gate: dict[str, Any], head: Head) -> Floats:
    return np.array([head.document_scores(_evidence(text, gate, head)) for text in texts])


def fit_thresholds(texts: Sequence[Scored], scores: Floats) -> dict[Sensitivity, Floats]:
    """For each topic, the threshold with the best F-score if the scores are true probabilities.

    That needs no labels, so it is steady for a topic with a handful of tuning cases.
    """
    short = np.array([text.kind in ("story", "scene", "section") for text in texts])
    ranked = -np.sort(-scores[short], axis=0)
    hits, warnings = ranked.cumsum(axis=0), np.arange(1, len(ranked) + 1)[:, None]
    return {
        level: ((1 + beta**2) * hits / (beta**2 * hits[-1] + warnings)).max(axis=0) / (1 + beta**2)
        for level, beta in RECALL_WEIGHTS.items()
    }


def proven_topics(texts: Sequence[Scored], scores: Floats, thresholds: Floats) -> set[str]:
    """The topics that the model has shown it can find. The others are not assessed."""
    depicted = np.array([text.levels for text in texts]) == DEPICTED
    found = (depicted & (scores >= thresholds)).sum(axis=0)
    return {topic for topic, count in zip(TOPICS, found, strict=True) if count >= FEWEST_FOUND}
