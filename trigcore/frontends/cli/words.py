"""`trigcore words`."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import typer

from trigcore.frontends.cli.common import (
    Models,
    NoProfile,
    ProfileFile,
    TableOrJson,
    load_profile,
    say,
    split_labels,
)
from trigcore.frontends.cli.profile import Excluded, Words
from trigcore.options import Topic
from trigcore.reports.terminal import printable

_STRENGTHS = {"strong": 0.6, "supporting": 0.2, "faint": 0}
_WIDTH = 100


def words(
    name: Annotated[str, typer.Argument(metavar="TOPIC", help='Such as "car crash".')],
    words: Words = None,
    exclude: Excluded = None,
    format: TableOrJson = "table",
    profile: ProfileFile = None,
    no_profile: NoProfile = False,
    models: Models = None,
) -> None:
    """List the words that a topic of your own is searched for by."""
    from trigcore.ensemble import Labels, open_bundles
    from trigcore.frontends.messages import describe_search

    topic = Topic(name, *(tuple(split_labels(each or ())) for each in (words, exclude)))
    labels = Labels(open_bundles(models or "default")).names
    search = describe_search(topic, labels, load_profile(profile, no_profile))
    if format == "json":
        print(json.dumps(search))
    else:
        print(*map(printable, _lines(search)), sep="\n")


def warn_of_doubts(topics: Iterable[Topic]) -> None:
    """Says why a topic will never be "not found"."""
    from trigcore.related_words import words_for

    for query in map(words_for, topics):
        if not query.can_clear:
            say(_doubt(query.name, query.unknown_words))


def _lines(search: dict[str, Any]) -> Iterator[str]:
    if search["is_label"]:
        also = "These words are searched for too." if search["alternatives"] else ""
        yield f"{search['name']!r} is a trained label, so the model judges it. {also}".rstrip()
    for n, parts in enumerate(search["alternatives"]):
        if n:
            yield ""
        for k, part in enumerate(parts):
            yield f"{'and near it: ' if k else 'or: ' if n else ''}{part['name']}"
            yield from _by_strength(part["words"])
    if search["exclude"]:
        yield f"Left out: {', '.join(search['exclude'])}"
    if not (search["can_clear"] or search["is_label"]):
        yield _doubt(search["name"], search["unknown_words"])


def _by_strength(weights: dict[str, float]) -> Iterator[str]:
    above = float("inf")
    for strength, least in _STRENGTHS.items():
        terms = ", ".join(term for term, weight in weights.items() if least <= weight < above)
        head = f"  {strength:12}"
        yield from textwrap.wrap(terms, _WIDTH, initial_indent=head, subsequent_indent=" " * 14)
        above = least


def _doubt(name: str, unknown_words: Iterable[str]) -> str:
    from trigcore.related_words.tables import bundled_tables

    guesses = {word: bundled_tables().vocabulary.spelt_like(word) for word in unknown_words}
    listed = ", ".join(f"{w!r} (did you mean {g!r}?)" if g else repr(w) for w, g in guesses.items())
    cause = f"The search does not know {listed}" if listed else "There is no word to search for"
    return (
        f'{cause}, so {name!r} can be "unknown" but never "not found". '
        "Rename it, or give it words with `trigcore profile topic --words`."
    )
