"""One package for each kind of model, behind one protocol."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

from trigcore.document import Document
from trigcore.errors import InputError, SetupError
from trigcore.options import Options
from trigcore.result import Finding, Verdict
from trigcore.runtime.bundle import Bundle, damaged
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
    in_asides: tuple[str, ...] = ()


Outcome = Assessment | InputError


class Pipeline(Protocol):
    takes_batches: bool
    """Whether it is faster on many documents in one call than on one in each thread."""

    def assess(
        self, documents: Sequence[Document], options: Options, workers: Workers
    ) -> list[Outcome]:
        """An outcome for each document, which never depends on the others. Safe across threads.

        `options.avoid` holds only labels that this model assesses.
        """
        ...


class DocumentPipeline(ABC):
    """A `Pipeline` that reads one document at a time."""

    takes_batches = False

    def assess(
        self, documents: Sequence[Document], options: Options, workers: Workers
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for document, part in zip(documents, workers.split(*[1] * len(documents)), strict=True):
            try:
                outcomes.append(self.assess_document(document, options, part))
            except InputError as error:
                outcomes.append(error)
        return outcomes

    @abstractmethod
    def assess_document(self, document: Document, options: Options, workers: Workers) -> Assessment:
        """Raises `InputError` for a text that the model cannot judge."""


def load_pipeline(bundle: Bundle, device: Device = "cpu") -> Pipeline:
    if bundle.pipeline not in PIPELINES:
        raise SetupError(
            f"The model in {bundle.folder} needs the pipeline {bundle.pipeline!r}, which this "
            "trigcore lacks. Upgrade trigcore."
        )
    module = import_module(f"{__name__}.{bundle.pipeline}")
    try:
        pipeline: Pipeline = module.load(bundle, device)
    except SetupError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(bundle.folder, f"its settings: {error!r}") from error
    return pipeline
