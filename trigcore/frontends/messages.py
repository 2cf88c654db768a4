"""The JSON that the host and the server reply with."""

import json
import logging
import re
import traceback
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import Any

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.options import Options, Topic
from trigcore.profile import Profile
from trigcore.question import Question
from trigcore.related_words import words_for
from trigcore.related_words.query import Query
from trigcore.result import Problem, Result
from trigcore.tagger import Tagger

Json = dict[str, Any]
RequestId = str | int | None

FINDING_LISTS = ("warnings", "possible")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def describe_labels(tagger: Tagger) -> Json:
    return {
        "model": tagger.model_id,
        "labels": list(tagger.labels.names),
        "descriptions": tagger.labels.descriptions,
        "not_assessed": list(tagger.labels.not_assessed),
    }


def describe_search(topic: Topic, labels: Collection[str], profile: Profile | None) -> Json:
    """The words that tagging would search for, with this profile and a model of these labels."""
    searched = Question(Options(topics=(topic,)), labels, profile).options.topics
    own = next((each for each in searched if each.name == topic.name), None)
    query = words_for(own) if own else Query(topic.name)
    return query.to_dict() | {"is_label": topic.name in labels}


def progress_report(id: RequestId, done: int, total: int) -> Json:
    return {"id": id, "progress": {"done": done, "total": total}}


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


def findings_in(reply: Json) -> Iterator[Json]:
    for holder in (reply, reply.get("before_corrections", {})):
        for key in FINDING_LISTS:
            yield from holder.get(key, ())


def add_utf16_offsets(reply: Json, document: Document) -> None:
    passages = [passage for finding in findings_in(reply) for passage in finding["passages"]]
    wide = [match.start() for match in _TWO_UNITS.finditer(document.text)] if passages else []
    for passage in passages:
        for edge in ("start", "end"):
            passage[f"{edge}_utf16"] = passage[edge] + bisect_left(wide, passage[edge])
