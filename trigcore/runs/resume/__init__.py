"""`--resume`: the file that one uninterrupted run would write, from the results already there.

Every input is read again, and is tagged only if no earlier result has its digest. So no clock,
name or row number has to be trusted.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.result import Result
from trigcore.runs.output import Output
from trigcore.runs.resume.earlier import Earlier, Job
from trigcore.runs.resume.losses import Losses
from trigcore.runs.resume.store import Place, Store
from trigcore.runs.tally import Tally

__all__ = ["Job", "resume"]

Tag = Callable[[Iterable[Document | Unreadable]], Iterable[Result]]
# Kept results wait in memory behind a new one. After so many, the tagger is drained.
MOST_WAITING = 2_000


@dataclass(frozen=True, slots=True)
class _Kept:
    id: str
    place: Place


_Input = Document | Unreadable | _Kept


def resume(
    output: Output,
    job: Job,
    paths: Sequence[str],
    documents: Iterable[Document | Unreadable],
    tag: Tag,
    tally: Tally,
) -> None:
    """Adds the kept and the dropped results to `tally`; the new ones are for `tag` to count."""
    if not output.holds_results():
        raise SetupError(f"{output.path} does not hold JSONL results, so it cannot be resumed.")
    with closing(Store(output)) as store:
        earlier = Earlier(store, job)
        losses = Losses(earlier, paths, output.status)
        has_new_work = False
        for each in _in_order((_kept_or_new(each, earlier) for each in documents), tag):
            losses.note(each.id)
            if isinstance(each, Result):
                has_new_work |= each.status != "error"
                store.write(_encoded(each.to_dict()))
            else:
                stored = store.read(each.place)
                line = json.loads(stored) | {"id": each.id}
                tally.add_kept(line)
                encoded = _encoded(line)
                store.write(encoded, each.place if encoded == stored else None)
        try:
            tally.dropped = losses.count_allowed()
        except SetupError as error:
            if not (has_new_work and tally.kept):  # nothing that the right call could use
                store.undo()
            raise SetupError(
                f"{error} {output.path} is unchanged. Name the same inputs as before, from the "
                "same folder, or leave out --resume to start afresh."
            ) from error
        store.finish()


def _kept_or_new(document: Document | Unreadable, earlier: Earlier) -> _Input:
    place = earlier.take(document.digest) if isinstance(document, Document) else None
    return document if place is None else _Kept(document.id, place)


def _in_order(inputs: Iterator[_Input], tag: Tag) -> Iterator[Result | _Kept]:
    waiting: deque[_Kept | None] = deque()  # None holds a new result's place

    def new_documents(first: _Input) -> Iterator[Document | Unreadable]:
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


def _encoded(line: dict[str, object]) -> bytes:
    return f"{json.dumps(line)}\n".encode()
