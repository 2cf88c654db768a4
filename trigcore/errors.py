"""What can go wrong, and whose fault it is."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

IS_SELF_CONTAINED: bool = getattr(sys, "frozen", False)
"""Whether this is the self-contained folder, which has neither `python` nor `pip`."""


class SetupError(ValueError):
    """The call, the model or the installation is wrong. No input can be assessed."""


class InputError(Exception):
    """One input cannot be assessed. It becomes that input's result; the others go on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class Cancelled(Exception):
    """The caller asked for the work to stop."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turns a missing import into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if IS_SELF_CONTAINED:
            raise not_self_contained(purpose) from error
        raise SetupError(
            f'{purpose} needs the `{extra}` extra, for {error.name}: pip install ".[{extra}]"'
        ) from error


def not_self_contained(purpose: str) -> SetupError:
    return SetupError(
        f"{purpose} needs trigcore's Python package. This self-contained build leaves it out."
    )
