"""The host's commands: the labels, a topic's words, a live page, and the profile."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from threading import Event

from trigcore.errors import SetupError
from trigcore.frontends.host import pages
from trigcore.frontends.messages import Json, describe_labels
from trigcore.frontends.requests import BadRequest, Engine, checked, refusal_of
from trigcore.profile import Correction, usual_path
from trigcore.profile.editing import Editor
from trigcore.result import Level
from trigcore.runtime.workers import Progress
from trigcore.validation import NO_UNKNOWN_FIELDS


@dataclass(frozen=True)
class _Arguments:
    __pydantic_config__ = NO_UNKNOWN_FIELDS


@dataclass(frozen=True)
class _Avoid(_Arguments):
    label: str
    level: Level = "minor"


@dataclass(frozen=True)
class _Topic(_Arguments):
    name: str
    level: Level | None = None
    words: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None


@dataclass(frozen=True)
class _Remove(_Arguments):
    name: str


@dataclass(frozen=True)
class _Undo(_Arguments):
    book: str
    label: str | None = None
    start: int | None = None


def run_command(engine: Engine, request: Json, progress: Progress, cancel: Event) -> Json:
    given = dict(request)
    command = given.pop("command")
    match command:
        case "labels":
            return describe_labels(engine.tagger)
        case "words":
            return engine.words(given)
        case "page":
            return pages.check_page(engine, given, progress, cancel)
        case "selection":
            return pages.locate_selection(given, cancel)
        case "blurb":
            return pages.check_blurb(engine, given, cancel)
    editor = Editor(usual_path(), engine.tagger.labels.names)
    try:
        if command != "profile":
            _change(editor, command, given)
        profile = editor.read()
    except SetupError as error:
        raise refusal_of(error) from error
    stands_for = {}
    for name in profile.avoid:
        with suppress(SetupError):  # a wrong name must be listed, so that she can remove it
            stands_for[name] = editor.topic_named(name)
    return {"profile": asdict(profile), "stands_for": stands_for}


def _change(editor: Editor, command: object, given: Json) -> None:
    match command:
        case "avoid":
            avoid = checked(_Avoid, given)
            editor.avoid([avoid.label], avoid.level)
        case "topic":
            topic = checked(_Topic, given)
            editor.set_topic(topic.name, topic.level, topic.words, topic.exclude)
        case "remove":
            editor.remove(checked(_Remove, given).name)
        case "dismiss" | "add":
            editor.correct(checked(Correction, given | {"action": command}))
        case "undo":
            undo = checked(_Undo, given)
            editor.undo(undo.book, undo.label, undo.start)
        case _:
            raise BadRequest(
                "`command` must be one of: labels, words, cancel, profile, avoid, topic, remove, "
                "dismiss, add, undo, page, selection, blurb."
            )
