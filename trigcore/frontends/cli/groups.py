"""Options that several commands take together, declared once as a dataclass."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass that `command` takes, in that parameter's place."""
    groups: dict[str, Any] = {}
    flat: list[Parameter] = []
    for name, parameter in signature(command).parameters.items():
        if isinstance(group := parameter.annotation, type) and is_dataclass(group):
            groups[name] = group
            flat += signature(group).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def call(**given: Any) -> None:
        for name, group in groups.items():
            own = given.keys() & {field.name for field in fields(group)}
            given[name] = group(**{field: given.pop(field) for field in own})
        command(**given)

    by_keyword = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in flat]
    call.__signature__ = Signature(by_keyword)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call
