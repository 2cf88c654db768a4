"""Where a run's inputs are parsed and tagged: in this process, or on a cluster."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from trigcore.document import Document, Unreadable
from trigcore.question import Question
from trigcore.readers import Loaded, parse
from trigcore.result import Result
from trigcore.tagger import Tagger


class Engine(Protocol):
    """Both methods are lazy, and keep the inputs' order."""

    model_id: str
    question: Question

    def parse(self, inputs: Iterable[Loaded]) -> Iterator[Document | Unreadable]: ...

    def tag(self, inputs: Iterable[Loaded]) -> Iterator[Result]: ...


class Local:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self.model_id, self.question = tagger.model_id, tagger.question

    def parse(self, inputs: Iterable[Loaded]) -> Iterator[Document | Unreadable]:
        return map(parse, inputs)

    def tag(self, inputs: Iterable[Loaded]) -> Iterator[Result]:
        return self._tagger.tag_documents(self.parse(inputs))
