"""The host's requests other than tagging: the labels, and reading or changing the profile."""

from dataclasses import asdict, dataclass

from trigcore.errors import SetupError
from trigcore.frontends.messages import Json, describe_labels
from trigcore.frontends.requests import BadRequest, checked, refusal_of
from trigcore.profile import Correction, usual_path
from trigcore.profile.editing import Editor
from trigcore.result import Level
from trigcore.tagger import Tagger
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


def run_command(tagger: Tagger, request: Json) -> Json:
    given = dict(request)
    command = given.pop("command")
    if command == "labels":
        return describe_labels(tagger)
    editor = Editor(usual_path(), tagger.labels.names)
    try:
        if command != "profile":
            _change(editor, command, given)
        return {"profile": asdict(editor.read())}
    except SetupError as error:
        raise refusal_of(error) from error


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
                "`command` must be one of: labels, cancel, profile, avoid, topic, remove, "
                "dismiss, add, undo."
            )
