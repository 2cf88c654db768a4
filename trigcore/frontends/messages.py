"""The JSON that the host and the server take and give."""

import json
import logging
import re
import traceback
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from threading import Event
from typing import Any

from trigcore.document import Chapter, Document, Unreadable
from trigcore.errors import InputError, SetupError
from trigcore.readers.story.tags import author_tags
from trigcore.result import Problem, Result
from trigcore.runtime.bundle import Bundle
from trigcore.tagger import Tagger

Json = dict[str, Any]
RequestId = str | int | None

# Ids, labels and tags come back in replies, whose size is limited.
LONGEST_NAME = 1000
MOST_TAGS, TAG_CHARACTERS = 2000, 50_000
_OPTIONS = {"avoid": list, "sensitivity": str, "thorough": bool, "quotes": bool}
_JSON_NAMES = {list: "a list", str: "a string", bool: "true or false"}
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class BadRequest(InputError):
    def __init__(self, message: str) -> None:
        super().__init__("bad-request", message)


@dataclass(frozen=True)
class Job:
    """A request that has been checked and read."""

    tagger: Tagger
    document: Document | Unreadable
    id: RequestId = None

    @property
    def characters(self) -> int:
        chapters = self.document.chapters if isinstance(self.document, Document) else ()
        return sum(len(chapter.text) for chapter in chapters)

    def run(self, cancel: Event | None = None) -> Json:
        """The command's JSON, with each passage's offsets in UTF-16 units as well."""
        reply = self.tagger.tag_document(self.document, cancel=cancel).to_dict()
        if isinstance(self.document, Document) and reply.get("warnings"):
            _add_utf16_offsets(reply["warnings"], self.document.text)
        return reply if self.id is None else reply | {"id": self.id}


def parse_request(content: bytes) -> tuple[RequestId, Json]:
    """The request's id, and its other fields."""
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadRequest("The request is not valid JSON in UTF-8.") from error
    if not isinstance(fields, dict):
        raise BadRequest('The request must be a JSON object, such as {"text": "..."}.')
    id = fields.pop("id", None)
    if type(id) not in (str, int, type(None)) or len(str(id)) > LONGEST_NAME:
        raise BadRequest(f"`id` must be an integer or a string of up to {LONGEST_NAME} characters.")
    return id, fields


def text_job(tagger: Tagger, id: RequestId, fields: Json) -> Job:
    options = dict(fields)
    text = options.pop("text", None)
    if not isinstance(text, str):
        raise BadRequest("The request needs `text`: the story, as a string.")
    tags = options.pop("tags", [])
    if not (_are_names(tags) and len(tags) <= MOST_TAGS and sum(map(len, tags)) <= TAG_CHARACTERS):
        raise BadRequest(
            f"`tags` must be a list of up to {MOST_TAGS} strings, "
            f"{TAG_CHARACTERS:,} characters in all."
        )
    declared = author_tags([("tags", tag) for tag in tags], [])
    return Job(configured(tagger, options), Document("text", (Chapter(text),), tags=declared), id)


def _are_names(values: object) -> bool:
    return isinstance(values, list) and all(
        isinstance(value, str) and len(value) <= LONGEST_NAME for value in values
    )


def configured(tagger: Tagger, options: Mapping[str, Any]) -> Tagger:
    for name, value in options.items():
        if name not in _OPTIONS:
            raise BadRequest(f"{name[:40]!r} is not one of the options: {', '.join(_OPTIONS)}.")
        if not isinstance(value, _OPTIONS[name]):
            raise BadRequest(f"`{name}` must be {_JSON_NAMES[_OPTIONS[name]]}.")
    if not _are_names(options.get("avoid", [])):
        raise BadRequest("`avoid` must be a list of labels.")
    try:
        return tagger.with_options(**options)
    except SetupError as error:
        raise BadRequest(str(error)) from error


def describe_labels(bundle: Bundle) -> Json:
    return {
        "model": bundle.id,
        "labels": list(bundle.labels),
        "descriptions": dict(bundle.descriptions),
        "not_assessed": list(bundle.not_assessed),
    }


def failure(id: RequestId, error: InputError) -> Json:
    """A refusal is a result too, so that a client has only `status` to check."""
    return Result("", "error", error=Problem(error.code, error.message)).to_dict() | {"id": id}


def internal_error(error: Exception) -> InputError:
    """Logs where it was raised, but never its message, which might quote the story."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("A request failed:\n%s%s", frames, type(error).__name__)
    return InputError("internal", f"trigcore failed on this request ({type(error).__name__}).")


def encode(reply: Json) -> bytes:
    # Escaped to ASCII, so half a surrogate pair from JavaScript goes back as it came.
    return json.dumps(reply, separators=(",", ":")).encode()


def _add_utf16_offsets(warnings: list[Json], text: str) -> None:
    wide = [match.start() for match in _TWO_UNITS.finditer(text)]
    for warning in warnings:
        for passage in warning["passages"]:
            for edge in ("start", "end"):
                passage[f"{edge}_utf16"] = passage[edge] + bisect_left(wide, passage[edge])
