"""One module for each kind of model, behind one protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, runtime_checkable

from trigcore.document import Document
from trigcore.errors import InputError, SetupError
from trigcore.result import Finding, Verdict
from trigcore.runtime.bundle import Bundle, Sensitivity, damaged
from trigcore.runtime.session import Device
from trigcore.runtime.workers import Workers

PIPELINES = ("passages", "hierarchical", "topics", "aspects")


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float]
    warnings: tuple[Finding, ...]
    coverage: float
    unjudged: InputError | None = None
    """Set when part of the text was beyond the model."""
    verdict: Verdict | None = None
    possible: tuple[Finding, ...] = ()


class Pipeline(Protocol):
    def assess(
        self, document: Document, thresholds: Mapping[str, float], thorough: bool, workers: Workers
    ) -> Assessment:
        """Raises `InputError` for a text that the model cannot judge. Safe across threads."""
        ...


@runtime_checkable
class BatchPipeline(Protocol):
    """For texts so short that handing each to a thread would cost more than assessing it."""

    def assess_batch(
        self, documents: Sequence[Document], sensitivity: Sensitivity
    ) -> list[Assessment | InputError]:
        """No outcome depends on the other documents. Safe across threads."""
        ...


def load_pipeline(bundle: Bundle, device: Device = "cpu") -> Pipeline | BatchPipeline:
    if bundle.pipeline not in PIPELINES:
        raise SetupError(
            f"The model in {bundle.folder} needs the pipeline {bundle.pipeline!r}, which this "
            "trigcore lacks. Upgrade trigcore."
        )
    module = import_module(f"{__name__}.{bundle.pipeline}")
    try:
        pipeline: Pipeline | BatchPipeline = module.load(bundle, device)
    except SetupError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(bundle.folder, f"its settings: {error!r}") from error
    return pipeline
