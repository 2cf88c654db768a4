"""Results, progress and refusals as HTTP responses."""

from starlette.responses import Response
from starlette.types import Send

from trigcore.errors import InputError
from trigcore.frontends.messages import Json, RequestId, encode, failure

REFUSALS = {
    "bad-request": 400,
    "forbidden": 403,
    "not-found": 404,
    "timeout": 408,
    "profile": 409,
    "too-large": 413,
    "internal": 500,
    "busy": 503,
}
NOT_ASSESSED = 422
JSON_LINES = "application/x-ndjson"


def reply(content: Json, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store"}
    if status == REFUSALS["busy"]:
        headers["Retry-After"] = "1"
    return Response(encode(content), status, headers, "application/json")


def refusal(error: InputError, id: RequestId = None) -> Response:
    return reply(failure(id, error), REFUSALS[error.code])


class Lines:
    """A response of one JSON object a line. It starts with its first line."""

    def __init__(self, send: Send) -> None:
        self._send, self.has_started = send, False

    async def write(self, line: bytes, is_last: bool = False) -> None:
        if not self.has_started:
            self.has_started = True
            headers = [(b"content-type", JSON_LINES.encode()), (b"cache-control", b"no-store")]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        body = {"body": line + b"\n", "more_body": not is_last}
        await self._send({"type": "http.response.body", **body})
