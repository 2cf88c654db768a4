"""One module for each kind of model, behind one protocol."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

from trigcore.document import Document
from trigcore.errors import InputError, SetupError
from trigcore.result import Finding, Verdict
from trigcore.runtime.bundle import Bundle, damaged
from trigcore.runtime.workers import Workers

PIPELINES = ("passages",)


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float]
    warnings: tuple[Finding, ...]
    coverage: float
    unjudged: InputError | None = None
    """Set when part of the text was beyond the model."""
    verdict: Verdict | None = None


class Pipeline(Protocol):
    def assess(
        self, document: Document, thresholds: Mapping[str, float], thorough: bool, workers: Workers
    ) -> Assessment:
        """Raises `InputError` for a text that the model cannot judge. Safe across threads."""
        ...


def load_pipeline(bundle: Bundle) -> Pipeline:
    if bundle.pipeline not in PIPELINES:
        raise SetupError(
            f"The model in {bundle.folder} needs the pipeline {bundle.pipeline!r}, which this "
            "trigcore lacks. Upgrade trigcore."
        )
    module = import_module(f"{__name__}.{bundle.pipeline}")
    try:
        pipeline: Pipeline = module.load(bundle)
    except SetupError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(bundle.folder, f"its settings: {error!r}") from error
    return pipeline
