"""Keeps a reply within the size that a browser accepts."""

from bisect import bisect_right

from trigcore.errors import InputError
from trigcore.frontends.messages import FINDING_LISTS, Json, encode, failure, findings_in

LARGEST_REPLY = 1_000_000


def fitted(reply: Json) -> bytes:
    """The reply, with as many of each finding's best passages as will fit."""
    content = encode(reply)
    if len(content) <= LARGEST_REPLY:
        return content
    if "before_corrections" in reply:  # it nearly repeats the findings, so it goes first
        return fitted({key: value for key, value in reply.items() if key != "before_corrections"})
    longest = max((len(finding["passages"]) for finding in findings_in(reply)), default=0)
    kept = bisect_right(
        range(1, longest), LARGEST_REPLY, key=lambda n: len(encode(_shortened(reply, n)))
    )
    if kept:
        return encode(_shortened(reply, kept))
    if (unquoted := _unquoted(reply)) != reply:  # one scene's text alone can pass the limit
        return fitted(_as_partial(unquoted, "The passages are too long to quote."))
    too_large = InputError("reply-too-large", "The answer is larger than a browser accepts.")
    return encode(failure(reply["id"], too_large))


def _shortened(reply: Json, kept: int) -> Json:
    def cut(finding: Json) -> Json:
        if (omitted := len(finding["passages"]) - kept) <= 0:
            return finding
        return finding | {"passages": finding["passages"][:kept], "passages_omitted": omitted}

    note = "Every warning is listed, but there were too many passages to list them all."
    return _as_partial(reply | {key: list(map(cut, reply[key])) for key in FINDING_LISTS}, note)


def _unquoted(reply: Json) -> Json:
    def bare(finding: Json) -> Json:
        passages = [{k: v for k, v in each.items() if k != "quote"} for each in finding["passages"]]
        return finding | {"passages": passages}

    return reply | {key: list(map(bare, reply[key])) for key in FINDING_LISTS if key in reply}


def _as_partial(reply: Json, note: str) -> Json:
    error = {"code": "reply-too-large", "message": note}
    if earlier := reply.get("error"):
        error = earlier | {"message": f"{earlier['message']} {note}"}
    return reply | {"status": "partial", "error": error}
