"""Results and refusals as HTTP responses."""

from starlette.responses import Response

from trigcore.errors import InputError
from trigcore.frontends.messages import Json, RequestId, encode, failure

REFUSALS = {
    "bad-request": 400,
    "forbidden": 403,
    "not-found": 404,
    "timeout": 408,
    "too-large": 413,
    "internal": 500,
    "busy": 503,
}
NOT_ASSESSED = 422


def reply(content: Json, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store"}
    if status == REFUSALS["busy"]:
        headers["Retry-After"] = "1"
    return Response(encode(content), status, headers, "application/json")


def refusal(error: InputError, id: RequestId = None) -> Response:
    return reply(failure(id, error), REFUSALS[error.code])
