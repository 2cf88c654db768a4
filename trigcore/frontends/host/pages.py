"""The browser extension's commands: a live page, a selection in it, and a work in a list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Event

from trigcore.avoid import answer_topics, scenes_to_skip
from trigcore.document import Chapter, Document, Unreadable
from trigcore.errors import InputError
from trigcore.frontends.messages import Json
from trigcore.frontends.requests import BadRequest, Engine, checked
from trigcore.pipelines.asides import Asides
from trigcore.readers import read_page
from trigcore.readers.blocks import Book, aside_blocks
from trigcore.readers.formats.html.places import SourceMap, Steps
from trigcore.readers.story.tags import author_tags, claimed_tags
from trigcore.readers.story.warnings import warnings_in
from trigcore.result import Passage, Result, fingerprint_of
from trigcore.runtime.workers import Progress
from trigcore.validation import NO_UNKNOWN_FIELDS

Span = tuple[int, int]


@dataclass(frozen=True)
class _Selection:
    __pydantic_config__ = NO_UNKNOWN_FIELDS

    html: str
    first: Steps
    last: Steps


def check_page(engine: Engine, given: Json, progress: Progress, cancel: Event) -> Json:
    """An answer for each of the reader's topics, or for each finding if she has none."""
    if not isinstance(given.get("html"), str):
        raise BadRequest("`page` needs `html`.")
    job = engine.job(None, given)
    document = job.read(cancel)
    if isinstance(document, Unreadable):
        raise document.error
    # She reads one chapter at a time, so the work's other chapters are not missing.
    is_excerpt = document.unread is not None and document.unread.code == "excerpt"
    if is_excerpt:
        document = replace(document, unread=None)
    result = job.result(document, progress, cancel)
    if result.error and result.status == "error":
        raise InputError(result.error.code, result.error.message)
    has_topics = bool(result.avoid)
    if not has_topics:
        raised = [*(finding.label for finding in result.findings), *result.declared]
        result = replace(result, avoid=answer_topics(result, raised))
    scenes = {topic: scenes_to_skip(result, topic) for topic in result.avoid}
    described = iter(_describe_scenes(document, [s for each in scenes.values() for s in each]))
    own = {topic.name for topic in job.tagger.options.topics}
    line = result.to_dict()
    shared = ("status", "error", "title", "words", "fingerprint", "author_stance", "not_assessed")
    return {key: line[key] for key in shared if key in line} | {
        "is_excerpt": is_excerpt,
        "has_topics": has_topics,
        "topics": [
            _describe_topic(result, topic)
            | {"is_own": topic in own, "scenes": [next(described) for _ in each]}
            for topic, each in scenes.items()
        ],
        "others": [
            {"name": finding.label, "level": finding.level}
            for finding in result.warnings
            if finding.label not in result.avoid
        ],
    }


def locate_selection(given: Json, cancel: Event) -> Json:
    """The story's lines between two text nodes, as the fields of an `add` command."""
    selection = checked(_Selection, given)
    document = read_page(selection.html, cancel=cancel)
    if isinstance(document, Unreadable):
        raise document.error
    lines, start = [], 0
    for line in document.text.split("\n"):
        if line.strip():
            lines.append((start, start + len(line)))
        start += len(line) + 1
    chosen = [
        line
        for line, nodes in zip(lines, _text_nodes(document, lines), strict=True)
        if nodes and nodes[0] <= selection.last and selection.first <= nodes[1]
    ]
    if not chosen:
        raise BadRequest("The selected text is not part of the story.")
    start, end = chosen[0][0], chosen[-1][1]
    chapter = sum(offset <= start for _, offset, _ in document.located_chapters())
    book = {"book": fingerprint_of(document), "title": document.title}
    return {"scene": book | {"start": start, "end": end, "chapter": chapter}}


def check_blurb(engine: Engine, given: Json, cancel: Event) -> Json:
    """Which of the reader's topics a work's `tags` and summary (`text`) hold."""
    if not isinstance(summary := given.get("text"), str):
        raise BadRequest("`blurb` needs the summary in `text`.")
    job = engine.job(None, given)
    tagger = job.tagger
    asked = tagger.question.answer(Result("", "ok")).avoid
    if not asked:
        return {"has_topics": False, "topics": []}

    def assess(text: str) -> Result:
        # As an aside, which may be too short or too full of names for the language check.
        result = tagger.tag_document(Asides("blurb", (Chapter(text),)), cancel=cancel)
        if result.error and result.error.code != "no-text":
            raise InputError(result.error.code, result.error.message)
        return result

    in_summary = assess(summary).avoid
    warnings = warnings_in(Book([], asides=aside_blocks([summary], "note")))
    warned_of = author_tags([], [], warnings).labels
    declared = {tag: author_tags([("tags", tag)], []).labels for tag in job.tags}
    # No rule knows her own topics, so the tags are searched for them.
    own = {topic.name for topic in tagger.options.topics}
    in_tags = assess(claimed_tags(", ".join(job.tags))).avoid if own else {}
    topics = []
    for topic in asked:
        tags = [tag for tag, labels in declared.items() if topic in labels]
        statuses = {
            "in_tags": "found" if tags else topic in own and in_tags[topic].status,
            "in_summary": "found" if topic in warned_of else in_summary[topic].status,
        }
        if raised := {key: each for key, each in statuses.items() if each in ("found", "possible")}:
            topics.append({"name": topic, "tags": tags} | raised)
    return {"has_topics": True, "topics": topics}


def _describe_topic(result: Result, topic: str) -> Json:
    answer = result.avoid[topic]
    finding = next((each for each in result.findings if each.label == topic), None)
    return {
        "name": topic,
        "status": answer.status,
        "reason": answer.reason,
        "level": finding.level if finding else None,
        "is_warned": finding in result.warnings,
        "is_declared": topic in result.declared,
        "is_in_asides": topic in result.in_asides,
        "is_assessed": topic in result.scores,
    }


def _describe_scenes(document: Document, passages: Sequence[Passage]) -> list[Json]:
    text = document.text
    lines = [_whole_lines(text, passage.start, passage.end) for passage in passages]
    return [
        {"start": each.start, "end": each.end, "level": each.level, "nodes": nodes}
        for each, nodes in zip(passages, _text_nodes(document, lines), strict=True)
    ]


def _whole_lines(text: str, start: int, end: int) -> Span:
    """A model whose passages are windows of words would leave half a paragraph readable."""
    inside = text[start:end]
    first, last = end - len(inside.lstrip()), start + len(inside.rstrip())
    after = text.find("\n", last)
    return text.rfind("\n", 0, first) + 1, after if after >= 0 else len(text)


def _text_nodes(document: Document, spans: Sequence[Span]) -> list[tuple[Steps, Steps] | None]:
    """The paths of the first and the last text node of each span."""
    if not isinstance(document.source, SourceMap):
        return [None] * len(spans)
    return [
        (pairs[0][0].text, pairs[-1][1].text) if pairs else None
        for pairs in document.source.places(spans)
    ]
