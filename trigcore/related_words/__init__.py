"""A reader's own topics, searched for by the words that are related to their names.

Nothing is read from disk, and the search is not imported, until a topic is asked for.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from trigcore.options import Topic
from trigcore.related_words.query import Query

if TYPE_CHECKING:
    from trigcore.related_words.search import Search


@lru_cache(1024)
def _query(topic: Topic) -> Query:
    from trigcore.related_words.tables import bundled_tables

    return bundled_tables().expander.expand(topic)


def words_for(topic: str | Topic) -> Query:
    """The words that a topic is searched for by."""
    return _query(topic if isinstance(topic, Topic) else Topic(topic))


@lru_cache(16)
def prepare_search(topics: tuple[Topic, ...]) -> "Search":
    from trigcore.related_words.search import Search
    from trigcore.related_words.tables import bundled_tables

    return Search(list(map(_query, topics)), bundled_tables())
