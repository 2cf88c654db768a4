"""What the server answers."""

import asyncio
from collections.abc import Callable
from functools import partial
from threading import Event

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from trigcore.errors import InputError
from trigcore.frontends import messages
from trigcore.frontends.messages import BadRequest, Job, Json
from trigcore.frontends.server import openapi
from trigcore.frontends.server.lanes import Lanes
from trigcore.frontends.server.replies import NOT_ASSESSED, refusal, reply
from trigcore.readers import read_bytes
from trigcore.tagger import Tagger

UPLOAD_SECONDS = 30
_BOOLEANS = {"true": True, "false": False}


class Service:
    def __init__(self, tagger: Tagger, max_body_mib: int, queue: int) -> None:
        self._tagger = tagger
        self._max_body_mib = max_body_mib
        self._lanes = Lanes(queue)

    def routes(self) -> list[Route]:
        return [
            Route("/tag", self._tag, methods=["POST"]),
            Route("/tag/file", self._tag_file, methods=["POST"]),
            Route("/labels", self._labels),
            Route("/health", self._health),
            Route("/openapi.json", self._openapi),
        ]

    async def _health(self, _: Request) -> Response:
        model = self._tagger.bundle.id
        return reply({"status": "ok", "model": model, "pending": self._lanes.pending})

    async def _labels(self, _: Request) -> Response:
        return reply(messages.describe_labels(self._tagger.bundle))

    async def _openapi(self, _: Request) -> Response:
        return reply(openapi.describe())

    async def _tag(self, request: Request) -> Response:
        def read(body: bytes) -> Job:
            if request.query_params:
                raise BadRequest("/tag takes its options in the JSON body, not in the URL.")
            id, fields = messages.parse_request(body)
            request.state.id = id
            return messages.text_job(self._tagger, id, fields)

        return await self._answer(request, read)

    async def _tag_file(self, request: Request) -> Response:
        def read(body: bytes) -> Job:
            name, options = _parse_query(request)
            return Job(messages.configured(self._tagger, options), read_bytes(body, name))

        return await self._answer(request, read)

    async def _answer(self, request: Request, read: Callable[[bytes], Job]) -> Response:
        request.state.id = None
        try:
            job = await self._admit(request, read)
            result = await self._run_while_connected(job, request)
        except ClientDisconnect:
            return Response(status_code=400)  # nobody is there to read it
        except asyncio.CancelledError:
            return refusal(InputError("busy", "The server is stopping."), request.state.id)
        except InputError as error:
            return refusal(error, request.state.id)
        except Exception as error:  # left to uvicorn, its message would be logged
            return refusal(messages.internal_error(error), request.state.id)
        return reply(result, NOT_ASSESSED if result["status"] == "error" else 200)

    async def _admit(self, request: Request, read: Callable[[bytes], Job]) -> Job:
        with self._lanes.unread.take():
            body = await self._receive(request)
            return await self._lanes.for_size(len(body)).reading.run(partial(read, body))

    async def _receive(self, request: Request) -> bytes:
        self._check_size(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    self._check_size(size := size + len(chunk))
                    chunks.append(chunk)
        except TimeoutError:
            raise InputError("timeout", f"The body took over {UPLOAD_SECONDS} s to come.") from None
        return b"".join(chunks)

    def _check_size(self, size: int) -> None:
        if size > self._max_body_mib * 2**20:
            raise InputError("too-large", f"The body is over --max-body, {self._max_body_mib} MiB.")

    async def _run_while_connected(self, job: Job, request: Request) -> Json:
        lane, cancel = self._lanes.for_size(job.characters), Event()
        with lane.places.take():
            work = asyncio.ensure_future(lane.tagging.run(partial(job.run, cancel)))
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


def _parse_query(request: Request) -> tuple[str, Json]:
    query = request.query_params
    if not query.get("name"):
        raise BadRequest("The URL needs the file's name, as in /tag/file?name=story.epub.")
    options: Json = {key: _BOOLEANS.get(value, value) for key, value in query.items()}
    del options["name"]
    if "avoid" in query:
        topics = ",".join(query.getlist("avoid")).split(",")
        options["avoid"] = [topic.strip() for topic in topics if topic.strip()]
    return query["name"], options
