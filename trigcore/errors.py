"""What can go wrong, and whose fault it is."""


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
