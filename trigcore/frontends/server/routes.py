"""What the server answers."""

import asyncio
from collections.abc import Callable
from functools import partial
from threading import Event

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.frontends import messages
from trigcore.frontends.messages import Json
from trigcore.frontends.requests import BadRequest, Engine, Job, parse_request
from trigcore.frontends.server import openapi
from trigcore.frontends.server.lanes import Lanes
from trigcore.frontends.server.replies import NOT_ASSESSED, Lines, refusal, reply
from trigcore.frontends.server.uploads import Uploads

Parse = Callable[[Request, bytes], Job]
_BOOLEANS = {"true": True, "false": False}
_WRITE_SECONDS = 30


def _fields_of(query: QueryParams) -> Json:
    given: Json = {key: _BOOLEANS.get(value, value) for key, value in query.items()}
    return given | {"name": query.get("name")}


class Service:
    def __init__(self, engine: Engine, max_body_mib: int, queue: int) -> None:
        self._engine = engine
        self._uploads = Uploads(max_body_mib, queue)
        self._parsing, self._reading, self._tagging = (Lanes(queue) for _ in range(3))

    def routes(self) -> list[Route]:
        return [
            Route("/tag", partial(self._responder, self._parse_json), methods=["POST"]),
            Route("/tag/file", partial(self._responder, self._parse_file), methods=["POST"]),
            Route("/labels", self._labels),
            Route("/words", self._words),
            Route("/health", self._health),
            Route("/openapi.json", self._openapi),
        ]

    async def _health(self, _: Request) -> Response:
        pending = sum(lanes.pending for lanes in (self._parsing, self._reading, self._tagging))
        return reply({"status": "ok", "model": self._engine.tagger.model_id, "pending": pending})

    async def _labels(self, _: Request) -> Response:
        return reply(messages.describe_labels(self._engine.tagger))

    async def _words(self, request: Request) -> Response:
        query = request.query_params
        given = _fields_of(query) | {key: query.getlist(key) for key in ("words", "exclude")}
        try:
            return reply(await self._parsing.run(0, partial(self._engine.words, given)))
        except InputError as error:
            return refusal(error, None)

    async def _openapi(self, _: Request) -> Response:
        return reply(openapi.describe())

    def _parse_json(self, request: Request, body: bytes) -> Job:
        if request.query_params:
            raise BadRequest("/tag takes its options in the JSON body, not in the URL.")
        request.state.id, given = parse_request(body)
        return self._engine.job(request.state.id, given)

    def _parse_file(self, request: Request, body: bytes) -> Job:
        query = request.query_params
        given = _fields_of(query)
        labels = ",".join(query.getlist("avoid")).split(",")
        given |= {"topics": query.getlist("topics")}
        given["avoid"] = [label.strip() for label in labels if label.strip()]
        return self._engine.file_job(body, given)

    async def _responder(self, parse: Parse, request: Request) -> ASGIApp:
        """The work is done while responding, because progress is sent as it goes."""

        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            lines = Lines(send)
            response = await self._answer(request, parse, lines)
            if lines.has_started:
                await lines.write(bytes(response.body), is_last=True)
            else:
                await response(scope, receive, send)

        return respond

    async def _answer(self, request: Request, parse: Parse, lines: Lines) -> Response:
        request.state.id = None
        try:
            result = await self._work_while_connected(request, parse, lines)
        except ClientDisconnect:
            return Response(status_code=400)  # nobody is there to read it
        except asyncio.CancelledError:
            return refusal(InputError("busy", "The server is stopping."), request.state.id)
        except InputError as error:
            return refusal(error, request.state.id)
        except Exception as error:  # left to uvicorn, its message would be logged
            return refusal(messages.internal_error(error), request.state.id)
        return reply(result, NOT_ASSESSED if result["status"] == "error" else 200)

    async def _work_while_connected(self, request: Request, parse: Parse, lines: Lines) -> Json:
        cancel = Event()
        work = asyncio.ensure_future(
            self._work(request, parse, await self._uploads.receive(request), lines, cancel)
        )
        # After the body, the only message left to come is the disconnection.
        gone = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise ClientDisconnect
            return work.result()
        finally:
            work.cancel()
            gone.cancel()
            cancel.set()

    async def _work(
        self, request: Request, parse: Parse, body: bytes, lines: Lines, cancel: Event
    ) -> Json:
        """Each step queues by the size of what it has to go through."""

        def parse_and_measure(body: bytes) -> tuple[Job, int]:
            job = parse(request, body)
            return job, job.reading_size()

        job, size = await self._parsing.run(len(body), partial(parse_and_measure, body))
        del body
        document = await self._reading.run(size, partial(job.read, cancel))
        loop = asyncio.get_running_loop()

        def report(done: int, total: int) -> None:
            if not cancel.is_set():
                line = messages.encode(messages.progress_report(job.id, done, total))
                asyncio.run_coroutine_threadsafe(lines.write(line), loop).result(_WRITE_SECONDS)

        characters = document.characters if isinstance(document, Document) else 0
        return await self._tagging.run(characters, partial(job.tag, document, report, cancel))
