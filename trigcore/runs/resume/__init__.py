"""`--resume`: this run's results, made with the help of those already in the file.

Every input is read again, and is tagged only if no earlier result has its digest. So no clock,
name or row number has to be trusted. Earlier results that the run has no use for are kept too.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.question import Question
from trigcore.readers import Loaded
from trigcore.result import Result
from trigcore.runs.engine import Engine
from trigcore.runs.journal import encoded
from trigcore.runs.ledger import Entry, Ledger, digest_of
from trigcore.runs.output import OVERWRITE_ADVICE, Output
from trigcore.runs.reports import format_of, users_fields
from trigcore.runs.resume.earlier import Earlier, Job
from trigcore.runs.resume.store import Place, Store
from trigcore.runs.tally import Tally

__all__ = ["Job", "resume"]

Tag = Callable[[Iterable[Loaded]], Iterable[Result]]
# Kept results wait in memory behind a new one. After so many, reading pauses until it is done.
MOST_WAITING = 2_000


@dataclass(frozen=True, slots=True)
class _Kept:
    place: Place
    id: str | None = None
    """The input's id now, which may not be the stored one."""


_Input = Loaded | _Kept


def resume(
    output: Output,
    job: Job,
    inputs: Iterable[Loaded],
    engine: Engine,
    tag: Tag,
    tally: Tally,
    overwrite: bool,
) -> None:
    """Adds the earlier results to `tally`. The new ones are for `tag` to count."""
    if not overwrite and format_of(output.file) != "jsonl":
        raise SetupError(
            f"{output.path} does not hold JSONL results, so it cannot be resumed. "
            + OVERWRITE_ADVICE
        )
    with closing(Store(output)) as store:
        earlier, run = Earlier(store, job, overwrite), Ledger()
        kept_or_new = (_kept_or_new(each, earlier) for each in engine.parse(inputs))
        for each in _in_order(kept_or_new if earlier else iter(inputs), tag):
            if isinstance(each, Result):
                store.write(encoded(each.to_dict()))
            else:
                each = _keep(each, store, engine.question, tally)
                tally.kept += 1
            if earlier:
                run.add(Entry.of(each))
        tally.dropped = earlier.of_other_jobs
        for place in earlier.left_out_by(run):
            if overwrite:
                tally.dropped += place >= 0
            else:
                run.add(Entry.of(_keep(_Kept(place), store, engine.question, tally)))
                tally.left_over += 1
        store.finish()


def _kept_or_new(document: Document | Unreadable, earlier: Earlier) -> _Input:
    place = earlier.find(digest_of(document))
    return document if place is None else _Kept(place, document.id)


def _keep(kept: _Kept, store: Store, question: Question, tally: Tally) -> Result:
    stored = store.read(kept.place)
    line = json.loads(stored)
    result = Result.from_dict(line)
    own_fields = {name: line[name] for name in users_fields(line, result)}
    # The reader's levels and corrections may have changed since.
    result = question.answer(result if kept.id is None else replace(result, id=kept.id))
    written = encoded(result.to_dict() | own_fields)
    store.write(written, kept.place if written == stored else None)
    tally.add(result)
    return result


def _in_order(inputs: Iterator[_Input], tag: Tag) -> Iterator[Result | _Kept]:
    """Tags the new inputs, and puts the kept results between them in input order."""
    waiting: deque[_Kept | None] = deque()  # None holds a new result's place

    def new_documents(first: _Input) -> Iterator[Loaded]:
        kept = 0
        for each in chain([first], inputs):
            if not isinstance(each, _Kept):
                waiting.append(None)
                yield each
                continue
            waiting.append(each)
            if (kept := kept + 1) == MOST_WAITING:
                return

    for each in inputs:
        if isinstance(each, _Kept):
            yield each
            continue
        for result in tag(new_documents(each)):
            yield from iter(waiting.popleft, None)
            yield result
        yield from filter(None, waiting)
        waiting.clear()
