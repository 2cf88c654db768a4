"""Documents in, results out: streamed, in order, in bounded memory."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from threading import Event
from typing import Literal, Self

from trigcore.avoid import answer_topics
from trigcore.batches import batches
from trigcore.document import AuthorTags, Chapter, Document, Unreadable
from trigcore.errors import InputError, SetupError
from trigcore.pipelines import Assessment, BatchPipeline, Pipeline, load_pipeline
from trigcore.readers import read_bytes, read_paths
from trigcore.result import Finding, Problem, Result
from trigcore.runtime.bundle import SENSITIVITIES, Bundle, Sensitivity, open_bundle
from trigcore.runtime.session import Device, has_cuda_provider
from trigcore.runtime.workers import Progress, Stage, Workers, ordered_map, untimed
from trigcore.text import count_words


class Tagger:
    """Loads a model once. Safe to share between threads.

    `model` is a bundled model's name or a folder. `thorough` encodes every window, not only
    those that pass the screen. `avoid` names a reader's topics, each of which then gets an
    answer; it implies `thorough`. `quotes` adds each passage's text. `device` is where the
    model runs: `auto` takes CUDA if it works, and the attribute `device` says which it took.
    """

    def __init__(
        self,
        model: str | Path | Bundle = "default",
        *,
        sensitivity: Sensitivity = "normal",
        avoid: Iterable[str] = (),
        thorough: bool = False,
        quotes: bool = False,
        threads: int | None = None,
        device: Device | Literal["auto"] = "auto",
    ) -> None:
        if threads is not None and threads < 1:
            raise SetupError("The number of threads must be at least 1.")
        bundle = model if isinstance(model, Bundle) else open_bundle(model)
        self.device, self.bundle, self.pipeline = _load(bundle, device)
        self._configure(sensitivity, avoid, thorough, quotes)
        self.threads = threads or _usable_cores()
        self._not_assessed = self.bundle.not_assessed
        self._pool = ThreadPoolExecutor(self.threads, "trigcore-model")

    def with_options(
        self,
        *,
        sensitivity: Sensitivity | None = None,
        avoid: Iterable[str] | None = None,
        thorough: bool | None = None,
        quotes: bool | None = None,
    ) -> Self:
        """A Tagger for another reader, on this one's loaded model and threads."""
        derived = copy(self)
        derived._configure(
            self._sensitivity if sensitivity is None else sensitivity,
            self._avoid if avoid is None else avoid,
            self._thorough if thorough is None else thorough,
            self._quotes if quotes is None else quotes,
        )
        return derived

    def tag(
        self,
        text: str,
        *,
        id: str = "text",
        progress: Progress | None = None,
        cancel: Event | None = None,
    ) -> Result:
        """Assess one story. Raises `Cancelled` soon after `cancel` is set."""
        return self.tag_chapters([text], id=id, progress=progress, cancel=cancel)

    def tag_chapters(
        self,
        chapters: Iterable[str | Chapter],
        *,
        id: str = "text",
        progress: Progress | None = None,
        cancel: Event | None = None,
    ) -> Result:
        """Assess one story in chapters. Offsets count into their texts, end to end."""
        several = [chapters] if isinstance(chapters, str) else chapters
        story = tuple(each if isinstance(each, Chapter) else Chapter(each) for each in several)
        return self.tag_document(Document(id, story), progress=progress, cancel=cancel)

    def tag_bytes(
        self,
        content: bytes,
        name: str,
        *,
        progress: Progress | None = None,
        cancel: Event | None = None,
    ) -> Result:
        """Assess a file that is already in memory. `name` is its file name, and is never opened."""
        return self.tag_document(read_bytes(content, name), progress=progress, cancel=cancel)

    def tag_files(
        self, paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
    ) -> Iterator[Result]:
        """Assess files, folders and corpora lazily, in input order."""
        several = [paths] if isinstance(paths, str | os.PathLike) else paths
        return self.tag_documents(read_paths(several))

    def tag_documents(self, documents: Iterable[Document | Unreadable]) -> Iterator[Result]:
        if isinstance(self.pipeline, BatchPipeline):
            for batch in batches(documents):
                yield from self._tag_batch(self.pipeline, batch)
            return
        abandoned = Event()
        with ThreadPoolExecutor(self.threads, "trigcore-document") as pool:
            try:
                yield from ordered_map(
                    lambda document: self.tag_document(document, cancel=abandoned),
                    documents,
                    pool,
                    ahead=self.threads + 1,
                )
            finally:
                abandoned.set()

    def tag_document(
        self,
        document: Document | Unreadable,
        *,
        progress: Progress | None = None,
        cancel: Event | None = None,
        begin: Stage = untimed,
    ) -> Result:
        if isinstance(document, Unreadable):
            return self._unreadable(document)
        if isinstance(self.pipeline, BatchPipeline):
            return next(self._tag_batch(self.pipeline, [document]))
        workers = Workers(self._pool, self.threads, progress, cancel, begin)
        thorough = self._thorough or bool(self._avoid)
        try:
            assessment = self.pipeline.assess(document, self._thresholds, thorough, workers)
        except InputError as error:
            return self._conclude(document, error)
        return self._conclude(document, assessment)

    def _configure(
        self, sensitivity: Sensitivity, avoid: Iterable[str], thorough: bool, quotes: bool
    ) -> None:
        if sensitivity not in SENSITIVITIES:
            raise SetupError(f"The sensitivity must be one of: {', '.join(SENSITIVITIES)}.")
        self._sensitivity = sensitivity
        self._thresholds = self.bundle.thresholds[sensitivity]
        self._avoid = tuple(map(self._known_label, [avoid] if isinstance(avoid, str) else avoid))
        self._thorough = thorough
        self._quotes = quotes

    def _tag_batch(
        self, pipeline: BatchPipeline, batch: list[Document | Unreadable]
    ) -> Iterator[Result]:
        readable = [document for document in batch if isinstance(document, Document)]
        outcomes = iter(pipeline.assess_batch(readable, self._sensitivity))
        for each in batch:
            if isinstance(each, Unreadable):
                yield self._unreadable(each)
            else:
                yield self._conclude(each, next(outcomes))

    def _unreadable(self, unreadable: Unreadable) -> Result:
        return self._conclude(Document(unreadable.id, ()), unreadable.error)

    def _conclude(self, document: Document, outcome: Assessment | InputError) -> Result:
        if isinstance(outcome, InputError):
            result = _failure(document.id, outcome, document.tags)
        else:
            result = self._result(document, outcome)
        return replace(result, avoid=answer_topics(result, self._avoid)) if self._avoid else result

    def _result(self, document: Document, assessment: Assessment) -> Result:
        gap = document.unread or assessment.unjudged
        return Result(
            id=document.id,
            status="partial" if gap else "ok",
            title=document.title,
            error=Problem(gap.code, gap.message) if gap else None,
            words=sum(count_words(chapter.text) for chapter in document.chapters),
            characters=sum(len(chapter.text) for chapter in document.chapters),
            chapters=len(document.chapters),
            model=self.bundle.id,
            coverage=assessment.coverage,
            warnings=(
                _quoted(assessment.warnings, document.text) if self._quotes else assessment.warnings
            ),
            possible=(
                _quoted(assessment.possible, document.text) if self._quotes else assessment.possible
            ),
            scores=assessment.scores,
            tags=document.tags,
            not_assessed=self._not_assessed,
            verdict=assessment.verdict,
            digest=document.digest,
        )

    def _known_label(self, name: str) -> str:
        if name in self.bundle.labels:
            return name
        close = get_close_matches(name.lower(), self.bundle.labels, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else "`trigcore labels` lists them."
        raise SetupError(f"The model has no label {name!r}. {hint}")


def _load(bundle: Bundle, device: str) -> tuple[Device, Bundle, Pipeline | BatchPipeline]:
    if device not in ("auto", "cpu", "cuda"):
        raise SetupError("The device must be one of: auto, cpu, cuda.")
    if device == "cuda" or (device == "auto" and has_cuda_provider()):
        try:
            return "cuda", bundle.in_float(), load_pipeline(bundle.in_float(), "cuda")
        except SetupError:
            if device == "cuda":
                raise
    return "cpu", bundle, load_pipeline(bundle, "cpu")


def _failure(id: str, error: InputError, tags: AuthorTags) -> Result:
    return Result(id, "error", error=Problem(error.code, error.message), tags=tags)


def _quoted(warnings: tuple[Finding, ...], text: str) -> tuple[Finding, ...]:
    return tuple(
        replace(
            finding,
            passages=tuple(replace(p, quote=text[p.start : p.end]) for p in finding.passages),
        )
        for finding in warnings
    )


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
