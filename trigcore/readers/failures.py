"""Any exception met while reading one input, as that input's own error."""

from trigcore.document import Unreadable
from trigcore.errors import InputError


def unreadable(id: str, error: Exception) -> Unreadable:
    if isinstance(error, InputError):
        code, message = error.code, error.message
    elif isinstance(error, FileNotFoundError | NotADirectoryError):
        code, message = "not-found", "There is no such file or folder."
    elif isinstance(error, OSError) and error.strerror:
        code, message = "unreadable", f"It cannot be opened: {error.strerror}."
    elif isinstance(error, MemoryError):
        code, message = "too-large", "There is not enough memory to read the file."
    else:
        code, message = "damaged", f"The file is damaged or cut short ({error})."
    # A new error has no traceback, which would keep the whole file in memory.
    return Unreadable(id, InputError(code, message))
