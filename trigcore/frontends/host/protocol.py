"""Length-prefixed JSON on the standard streams: one reply for each message, in order."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import BinaryIO

from trigcore.errors import InputError, SetupError
from trigcore.frontends import messages
from trigcore.frontends.messages import BadRequest, Json
from trigcore.tagger import Tagger

LARGEST_MESSAGE = 64 * 2**20
LARGEST_REPLY = 1_000_000
_LENGTH = struct.Struct("=I")


def run(model: str, threads: int | None, incoming: BinaryIO, outgoing: BinaryIO) -> None:
    engine: Tagger | InputError
    try:
        engine = Tagger(model, threads=threads)
    except SetupError as error:
        # Of a host that exits, a browser says only that it exited. A reply can say why.
        engine = InputError("setup", str(error))
    for message in _read_messages(incoming):
        content = _fitted(_answer(engine, message))
        outgoing.write(_LENGTH.pack(len(content)) + content)
        outgoing.flush()


def _read_messages(stream: BinaryIO) -> Iterator[bytes | InputError]:
    while len(header := stream.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        if length <= LARGEST_MESSAGE:
            yield stream.read(length)
            continue
        yield InputError("too-large", f"A message may be {LARGEST_MESSAGE >> 20} MiB at most.")
        while length and (skipped := stream.read(min(length, 2**20))):
            length -= len(skipped)


def _answer(engine: Tagger | InputError, message: bytes | InputError) -> Json:
    if isinstance(message, InputError):
        return messages.failure(None, message)
    id = None
    try:
        id, fields = messages.parse_request(message)
        if isinstance(engine, InputError):
            return messages.failure(id, engine)
        if "command" not in fields:
            return messages.text_job(engine, id, fields).run()
        if fields["command"] != "labels":
            raise BadRequest('The only `command` is "labels".')
        return {"id": id, "status": "ok"} | messages.describe_labels(engine.bundle)
    except InputError as error:
        return messages.failure(id, error)
    except Exception as error:  # the messages behind this one still deserve their answers
        return messages.failure(id, messages.internal_error(error))


def _fitted(reply: Json) -> bytes:
    """The reply, with as many of each warning's best passages as a browser will accept."""
    content = messages.encode(reply)
    if len(content) <= LARGEST_REPLY:
        return content
    longest = max((len(warning["passages"]) for warning in reply.get("warnings", ())), default=0)
    kept = bisect_right(
        range(1, longest), LARGEST_REPLY, key=lambda n: len(messages.encode(_shortened(reply, n)))
    )
    if kept:
        return messages.encode(_shortened(reply, kept))
    too_large = InputError("reply-too-large", "The answer is larger than a browser accepts.")
    return messages.encode(messages.failure(reply["id"], too_large))


def _shortened(reply: Json, kept: int) -> Json:
    warnings = [
        warning | {"passages": warning["passages"][:kept], "passages_omitted": omitted}
        if (omitted := len(warning["passages"]) - kept) > 0
        else warning
        for warning in reply["warnings"]
    ]
    note = "Every warning is listed, but there were too many passages to list them all."
    error = {"code": "reply-too-large", "message": note}
    if earlier := reply.get("error"):
        error = earlier | {"message": f"{earlier['message']} {note}"}
    return reply | {"status": "partial", "error": error, "warnings": warnings}
