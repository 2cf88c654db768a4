"""The server's OpenAPI description."""

import json
from importlib.metadata import version
from importlib.resources import files

from trigcore.frontends.messages import Json
from trigcore.frontends.server.replies import NOT_ASSESSED, REFUSALS
from trigcore.runtime.bundle import SENSITIVITIES

_SCHEMAS = "#/components/schemas/"
_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}
_OPTIONS = {
    "avoid": _STRINGS | {"description": "Labels to answer with found, not found or unknown."},
    "sensitivity": {"type": "string", "enum": list(SENSITIVITIES), "default": "normal"},
    "thorough": {"type": "boolean", "default": False, "description": "Encode every window."},
    "quotes": {"type": "boolean", "default": False, "description": "Add the passages' text."},
}


def describe() -> Json:
    published = files("trigcore").joinpath("result.schema.json").read_text(encoding="utf-8")
    result = json.loads(published.replace("#/$defs/", _SCHEMAS))
    parts = result.pop("$defs")
    del result["$schema"]
    return {
        "openapi": "3.1.0",
        "info": {"title": "trigcore", "version": version("trigcore")},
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


def _tag_text() -> Json:
    tags = _STRINGS | {"description": "The author's own tags, which become `declared`."}
    request = {
        "type": "object",
        "required": ["text"],
        "properties": {"id": {"type": ["string", "integer"]}, "text": _STRING, "tags": tags}
        | _OPTIONS,
        "additionalProperties": False,
    }
    return {
        "operationId": "tag",
        "summary": "Assess a text",
        "requestBody": {"required": True, "content": {"application/json": {"schema": request}}},
        "responses": _results(),
    }


def _tag_file() -> Json:
    name = {"name": "name", "in": "query", "required": True, "schema": _STRING}
    options = [{"name": key, "in": "query", "schema": value} for key, value in _OPTIONS.items()]
    return {
        "operationId": "tagFile",
        "summary": "Assess a file's bytes",
        "parameters": [name | {"description": "The file's name. It is never opened."}, *options],
        "requestBody": {"required": True, "content": {"application/octet-stream": {}}},
        "responses": _results(),
    }


def _results() -> Json:
    meanings = {200: "Assessed, wholly or in part", NOT_ASSESSED: "Could not be read or judged"}
    meanings |= {status: f"Refused with the code `{code}`" for code, status in REFUSALS.items()}
    result = {"$ref": f"{_SCHEMAS}Result"}
    return {str(status): _response(meanings[status], result) for status in sorted(meanings)}


def _get(operation: str, summary: str, **properties: object) -> Json:
    schema = {"type": "object", "required": list(properties), "properties": properties}
    responses = {"200": _response(summary, schema)}
    return {"get": {"operationId": operation, "summary": summary, "responses": responses}}


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
