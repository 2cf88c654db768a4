"""Documents in, results out: streamed, in order, in bounded memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from threading import Event
from typing import Any, Literal, Self

from trigcore.avoid import answer_topics
from trigcore.batches import batches
from trigcore.document import Chapter, Document, Unreadable
from trigcore.ensemble import Ensemble, Labels, Model, model_id, open_bundles
from trigcore.errors import InputError, SetupError
from trigcore.options import Options, Sensitivity, Topic
from trigcore.pipelines import Assessment, Outcome
from trigcore.readers import read_bytes, read_paths
from trigcore.result import Finding, Passage, Problem, Result
from trigcore.runtime.session import Device
from trigcore.runtime.workers import Meter, Progress, Stage, Workers, ordered_map, untimed
from trigcore.text import count_words


class Tagger:
    """Loads a model once. Safe to share between threads.

    `model` is a bundled model's name or a folder, or a list of them to run together. `device` is
    where they run: `auto` takes CUDA if it works, and the attribute `device` says which it took.
    The other arguments are the fields of `Options`.
    """

    def __init__(
        self,
        model: Model | Iterable[Model] = "default",
        *,
        sensitivity: Sensitivity = "normal",
        avoid: Iterable[str] = (),
        topics: Iterable[str | Topic] = (),
        thorough: bool = False,
        quotes: bool = False,
        threads: int | None = None,
        device: Device | Literal["auto"] = "auto",
    ) -> None:
        if threads is not None and threads < 1:
            raise SetupError("The number of threads must be at least 1.")
        bundles = open_bundles(model)
        self.labels = Labels(bundles)
        self.options = Options()
        self._configure(
            sensitivity=sensitivity, avoid=avoid, topics=topics, thorough=thorough, quotes=quotes
        )
        self._ensemble = Ensemble(bundles, device)
        self.device, self.bundles = self._ensemble.device, self._ensemble.bundles
        self.model_id = model_id(self.bundles)
        # The first model's, for code that works on one model.
        self.bundle, self.pipeline = self.bundles[0], self._ensemble.pipelines[0]
        self.threads = threads or _usable_cores()
        self._pool = ThreadPoolExecutor(self.threads, "trigcore-model")

    def with_options(self, **changes: Any) -> Self:
        """A Tagger with other `Options`, on this one's loaded model and threads."""
        derived = copy(self)
        derived._configure(**{name: new for name, new in changes.items() if new is not None})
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
        document = read_bytes(content, name, cancel=cancel)
        return self.tag_document(document, progress=progress, cancel=cancel)

    def tag_files(
        self, paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
    ) -> Iterator[Result]:
        """Assess files, folders and corpora lazily, in input order."""
        several = [paths] if isinstance(paths, str | os.PathLike) else paths
        return self.tag_documents(read_paths(several))

    def tag_documents(self, documents: Iterable[Document | Unreadable]) -> Iterator[Result]:
        if self._ensemble.takes_batches:
            for batch in batches(documents):
                yield from self._tag_batch(batch, Workers(self._pool, self.threads))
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
        meter = Meter(progress) if progress else None
        workers = Workers(self._pool, self.threads, meter, cancel, begin)
        workers.check_cancelled()
        [result] = self._tag_batch([document], workers)
        if meter:
            meter.reach(1)
        return result

    def _configure(self, **changes: Any) -> None:
        options = replace(self.options, **changes)
        if options.topics:
            raise SetupError("This version cannot search for topics of your own.")
        self.options = replace(options, avoid=tuple(map(self._known_label, options.avoid)))

    def _tag_batch(self, batch: Sequence[Document | Unreadable], workers: Workers) -> list[Result]:
        readable = [document for document in batch if isinstance(document, Document)]
        outcomes = iter(self._ensemble.assess(readable, self.options, workers))
        return [
            self._conclude(each, each.error if isinstance(each, Unreadable) else next(outcomes))
            for each in batch
        ]

    def _conclude(self, document: Document | Unreadable, outcome: Outcome) -> Result:
        if isinstance(document, Unreadable):
            document = Document(document.id, ())
        if isinstance(outcome, InputError):
            problem = Problem(outcome.code, outcome.message)
            result = Result(document.id, "error", error=problem, tags=document.tags)
        else:
            result = self._result(document, outcome)
        asked = self.options.asked
        return replace(result, avoid=answer_topics(result, asked)) if asked else result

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
            model=self.model_id,
            coverage=assessment.coverage,
            warnings=_placed(assessment.warnings, document, self.options.quotes),
            possible=_placed(assessment.possible, document, self.options.quotes),
            scores=assessment.scores,
            tags=document.tags,
            not_assessed=self.labels.not_assessed,
            verdict=assessment.verdict,
            digest=document.digest,
        )

    def _known_label(self, name: str) -> str:
        if name in self.labels.names:
            return name
        close = get_close_matches(name.lower(), self.labels.names, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else "`trigcore labels` lists them."
        raise SetupError(f"The model has no label {name!r}. {hint}")


def _placed(findings: tuple[Finding, ...], document: Document, quotes: bool) -> tuple[Finding, ...]:
    """Adds to each passage its chapter's name, its locator and, if asked for, its text."""
    spans = [(p.start, p.end) for finding in findings for p in finding.passages]
    locators = iter(document.source.locate(spans) if document.source else ())
    text = document.text if quotes else ""

    def placed(passage: Passage) -> Passage:
        return replace(
            passage,
            chapter_name=document.chapters[passage.chapter - 1].name,
            locator=next(locators, None),
            quote=text[passage.start : passage.end] if quotes else None,
        )

    return tuple(replace(each, passages=tuple(map(placed, each.passages))) for each in findings)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
