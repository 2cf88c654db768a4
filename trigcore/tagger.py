"""Documents in, results out: streamed, in order, in bounded memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from threading import Event
from typing import Any, Literal, Self

from trigcore.batches import batches
from trigcore.document import UNTAGGED, Chapter, Document, Unreadable
from trigcore.ensemble import Ensemble, Labels, Model, model_id, open_bundles
from trigcore.errors import InputError, SetupError
from trigcore.options import Options, Sensitivity, Topic
from trigcore.pipelines import Outcome
from trigcore.placing import place_added, place_findings
from trigcore.profile import Profile
from trigcore.question import Question
from trigcore.readers import read_bytes, read_paths
from trigcore.related_words import prepare_search
from trigcore.result import Problem, Result, fingerprint_of
from trigcore.runtime.pool import Pool
from trigcore.runtime.session import Device
from trigcore.runtime.workers import (
    Meter,
    Progress,
    Stage,
    Workers,
    map_documents,
    untimed,
    usable_cores,
)
from trigcore.text import count_words


class Tagger:
    """Loads a model once. Safe to share between threads.

    `model` is a bundled model's name or a folder, or a list of them to run together. `device` is
    where they run: `auto` takes CUDA if it works, and the attribute `device` says which it took.
    `profile` adds a reader's topics, levels and corrections; none is read unless it is given.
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
        book_words: int = 0,
        profile: Profile | None = None,
        threads: int | None = None,
        device: Device | Literal["auto"] = "auto",
    ) -> None:
        if threads is not None and threads < 1:
            raise SetupError("The number of threads must be at least 1.")
        bundles = open_bundles(model)
        self.labels = Labels(bundles)
        given: dict[str, Any] = {"avoid": avoid, "topics": topics}  # any iterables will do
        given |= {"thorough": thorough, "quotes": quotes, "book_words": book_words}
        self._ask(Options(sensitivity, **given), profile)
        self._ensemble = Ensemble(bundles, device)
        self.device, self.bundles = self._ensemble.device, self._ensemble.bundles
        self.model_id = model_id(self.bundles)
        # The first model's, for code that works on one model.
        self.bundle, self.pipeline = self.bundles[0], self._ensemble.pipelines[0]
        self.threads = threads or usable_cores()
        self._pool = Pool(self.threads)

    def with_options(self, **changes: Any) -> Self:
        """A Tagger with other `Options`, on this one's loaded model and threads."""
        changes = {name: new for name, new in changes.items() if new is not None}
        derived = copy(self)
        derived._ask(replace(self._given, **changes), self._profile)
        return derived

    def with_profile(self, profile: Profile | None) -> Self:
        """A Tagger for another reader, or for none, on this one's loaded model and threads."""
        derived = copy(self)
        derived._ask(self._given, profile)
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
                yield from self._tag_batch(batch)
        else:
            yield from map_documents(self.tag_document, documents, self.threads)

    def tag_document(
        self,
        document: Document | Unreadable,
        *,
        progress: Progress | None = None,
        cancel: Event | None = None,
        begin: Stage = untimed,
    ) -> Result:
        meter = Meter(progress) if progress else None
        [result] = self._tag_batch([document], meter, cancel, begin)
        if meter:
            meter.reach(1)
        return result

    def _ask(self, options: Options, profile: Profile | None) -> None:
        self._given, self._profile = options, profile
        self.question = Question(options, self.labels.names, profile)
        self.options = self.question.options
        if self.options.topics:
            prepare_search(self.options.topics)  # so that a damaged install fails at set-up

    def _tag_batch(
        self,
        batch: Sequence[Document | Unreadable],
        meter: Meter | None = None,
        cancel: Event | None = None,
        begin: Stage = untimed,
    ) -> list[Result]:
        readable = [document for document in batch if isinstance(document, Document)]
        pool = self._pool.for_text(sum(document.characters for document in readable))
        workers = Workers(pool, self.threads, meter, cancel, begin)
        workers.check_cancelled()
        with suppress(MemoryError):  # handled below, once the traceback has let go of its memory
            outcomes = iter(self._ensemble.assess(readable, self.options, workers))
            return [
                self._result(each, next(outcomes))
                if isinstance(each, Document)
                else self.question.failure(each.id, each.error)
                for each in batch
            ]
        if len(batch) > 1:
            return [self.tag_document(each, cancel=cancel) for each in batch]
        error = InputError("too-large", "There is not enough memory to assess the text.")
        return [
            self.question.failure(batch[0].id, error, readable[0].tags if readable else UNTAGGED)
        ]

    def _result(self, document: Document, outcome: Outcome) -> Result:
        post = document.text if self.options.quotes and self.bundle.pipeline == "aspects" else None
        if isinstance(outcome, InputError):
            return replace(self.question.failure(document.id, outcome, document.tags), post=post)
        gap, quotes = document.unread or outcome.unjudged, self.options.quotes
        placed = place_findings((*outcome.warnings, *outcome.possible), document, quotes)
        result = Result(
            id=document.id,
            status="partial" if gap else "ok",
            title=document.title,
            author=document.author,
            error=Problem(gap.code, gap.message) if gap else None,
            words=sum(count_words(chapter.text) for chapter in document.chapters),
            characters=document.characters,
            chapters=len(document.chapters),
            model=self.model_id,
            coverage=outcome.coverage,
            warnings=placed[: len(outcome.warnings)],
            possible=placed[len(outcome.warnings) :],
            in_asides=outcome.in_asides,
            scores=outcome.scores,
            tags=document.tags,
            not_assessed=self.labels.not_assessed,
            verdict=outcome.verdict,
            post=post,
            digest=document.digest,
            fingerprint=fingerprint_of(document),
        )
        return self.question.answer(result, lambda added: place_added(added, document, quotes))
