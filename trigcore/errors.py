"""What can go wrong, and whose fault it is."""

from collections.abc import Iterator
from contextlib import contextmanager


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
        raise SetupError(
            f'{purpose} needs the `{extra}` extra, for {error.name}: pip install ".[{extra}]"'
        ) from error
