"""The models of one Tagger, loaded, and run as if they were one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from trigcore.document import Document
from trigcore.errors import IS_SELF_CONTAINED, InputError, SetupError, not_self_contained
from trigcore.options import Options
from trigcore.pipelines import Assessment, Outcome, Pipeline, load_pipeline
from trigcore.pipelines.asides import asides_of, with_asides
from trigcore.related_words import prepare_search
from trigcore.result import Finding
from trigcore.runtime.bundle import Bundle, open_bundle
from trigcore.runtime.session import Device, has_cuda_provider
from trigcore.runtime.workers import Workers

Model = str | Path | Bundle

# The search for own topics, as a share of one model's time.
_SEARCH_COST = 0.05


class Labels:
    """The labels of one or more bundles, in order."""

    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self.descriptions: dict[str, str] = {}
        for bundle in bundles:
            for label in bundle.labels:
                self.descriptions.setdefault(label, bundle.descriptions.get(label, ""))
        assessed = {label for bundle in bundles for label in bundle.assessed}
        self.names = tuple(self.descriptions)
        self.not_assessed = tuple(label for label in self.names if label not in assessed)


def open_bundles(models: Model | Iterable[Model]) -> list[Bundle]:
    several = [models] if isinstance(models, Model) else models
    bundles = [model if isinstance(model, Bundle) else open_bundle(model) for model in several]
    if not bundles:
        raise SetupError("Give at least one model.")
    return list({bundle.id: bundle for bundle in bundles}.values())


def model_id(bundles: Iterable[Bundle]) -> str:
    """What `Result.model` holds."""
    return "+".join(bundle.id for bundle in bundles)


class Ensemble:
    """A `Pipeline` made of each model's."""

    def __init__(self, bundles: Sequence[Bundle], device: str) -> None:
        if device not in ("auto", "cpu", "cuda"):
            raise SetupError("The device must be one of: auto, cpu, cuda.")
        loaded = [_load(bundle, device) for bundle in bundles]
        self.device: Device = "cuda" if any(used == "cuda" for used, _, _ in loaded) else "cpu"
        self.bundles = tuple(bundle for _, bundle, _ in loaded)
        self.pipelines = tuple(pipeline for _, _, pipeline in loaded)
        self.takes_batches = all(pipeline.takes_batches for pipeline in self.pipelines)

    def assess(
        self, documents: Sequence[Document], options: Options, workers: Workers
    ) -> list[Outcome]:
        """Each document's story, and then its asides."""
        asides = {n: asides_of(each) for n, each in enumerate(documents) if each.asides}
        if not asides:
            return self._assess_texts(documents, options, workers)
        first, second = workers.split(
            *(sum(d.characters for d in each) for each in (documents, asides.values()))
        )
        outcomes = self._assess_texts(documents, options, first)
        found = self._assess_texts(list(asides.values()), options, second)
        for n, outcome in zip(asides, found, strict=True):
            outcomes[n] = with_asides(outcomes[n], outcome)
        return outcomes

    def _assess_texts(
        self, documents: Sequence[Document], options: Options, workers: Workers
    ) -> list[Outcome]:
        *parts, last = workers.split(
            *[1] * len(self.pipelines), _SEARCH_COST * bool(options.topics)
        )
        by_model = [
            pipeline.assess(documents, _for_model(options, bundle), part)
            for bundle, pipeline, part in zip(self.bundles, self.pipelines, parts, strict=True)
        ]
        outcomes = [merge(*each) for each in zip(documents, *by_model, strict=True)]
        if not options.topics:
            return outcomes
        search = prepare_search(options.topics)
        return [
            merge(document, outcome, search.assess(document, options, part))
            if isinstance(outcome, Assessment)
            else outcome
            for document, outcome, part in zip(
                documents, outcomes, last.split(*[1] * len(documents)), strict=True
            )
        ]


def merge(document: Document, *outcomes: Outcome) -> Outcome:
    """What any model found. If one could not judge the text, the assessment is partial."""
    judged = [outcome for outcome in outcomes if isinstance(outcome, Assessment)]
    if len(outcomes) == 1 or not judged:
        return outcomes[0]
    scores: dict[str, float] = {}
    for assessment in judged:
        scores |= {label: max(s, scores.get(label, s)) for label, s in assessment.scores.items()}
    warned = {finding.label for each in judged for finding in each.warnings}
    found = [finding for each in judged for finding in (*each.warnings, *each.possible)]
    united = _united(found, document.characters)
    gaps = (each if isinstance(each, InputError) else each.unjudged for each in outcomes)
    return Assessment(
        scores=scores,
        warnings=tuple(finding for finding in united if finding.label in warned),
        possible=tuple(finding for finding in united if finding.label not in warned),
        coverage=min(assessment.coverage for assessment in judged),
        unjudged=next(filter(None, gaps), None),
        verdict=next(filter(None, (assessment.verdict for assessment in judged)), None),
    )


def _united(findings: list[Finding], characters: int) -> tuple[Finding, ...]:
    """One finding for each label, highest first, with every model's passages."""
    united: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: -finding.score):
        best = united.setdefault(finding.label, finding)
        if new := [passage for passage in finding.passages if passage not in best.passages]:
            passages = sorted([*best.passages, *new], key=lambda passage: -passage.score)
            united[best.label] = Finding.from_passages(best.label, best.score, passages, characters)
    return tuple(united.values())


def _for_model(options: Options, bundle: Bundle) -> Options:
    own = tuple(label for label in options.avoid if label in bundle.thresholds["normal"])
    return options if own == options.avoid else replace(options, avoid=own)


def _load(bundle: Bundle, device: str) -> tuple[Device, Bundle, Pipeline]:
    if device == "cuda" and IS_SELF_CONTAINED:
        raise not_self_contained("--device cuda")
    if device == "cuda" or (device == "auto" and has_cuda_provider()):
        try:
            return "cuda", bundle.in_float(), load_pipeline(bundle.in_float(), "cuda")
        except SetupError:
            if device == "cuda":
                raise
    return "cpu", bundle, load_pipeline(bundle, "cpu")
