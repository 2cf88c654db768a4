"""Checks data from outside against a dataclass. pydantic is slow to import, so it loads on use."""

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from trigcore.errors import SetupError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Kind = TypeVar("Kind")

# The `__pydantic_config__` of a dataclass in which a misspelt field must not pass unnoticed.
NO_UNKNOWN_FIELDS: Any = {"extra": "forbid"}
_MESSAGES = {
    "unexpected_keyword_argument": "There is no such field",
    "tuple_type": "Input should be a list",
    "dataclass_type": "Input should be an object",
}


@cache
def adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def validate(kind: type[Kind], data: object) -> Kind:
    """Raises a `SetupError` that names the first wrong field. It never quotes a story."""
    from pydantic import ValidationError

    try:
        return cast(Kind, adapter(cast(type, kind)).validate_python(data))
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(str(part)[:40] for part in first["loc"])
        message = _MESSAGES.get(first["type"], first["msg"]).removeprefix("Value error, ")
        raise SetupError(f"`{field}`: " * bool(field) + f"{message.rstrip('.')}.") from None
