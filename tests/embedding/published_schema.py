import json
from importlib.resources import files

from jsonschema import Draft202012Validator

SCHEMA = json.loads(files("trigcore").joinpath("result.schema.json").read_bytes())


def _closed(schema):
    """The schema leaves room for later fields. Today's output may have none that it lacks."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return {"additionalProperties": False} | closed if schema.get("type") == "object" else closed


VALIDATOR = Draft202012Validator(_closed(SCHEMA))


def valid(result):
    VALIDATOR.validate(result)
    return result


def without_utf16(result):
    return json.loads(
        json.dumps(result),
        object_hook=lambda fields: {k: v for k, v in fields.items() if not k.endswith("_utf16")},
    )


def javascript_slice(text, passage):
    units = text.encode("utf-16-le", "surrogatepass")
    cut = units[2 * passage["start_utf16"] : 2 * passage["end_utf16"]]
    return cut.decode("utf-16-le", "surrogatepass")
