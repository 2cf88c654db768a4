"""Length-prefixed JSON on the standard streams: one reply for each message, in order.

One thread reads messages while another answers them, so that a `cancel` can reach running work.
"""

import struct
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import BinaryIO

from trigcore.errors import Cancelled, InputError, SetupError
from trigcore.frontends import messages
from trigcore.frontends.host.fitting import fitted
from trigcore.frontends.messages import Json, RequestId
from trigcore.frontends.requests import BadRequest, Engine, parse_request
from trigcore.profile import Profile
from trigcore.tagger import Tagger

LARGEST_MESSAGE = 64 * 2**20
# With more than this waiting to be answered, the host stops reading until it has caught up.
MOST_WAITING_BYTES, MOST_WAITING = 2 * LARGEST_MESSAGE, 1000
_LENGTH = struct.Struct("=I")


@dataclass
class _Message:
    id: RequestId
    request: Json | InputError
    size: int = 0
    cancel: Event = field(default_factory=Event)


def run(models: Sequence[str], threads: int | None, incoming: BinaryIO, outgoing: BinaryIO) -> None:
    engine: Engine | InputError
    try:
        engine = Engine(Tagger(models, threads=threads), Profile.load)
    except SetupError as error:
        # If the host exited, the browser would not say why. A reply can.
        engine = InputError("setup", str(error))
    Host(engine, outgoing).serve(incoming)


class Host:
    def __init__(self, engine: Engine | InputError, outgoing: BinaryIO) -> None:
        self._engine, self._outgoing = engine, outgoing
        self._waiting: deque[tuple[_Message, Future[None]]] = deque()

    def serve(self, incoming: BinaryIO) -> None:
        with ThreadPoolExecutor(1, "trigcore-host") as answering:
            try:
                for message in _read_messages(incoming):
                    if _is_cancel(message):
                        self._cancel(message.id)
                    self._waiting.append((message, answering.submit(self._reply, message)))
                    while self._waiting and (self._waiting[0][1].done() or self._is_full()):
                        self._finish_first()
                while self._waiting:
                    self._finish_first()
            finally:  # after Ctrl-C or a closed pipe, nobody wants the rest
                for message, _ in self._waiting:
                    message.cancel.set()

    def _cancel(self, id: RequestId) -> None:
        for message, _ in self._waiting:
            if id is not None and message.id == id:
                message.cancel.set()

    def _is_full(self) -> bool:
        size = sum(message.size for message, _ in self._waiting)
        return size > MOST_WAITING_BYTES or len(self._waiting) > MOST_WAITING

    def _finish_first(self) -> None:
        self._waiting[0][1].result()
        self._waiting.popleft()

    def _reply(self, message: _Message) -> None:
        try:
            reply = self._answer(message)
        except Cancelled:
            reply = messages.failure(message.id, InputError("cancelled", "It was cancelled."))
        except InputError as error:
            reply = messages.failure(message.id, error)
        except BrokenPipeError:
            raise
        except Exception as error:  # the messages behind this one still deserve their answers
            reply = messages.failure(message.id, messages.internal_error(error))
        message.request = {}  # the story need not stay in memory until the next message comes
        self._send(reply)

    def _answer(self, message: _Message) -> Json:
        id, request, engine = message.id, message.request, self._engine
        if isinstance(request, InputError):
            return messages.failure(id, request)
        if isinstance(engine, InputError):
            return messages.failure(id, engine)
        if _is_cancel(message):
            if id is None:
                raise BadRequest("`cancel` needs the `id` of the request to stop.")
            return {"id": id, "status": "ok", "command": "cancel"}

        def report(done: int, total: int) -> None:
            self._send(messages.progress_report(id, done, total))

        if "command" in request:
            from trigcore.frontends.host.commands import run_command  # tagging needs none of it

            return {"id": id, "status": "ok"} | run_command(engine, request, report, message.cancel)
        job = engine.job(id, request)
        return job.tag(job.read(message.cancel), report, message.cancel)

    def _send(self, reply: Json) -> None:
        content = fitted(reply)
        self._outgoing.write(_LENGTH.pack(len(content)) + content)
        self._outgoing.flush()


def _is_cancel(message: _Message) -> bool:
    request = message.request
    return isinstance(request, dict) and request.get("command") == "cancel"


def _read_messages(stream: BinaryIO) -> Iterator[_Message]:
    while len(header := stream.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        if length <= LARGEST_MESSAGE:
            yield _parsed(stream.read(length))
            continue
        limit = f"A message may be {LARGEST_MESSAGE >> 20} MiB at most."
        yield _Message(None, InputError("too-large", limit))
        while length and (skipped := stream.read(min(length, 2**20))):
            length -= len(skipped)


def _parsed(content: bytes) -> _Message:
    try:
        return _Message(*parse_request(content), size=len(content))
    except InputError as error:  # a new error, as this one's traceback holds the whole message
        return _Message(None, BadRequest(error.message))
