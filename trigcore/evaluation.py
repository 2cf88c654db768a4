"""Results scored against labelled works."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.labels import EXTRA_LABELS, HATE, PAN_LABELS
from trigcore.readers.corpora.labelled import LabelledWork
from trigcore.result import Result
from trigcore.runtime.bundle import Bundle

# With fewer positives than this, a label's figures are mostly luck.
FEWEST_POSITIVES = 7

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class LabelScore:
    positives: int
    warned: int
    precision: float
    recall: float
    f1: float
    ap: float


def precision_recall(truth: NDArray[np.bool_], scores: Floats) -> tuple[Floats, Floats]:
    """One point for each distinct score, from the highest down."""
    order = np.argsort(-scores)
    last_of_tie = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(truth[order])[last_of_tie]
    return hits / (last_of_tie + 1), hits / max(truth.sum(), 1)


def score_label(truth: NDArray[np.bool_], warned: NDArray[np.bool_], scores: Floats) -> LabelScore:
    """An undefined figure counts 0."""
    positives, warnings, hits = int(truth.sum()), int(warned.sum()), int((truth & warned).sum())
    precisions, recalls = precision_recall(truth, scores)
    return LabelScore(
        positives=positives,
        warned=warnings,
        precision=hits / max(warnings, 1),
        recall=hits / max(positives, 1),
        f1=2 * hits / max(positives + warnings, 1),
        ap=float(precisions @ np.diff(recalls, prepend=0.0)),
    )


class Evaluation:
    """A work that could not be assessed counts as one with no warnings."""

    def __init__(self, bundle: Bundle) -> None:
        self._scores_gate = bundle.pipeline == "aspects"
        self.labels = (*bundle.labels, HATE) if self._scores_gate else bundle.labels
        self._flags: list[NDArray[np.bool_]] = []
        self._scores: list[Floats] = []
        self._evidence_found: list[bool] = []
        self._possible: Counter[str] = Counter()
        self._rightly_possible: Counter[str] = Counter()

    def add(self, work: LabelledWork, result: Result) -> None:
        warned = {finding.label for finding in result.warnings}
        truth, scores = work.labels, result.scores
        if result.is_hateful:
            warned, scores = warned | {HATE}, scores | {HATE: 1.0}
        if self._scores_gate and truth:
            truth |= {HATE}  # any aspect implies it
        groups = truth, work.unsure - truth, warned
        self._flags.append(np.array([[name in group for name in self.labels] for group in groups]))
        self._scores.append(np.array([scores.get(name, 0.0) for name in self.labels]))
        possible = {finding.label for finding in result.possible} - (work.unsure - truth)
        self._possible.update(possible)
        self._rightly_possible.update(possible & truth)
        for finding in result.warnings:
            if finding.label in work.labels and finding.label in work.evidence:
                start, end = work.evidence[finding.label]
                first = finding.passages[:3]
                self._evidence_found.append(any(p.start < end and start < p.end for p in first))

    def columns(self) -> dict[str, tuple[NDArray[np.bool_], NDArray[np.bool_], Floats]]:
        """Each label's truth, warnings and scores, over the works that are sure of it."""
        truth, unsure, warned = np.stack(self._flags, axis=2)
        scores = np.stack(self._scores, axis=1)
        return {
            label: (truth[row, sure], warned[row, sure], scores[row, sure])
            for row, (label, sure) in enumerate(zip(self.labels, ~unsure, strict=True))
        }

    def summary(self) -> dict[str, Any]:
        """The PAN 2023 evaluator's keys, then ours."""
        columns = self.columns()
        each = {label: score_label(*column) for label, column in columns.items()}
        # Figures over PAN's labels stay comparable if they keep to those.
        left_out = EXTRA_LABELS if PAN_LABELS.keys() <= columns.keys() else {}
        counted = [label for label in self.labels if label not in left_out]
        scores = [each[label] for label in counted]
        pooled = score_label(*map(np.concatenate, zip(*(columns[n] for n in counted), strict=True)))
        common = [score for score in scores if score.positives >= FEWEST_POSITIVES]
        truth, unsure, warned = np.stack(self._flags, axis=1)[..., np.isin(self.labels, counted)]
        unlabelled = ~truth.any(axis=1)
        return {
            "mac_f1": _mean([score.f1 for score in scores]),
            "mac_p": _mean([score.precision for score in scores]),
            "mac_r": _mean([score.recall for score in scores]),
            "mic_f1": round(pooled.f1, 4),
            "mic_p": round(pooled.precision, 4),
            "mic_r": round(pooled.recall, 4),
            "sub_acc": _mean(((truth == warned) | unsure).all(axis=1)),
            "works": len(truth),
            "common_labels": len(common),
            "common_ap": _mean([score.ap for score in common]),
            "common_f1": _mean([score.f1 for score in common]),
            "common_p": _mean([score.precision for score in common]),
            "common_r": _mean([score.recall for score in common]),
            "unlabelled_warned": _mean((warned & ~unsure)[unlabelled].any(axis=1)),
            "evidence_in_first_three": _mean(self._evidence_found),
            "possible": {label: self._with_possible(label, each[label]) for label in each},
            "labels": {
                label: {name: round(value, 4) for name, value in asdict(score).items()}
                for label, score in each.items()
            },
        }

    def _with_possible(self, label: str, score: LabelScore) -> dict[str, float]:
        """How many works got `possible`, and the recall if that counts as told."""
        recall = score.recall + self._rightly_possible[label] / max(score.positives, 1)
        return {"works": self._possible[label], "recall": round(recall, 4)}


def _mean(values: Any) -> float | None:
    return round(float(np.mean(values)), 4) if len(values) else None
