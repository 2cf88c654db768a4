"""Short documents in groups, for the pipelines that assess many at once."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

from trigcore.document import Document
from trigcore.readers import Loaded, Unparsed

Item = TypeVar("Item", bound=Loaded)
MOST_DOCUMENTS = 256
MOST_CHARACTERS = 100_000
# A slow source, such as a live feed, should not wait for a batch to fill.
LONGEST_WAIT_SECONDS = 0.05


def batches(documents: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters, due = 0, monotonic() + LONGEST_WAIT_SECONDS
    for document in documents:
        batch.append(document)
        if isinstance(document, Document):
            characters += document.characters
        elif isinstance(document, Unparsed):
            characters += len(document.content)
        if len(batch) == MOST_DOCUMENTS or characters >= MOST_CHARACTERS or monotonic() >= due:
            yield batch
            batch, characters, due = [], 0, monotonic() + LONGEST_WAIT_SECONDS
    if batch:
        yield batch
