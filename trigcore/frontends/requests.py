"""What the host and the server are asked, checked and turned into work."""

import binascii
import json
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from threading import Event
from typing import Any, TypeVar

from trigcore.document import AuthorTags, Chapter, Document, Unreadable
from trigcore.errors import InputError, SetupError
from trigcore.frontends.messages import Json, RequestId, add_utf16_offsets, describe_search
from trigcore.options import Options, Topic, described
from trigcore.profile import Profile, ProfileError
from trigcore.readers import read_bytes, unpacked_size
from trigcore.readers.story.tags import author_tags
from trigcore.result import Result
from trigcore.runtime.workers import Progress
from trigcore.tagger import Tagger
from trigcore.validation import NO_UNKNOWN_FIELDS, validate

Kind = TypeVar("Kind")

# Ids, names and tags come back in replies, whose size is limited.
LONGEST_ID = 1000
MOST_TAGS, TAG_CHARACTERS = 2000, 50_000
MOST_CHAPTERS = 20_000
SOURCES = ("text", "chapters", "html", "file")
_USE_PROFILE = "Use the reader's profile, if there is one."


class BadRequest(InputError):
    def __init__(self, message: str) -> None:
        super().__init__("bad-request", message)


@dataclass(frozen=True)
class TitledChapter:
    __pydantic_config__ = NO_UNKNOWN_FIELDS

    text: str
    title: str | None = None


@dataclass(frozen=True)
class Settings(Options):
    """The fields of a request that can also stand in a URL."""

    name: str | None = described(None, "The file's name. It is never opened.")
    profile: bool = described(True, _USE_PROFILE, strict=True)
    progress: bool = described(False, "Report progress before the result.", strict=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.name or "") > LONGEST_ID:
            raise SetupError(f"`name` may have {LONGEST_ID} characters at most.")


@dataclass(frozen=True)
class TagRequest(Settings):
    """It has one of `text`, `chapters`, `html` and `file`."""

    text: str | None = described(None, "The story, as plain text.")
    chapters: tuple[str | TitledChapter, ...] | None = described(
        None, "The story in chapters. Offsets count into them end to end.", max_length=MOST_CHAPTERS
    )
    html: str | None = described(None, "A whole page. Its notes, menus and comments are asides.")
    file: str | None = described(None, "A file's bytes, in base64. It needs `name`.")
    tags: tuple[str, ...] = described((), "The author's own tags.", max_length=MOST_TAGS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(getattr(self, source) is not None for source in SOURCES) != 1:
            raise SetupError("The request needs one of `text`, `chapters`, `html` and `file`.")
        if sum(map(len, self.tags)) > TAG_CHARACTERS:
            raise SetupError(f"`tags` may have {TAG_CHARACTERS:,} characters in all.")


@dataclass(frozen=True)
class WordsRequest(Topic):
    profile: bool = described(True, _USE_PROFILE, strict=True)


@dataclass(frozen=True)
class File:
    content: bytes
    name: str


@dataclass(frozen=True)
class Job:
    """A request that has been checked."""

    tagger: Tagger
    source: Document | File
    wants_progress: bool
    id: RequestId = None
    tags: tuple[str, ...] = ()

    def reading_size(self) -> int:
        """The bytes that must be parsed, which for a packed file are more than were sent."""
        return unpacked_size(self.source.content) if isinstance(self.source, File) else 0

    def read(self, cancel: Event | None = None) -> Document | Unreadable:
        source = self.source
        read = (
            read_bytes(source.content, source.name, cancel=cancel)
            if isinstance(source, File)
            else source
        )
        if isinstance(read, Unreadable) or not self.tags:
            return read
        return replace(read, tags=_with_tags(read.tags, self.tags))

    def result(
        self, document: Document | Unreadable, progress: Progress | None, cancel: Event | None
    ) -> Result:
        progress = _each_percent(progress) if progress and self.wants_progress else None
        return self.tagger.tag_document(document, progress=progress, cancel=cancel)

    def tag(
        self,
        document: Document | Unreadable,
        progress: Progress | None = None,
        cancel: Event | None = None,
    ) -> Json:
        """The command's JSON, with each passage's offsets in UTF-16 units as well."""
        reply = self.result(document, progress, cancel).to_dict()
        if isinstance(document, Document):
            add_utf16_offsets(reply, document)
        return reply if self.id is None else reply | {"id": self.id}


@dataclass(frozen=True)
class Engine:
    """The loaded model, and how to read the profile, which may change between requests."""

    tagger: Tagger
    load_profile: Callable[[], Profile] | None = None

    def job(self, id: RequestId, given: Json) -> Job:
        """From a JSON request's fields."""
        request = checked(TagRequest, given)
        return Job(self._configured(request), _source(request), request.progress, id, request.tags)

    def file_job(self, content: bytes, given: Json) -> Job:
        settings = checked(Settings, given)
        return Job(self._configured(settings), _file(content, settings.name), settings.progress)

    def words(self, given: Json) -> Json:
        request = checked(WordsRequest, given)
        try:
            profile = self.load_profile() if request.profile and self.load_profile else None
            topic = Topic(request.name, request.words, request.exclude)
            return describe_search(topic, self.tagger.labels.names, profile)
        except SetupError as error:
            raise refusal_of(error) from error

    def _configured(self, settings: Settings) -> Tagger:
        options = {each.name: getattr(settings, each.name) for each in fields(Options)}
        try:
            tagger = self.tagger.with_options(**options)
            if settings.profile and self.load_profile:
                return tagger.with_profile(self.load_profile())
        except SetupError as error:
            raise refusal_of(error) from error
        return tagger


def parse_request(content: bytes) -> tuple[RequestId, Json]:
    """The request's id, and its other fields."""
    try:
        given = json.loads(content)  # pydantic's parser would refuse half a surrogate pair
    except (ValueError, RecursionError) as error:
        raise BadRequest("The request is not valid JSON in UTF-8.") from error
    if not isinstance(given, dict):
        raise BadRequest('The request must be a JSON object, such as {"text": "..."}.')
    id = given.pop("id", None)
    if type(id) not in (str, int, type(None)) or len(str(id)) > LONGEST_ID:
        raise BadRequest(f"`id` must be an integer or a string of up to {LONGEST_ID} characters.")
    return id, given


def checked(kind: type[Kind], given: Any) -> Kind:
    try:
        return validate(kind, given)
    except SetupError as error:
        raise refusal_of(error) from error


def refusal_of(error: SetupError) -> InputError:
    """A broken profile is not the fault of the request."""
    return InputError("profile" if isinstance(error, ProfileError) else "bad-request", str(error))


def _source(request: TagRequest) -> Document | File:
    if request.html is not None:
        # The byte order mark outweighs any encoding that the page declares.
        return File(request.html.encode("utf-8-sig", "replace"), "page.html")
    if request.file is not None:
        try:
            return _file(
                binascii.a2b_base64("".join(request.file.split()), strict_mode=True), request.name
            )
        except ValueError as error:
            raise BadRequest("`file` must be base64.") from error
    parts = [request.text] if request.text is not None else request.chapters or ()
    chapters = (Chapter(c) if isinstance(c, str) else Chapter(c.text, c.title) for c in parts)
    return Document("text", tuple(chapters))


def _file(content: bytes, name: str | None) -> File:
    if not name:
        raise BadRequest("A file needs its `name`, such as story.epub.")
    return File(content, name)


def _with_tags(own: AuthorTags, more: tuple[str, ...]) -> AuthorTags:
    both = author_tags([("tags", tag) for tag in (*own.raw, *more)], [])
    return replace(both, labels=tuple(sorted({*own.labels, *both.labels})))


def _each_percent(progress: Progress) -> Progress:
    reported = -1

    def report(done: int, total: int) -> None:
        nonlocal reported
        if 100 * done // total > reported:
            reported = 100 * done // total
            progress(done, total)

    return report
