"""An exported model becomes a bundle only if it scores as the trained one does."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS
from trigcore.runtime.bundle import Bundle, write_bundle
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.progress import note
from trigcore_export.training.thresholds import Scores, f1_by_label, fit_thresholds
from trigcore_export.training.works import Works

FLOAT_TOLERANCE = 1e-4
INT8_F1_TOLERANCE = 0.01
# Below this on validation, silence about a label would tell a reader nothing.
LEAST_F1 = 0.15
# With fewer in training, a label passes validation only by luck.
FEWEST_EXAMPLES = 4
# Results give scores to this many places, and it is those that meet the thresholds.
PLACES = 4


@dataclass(frozen=True)
class Exported:
    """A bundle's parts, and three ways of scoring the checkpoint's validation works."""

    files: Mapping[str, bytes]
    settings: Mapping[str, Any]
    trained_scores: Scores
    float_scores: Scores
    int8_scores: Scores | None = None
    """None if the float graph is the only one."""
    int8_files: Mapping[str, bytes] = field(default_factory=dict)
    """Left out if they lose too much. The pipeline must then run its float graph on the CPU."""


def release(
    checkpoint: Checkpoint, exported: Exported, output: Path, threshold: float | None, licence: str
) -> Bundle:
    works = checkpoint.validation()
    difference = float(np.abs(exported.trained_scores - exported.float_scores).max())
    if not difference <= FLOAT_TOLERANCE:
        raise SetupError(
            f"The float graph's scores are up to {difference:.2g} off the trained model's, "
            f"over the limit of {FLOAT_TOLERANCE}. No model was written."
        )
    in_float = exported.float_scores.astype(np.float64).round(PLACES)
    on_cpu = in_float
    if exported.int8_scores is not None:
        on_cpu = exported.int8_scores.astype(np.float64).round(PLACES)

    float_f1, f1 = (_f1(checkpoint, works, scores, threshold) for scores in (in_float, on_cpu))
    float_macro, macro = (sum(each.values()) / len(works.labels) for each in (float_f1, f1))
    if float_macro - macro > INT8_F1_TOLERANCE:
        loss = f"Macro F1 falls from {float_macro:.4f} to {macro:.4f} in int8, over the limit."
        if not exported.int8_files:
            raise SetupError(f"{loss} No model was written.")
        note(f"{loss} The model will run in float, which is slower.")
        in_float_only = replace(exported, int8_scores=None, int8_files={})
        return release(checkpoint, in_float_only, output, threshold, licence)
    assessed = findable_labels(checkpoint, works, on_cpu, threshold)
    if not assessed:
        raise SetupError(
            f"No label reaches an F1 of {LEAST_F1} on validation with {FEWEST_EXAMPLES} or more "
            "positives in training. No model was written."
        )
    verification = {"float_largest_difference": difference, "float_macro_f1": round(float_macro, 4)}
    if exported.int8_scores is not None:
        verification["int8_macro_f1"] = round(macro, 4)
    card = _card(checkpoint, works, f1, licence)
    return write_bundle(
        output,
        name=checkpoint.pipeline,
        pipeline=checkpoint.pipeline,
        labels={label: PAN_LABELS.get(label, "") for label in works.labels},
        thresholds=fit_thresholds(works, on_cpu, assessed, threshold),
        float_thresholds=fit_thresholds(works, in_float, assessed, threshold),
        settings={**exported.settings, "verification": verification},
        licence=licence,
        files={**exported.files, **exported.int8_files, "README.md": card.encode()},
    )


def findable_labels(
    checkpoint: Checkpoint, works: Works, scores: Scores, normal: float | None = None
) -> list[str]:
    """Those that the model has shown it can find in the validation works."""
    return [label for label, f1 in _f1(checkpoint, works, scores, normal).items() if f1 >= LEAST_F1]


def _f1(
    checkpoint: Checkpoint, works: Works, scores: Scores, normal: float | None
) -> dict[str, float]:
    seen = works.truth.any(axis=0) & (np.array(checkpoint.positives) >= FEWEST_EXAMPLES)
    labels = compress(works.labels, seen)
    return f1_by_label(works, scores, fit_thresholds(works, scores, labels, normal))


def _card(checkpoint: Checkpoint, works: Works, f1: Mapping[str, float], licence: str) -> str:
    counts = zip(works.labels, checkpoint.positives, works.truth.sum(axis=0), strict=True)
    lines = [
        f"# A `{checkpoint.pipeline}` model for trigcore",
        "",
        f"Licence: {licence}",
        "",
        f"F1 is on the {len(works):,} validation works. They also chose the thresholds, so expect",
        f"less on new works. A label under {LEAST_F1} is not assessed, and one with fewer than",
        f"{FEWEST_EXAMPLES} training positives counts 0.",
        "",
        "| label | training positives | validation positives | F1 |",
        "| --- | ---: | ---: | ---: |",
        *(f"| {name} | {seen} | {held} | {f1.get(name, 0):.2f} |" for name, seen, held in counts),
    ]
    return "\n".join(lines) + "\n"
