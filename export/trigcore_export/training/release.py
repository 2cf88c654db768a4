"""The one way to a bundle: check the graphs, fit the thresholds, write the folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS
from trigcore.runtime.bundle import Bundle, Thresholds, write_bundle
from trigcore_export.training.progress import note
from trigcore_export.training.thresholds import (
    LEAST_F1,
    Fit,
    Scores,
    Validation,
    fit_thresholds,
)

FLOAT_TOLERANCE = 1e-4
INT8_F1_TOLERANCE = 0.01
CARD = "README.md"


@dataclass(frozen=True, kw_only=True)
class Exported:
    """What a pipeline's `export` gives: a bundle's parts, and the evidence that they work."""

    pipeline: str
    files: Mapping[str, bytes]
    """A `README.md` among them is the model's own card."""
    settings: Mapping[str, Any]
    validation: Validation
    float_errors: NDArray[np.floating[Any]]
    """The float graph's scores minus the trained model's, on any typical inputs."""
    float_scores: Scores
    """The float graph's scores for the validation works."""
    int8_scores: Scores | None = None
    """None if there is no int8 graph."""
    int8_files: Mapping[str, bytes] = field(default_factory=dict)
    """Give them apart from `files` if the pipeline can fall back on float when int8 is too poor."""
    fixed_thresholds: Thresholds = field(default_factory=dict)
    """By sensitivity and label. Those that are missing here are fitted."""
    descriptions: Mapping[str, str] = field(default_factory=lambda: PAN_LABELS)
    """By label. They are optional."""
    runs_on_cuda: bool = True


def release(
    exported: Exported,
    output: Path,
    *,
    licence: str,
    name: str | None = None,
    card: bool = True,
) -> Bundle:
    """With `card`, a model without a card is given one."""
    validation, fixed = exported.validation, exported.fixed_thresholds
    verification = {"float_largest_difference": _check_float(exported)}
    in_float = on_cpu = fit_thresholds(validation, exported.float_scores, fixed)
    verification["float_macro_f1"] = _macro_f1(validation, in_float)
    files = dict(exported.files)
    if exported.int8_scores is not None:
        in_int8 = fit_thresholds(validation, exported.int8_scores, fixed)
        if _check_int8(exported, in_float, in_int8):
            on_cpu, files = in_int8, files | dict(exported.int8_files)
            verification["int8_macro_f1"] = _macro_f1(validation, in_int8)
    assessed = require_assessed(on_cpu)
    if card and CARD not in files:
        files[CARD] = _card(exported, on_cpu, licence).encode()
    return write_bundle(
        output,
        name=name or exported.pipeline,
        pipeline=exported.pipeline,
        labels={label: exported.descriptions.get(label, "") for label in validation.labels},
        thresholds=on_cpu.only(assessed),
        float_thresholds=in_float.only(assessed) if exported.runs_on_cuda else None,
        settings={**exported.settings, "verification": verification},
        licence=licence,
        files=files,
    )


def require_assessed(fit: Fit) -> list[str]:
    if not fit.assessed:
        raise SetupError(
            f"No label reaches an F1 of {LEAST_F1} on validation with {fit.enough}. "
            "No model was written."
        )
    return fit.assessed


def _check_float(exported: Exported) -> float:
    difference = float(np.abs(exported.float_errors).max())
    if not difference <= FLOAT_TOLERANCE:
        raise SetupError(
            f"The float graph's scores are up to {difference:.2g} off the trained model's, "
            f"over the limit of {FLOAT_TOLERANCE}. No model was written."
        )
    for scores in exported.float_scores, exported.int8_scores:
        if scores is not None and not np.isfinite(scores).all():
            raise SetupError("A graph gives scores that are not numbers. No model was written.")
    return difference


def _check_int8(exported: Exported, in_float: Fit, in_int8: Fit) -> bool:
    """Whether the int8 graph is good enough to keep."""
    before, after = (_macro_f1(exported.validation, fit) for fit in (in_float, in_int8))
    if before - after <= INT8_F1_TOLERANCE:
        return True
    loss = f"Macro F1 falls from {before:.4f} to {after:.4f} in int8, over the limit."
    if not exported.int8_files:
        raise SetupError(f"{loss} No model was written.")
    note(f"{loss} The model will run in float, which is slower.")
    return False


def _macro_f1(validation: Validation, fit: Fit) -> float:
    return round(sum(fit.f1.values()) / len(validation.labels), 4)


def _card(exported: Exported, fit: Fit, licence: str) -> str:
    held = exported.validation
    counts = zip(held.labels, held.training_positives, held.positives, strict=True)
    works = f"the {len(held.truth) - held.cross_validated:,} validation works"
    if held.cross_validated:
        works += f" and, by cross-validation, {held.cross_validated:,} training works"
    lines = [
        f"# A trigcore model of the `{exported.pipeline}` pipeline",
        "",
        f"Licence: {licence}",
        "",
        f"F1 is on {works}.",
        "They also chose the thresholds, so expect less on new works.",
        f"A label under {LEAST_F1} is not assessed. One without {fit.enough} counts 0.",
        "",
        "| label | training positives | positives scored | F1 |",
        "| --- | ---: | ---: | ---: |",
        *(f"| {label} | {a} | {b} | {fit.f1.get(label, 0):.2f} |" for label, a, b in counts),
    ]
    return "\n".join(lines) + "\n"
