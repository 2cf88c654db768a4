"""The server's OpenAPI description."""

import json
from importlib.resources import files

from trigcore import __version__
from trigcore.frontends.messages import Json
from trigcore.frontends.requests import Settings, TagRequest, WordsRequest
from trigcore.frontends.server.replies import JSON_LINES, NOT_ASSESSED, REFUSALS
from trigcore.validation import adapter

_SCHEMAS = "#/components/schemas/"
_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}


def describe() -> Json:
    published = files("trigcore").joinpath("result.schema.json").read_text(encoding="utf-8")
    result = json.loads(published.replace("#/$defs/", _SCHEMAS))
    parts = result.pop("$defs")
    del result["$schema"]
    request = _schema_of(TagRequest)
    request["properties"]["id"] = {"type": ["string", "integer"], "description": "It comes back."}
    parts |= request.pop("$defs") | {"TagRequest": request}
    return {
        "openapi": "3.1.0",
        "info": {"title": "trigcore", "version": __version__},
        "paths": {
            "/tag": {"post": _tag_text()},
            "/tag/file": {"post": _tag_file()},
            "/labels": _get(
                "labels",
                "The model's labels, in order",
                model=_STRING,
                labels=_STRINGS,
                descriptions={"type": "object", "additionalProperties": _STRING},
                not_assessed=_STRINGS,
            ),
            "/words": _words(),
            "/health": _get(
                "health",
                "The model is loaded",
                status=_STRING,
                model=_STRING,
                pending={"type": "integer", "description": "Requests waiting or running."},
            ),
        },
        "components": {"schemas": {"Result": result} | parts},
    }


def _schema_of(kind: type) -> Json:
    return adapter(kind).json_schema(ref_template=_SCHEMAS + "{model}")


def _tag_text() -> Json:
    request = {"$ref": f"{_SCHEMAS}TagRequest"}
    return {
        "operationId": "tag",
        "summary": "Assess a text, chapters, a page or a file",
        "requestBody": {"required": True, "content": {"application/json": {"schema": request}}},
        "responses": _results(),
    }


def _tag_file() -> Json:
    fields = _schema_of(Settings)["properties"]
    fields["topics"]["items"] = _STRING  # a URL has no room for a topic's words
    return {
        "operationId": "tagFile",
        "summary": "Assess a file's bytes",
        "parameters": _in_url(fields),
        "requestBody": {"required": True, "content": {"application/octet-stream": {}}},
        "responses": _results(),
    }


def _words() -> Json:
    weights = {"type": "object", "additionalProperties": {"type": "number"}}
    part = {"type": "object", "properties": {"name": _STRING, "words": weights}}
    route = _get(
        "words",
        "The words that an own topic is searched for by",
        name=_STRING,
        alternatives={"type": "array", "items": {"type": "array", "items": part}},
        words=_STRINGS,
        exclude=_STRINGS,
        unknown_words=_STRINGS,
        can_clear={"type": "boolean", "description": 'Whether it can answer "not found".'},
        is_label={"type": "boolean", "description": "A trained label has this name."},
    )
    route["get"]["parameters"] = _in_url(_schema_of(WordsRequest)["properties"])
    return route


def _in_url(fields: Json) -> list[Json]:
    return [
        {"name": name, "in": "query", "required": name == "name", "schema": schema}
        for name, schema in fields.items()
    ]


def _results() -> Json:
    meanings = {200: "Assessed, wholly or in part", NOT_ASSESSED: "Could not be read or judged"}
    meanings |= {status: f"Refused with the code `{code}`" for code, status in REFUSALS.items()}
    result = {"$ref": f"{_SCHEMAS}Result"}
    responses = {str(status): _response(meanings[status], result) for status in sorted(meanings)}
    lines = 'With `progress`: lines of {"id", "progress": {"done", "total"}}, then the result.'
    responses["200"]["content"][JSON_LINES] = {"schema": _STRING | {"description": lines}}
    return responses


def _get(operation: str, summary: str, **properties: object) -> Json:
    schema = {"type": "object", "required": list(properties), "properties": properties}
    responses = {"200": _response(summary, schema)}
    return {"get": {"operationId": operation, "summary": summary, "responses": responses}}


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
